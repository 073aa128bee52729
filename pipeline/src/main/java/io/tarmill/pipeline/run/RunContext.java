package io.tarmill.pipeline.run;

import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Ticker;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a run was asked to do, who hears of it, and what can end it early. */
record RunContext(List<Stage> stages, JobAddress address, Observer observer, StopControl control) {
    static final long TICK_MILLIS = 200;
    private static final int NAMES_SHOWN = 3;

    boolean has(Stage stage) {
        return stages.contains(stage);
    }

    /** If a tick fails, the run is interrupted, and closing the ticker says why. */
    Ticker ticker(Runnable tick) {
        return new Ticker("ticker", TICK_MILLIS, tick, failure -> control.interrupt());
    }

    /** Looks whether the run is to stop, and tells the observer how far the run is. */
    Stage tick(ProgressReader reader, boolean stopRequested) {
        control.check(stopRequested);
        Observer.Progress progress = reader.progress();
        observer.progress(progress);
        return progress.phase();
    }

    void tellOfPool(Machines machines) {
        if (machines.poolAddress() != null) {
            observer.note("the pool is at " + machines.poolAddress() + ". Add a machine with `"
                    + address.command("worker") + "`");
        }
    }

    void giveUpLaunching() {
        control.stop("no worker can be launched");
        control.interrupt();
    }

    RunResult ending(Job job, @Nullable TarmillException failure, List<String> aggregates, String reports)
            throws IOException {
        JobStatus status = JobStatus.of(job, address, null);
        if (has(Stage.INGEST) && !control.isInterrupted()) {
            OutdatedReports.correct(job.folder().workspace(), job.catalog(), address.work(), observer);
        }
        if (status.inputs() == 0 && status.ingestComplete() && status.upstream().isEmpty()) {
            throw nothingToRun(job);
        }
        boolean left = !status.ingestComplete()
                || (!stages.equals(List.of(Stage.INGEST)) && status.ofRun().pending() > 0);
        String halted = left || control.isInterrupted() ? control.reason() : "";
        return new RunResult(stages, status, halted, failure, aggregates, reports, List.of());
    }

    private static TarmillException nothingToRun(Job job) {
        String names = job.units().leftOut().stream()
                .limit(NAMES_SHOWN)
                .mapToObj(job.catalog()::name)
                .collect(Collectors.joining(", "));
        return TarmillException.usage(
                names.isEmpty()
                        ? "the workspace has no inputs. Check the source, --include and --exclude, and name a"
                                + " new workspace."
                        : "--group-by gives no input a key. Their names are such as " + names + ".");
    }
}
