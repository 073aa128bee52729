package io.tarmill.aggregate.report;

/** How a run has ended, as its exit code says it. */
public enum Completion {
    DONE,
    SOME_FAILED,
    /** The source, the storage or a reducer has failed. */
    BROKEN,
    HALTED;

    /** As far as a job's files and source tell. */
    public static Completion of(JobStatus status) {
        if (!status.ingestComplete()
                && !status.ingestError().isEmpty()
                && !status.state().equals("running")) {
            return BROKEN;
        }
        return switch (status.state()) {
            case "done" -> DONE;
            case "failed" -> SOME_FAILED;
            default -> HALTED;
        };
    }
}
