package io.tarmill.pipeline.run;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.aggregate.report.SampleStatus;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.store.TarmillException;
import io.tarmill.store.job.FileCounts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a run ended.
 *
 * @param halted why it ended before its work was done, or empty
 * @param sourceFailure what kept the source from being read to its end
 * @param aggregates the addresses of the aggregates that are up to date
 *
 * @param reports the address of the folder with the reports; empty if they were not made
 * @param changedInUse the files that the program depends on and that changed while it ran
 */
public record RunResult(
        List<Stage> stages,
        JobStatus status,
        String halted,
        @Nullable TarmillException sourceFailure,
        List<String> aggregates,

        String reports,
        List<String> changedInUse) {

    public boolean onlyIngested() {
        return stages.equals(List.of(Stage.INGEST));
    }

    public Completion completion() {
        if (sourceFailure != null) {
            return Completion.BROKEN;
        } else if (!halted.isEmpty() || status.upstream().equals("unfinished")) {
            return Completion.HALTED;
        } else if (onlyIngested()) {
            boolean badInputs =
                    status.failures().stream().anyMatch(group -> group.retry().isEmpty());
            return badInputs || !status.upstream().isEmpty() ? Completion.SOME_FAILED : Completion.DONE;
        } else if (!status.ingestComplete()) {
            return status.ingestError().isEmpty() ? Completion.HALTED : Completion.BROKEN;
        }
        FileCounts counts = status.ofRun();
        boolean someFailed = counts.failed() > 0 || !status.upstream().isEmpty();
        return counts.pending() > 0 ? Completion.HALTED : someFailed ? Completion.SOME_FAILED : Completion.DONE;
    }

    RunResult with(SampleStatus sample) {
        return new RunResult(stages, status.with(sample), halted, sourceFailure, aggregates, reports, changedInUse);
    }

    /** The same, for a run whose results turn out not to be the last word. */
    RunResult overtaken(String why, JobStatus now, List<String> changed) {
        return new RunResult(stages, now, halted.isEmpty() ? why : halted, sourceFailure, aggregates, reports, changed);
    }
}
