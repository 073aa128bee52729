package io.tarmill.cli;

import io.tarmill.pipeline.Ending;
import io.tarmill.pipeline.Run;
import io.tarmill.store.view.JobStatus;

/** The exit codes. Scripts depend on them. */
final class Exit {
    static final int DONE = 0;
    static final int SOME_FAILED = 1;
    static final int USAGE = 2;
    static final int STORAGE = 3;
    static final int HALTED = 4;
    /** What a shell reports for a program whose reader has left, as {@code head} does. */
    static final int BROKEN_PIPE = 141;

    private Exit() {}

    static int of(Run.Kind kind, Ending ending) {
        JobStatus status = ending.status();
        if (ending.sourceFailure() != null) {
            return STORAGE;
        } else if (!ending.halted().isEmpty()) {
            return HALTED;
        } else if (kind == Run.Kind.INGEST) {
            boolean badInputs =
                    status.failures().stream().anyMatch(group -> group.retry().isEmpty());
            return badInputs ? SOME_FAILED : DONE;
        } else if (!status.ingestComplete()) {
            return status.ingestError().isEmpty() ? HALTED : STORAGE;
        }
        return status.pending() > 0 ? HALTED : status.failed() > 0 ? SOME_FAILED : DONE;
    }
}
