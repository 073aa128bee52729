package io.tarmill.pipeline.run;

import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.pipeline.spark.SparkEngine;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a run was asked to do, who hears of it, and what can end it early. */
record RunContext(List<Stage> stages, JobAddress address, Observer observer, StopControl control) {
    static final long TICK_MILLIS = 200;

    boolean has(Stage stage) {
        return stages.contains(stage);
    }

    /** Looks whether the run is to stop, and tells the observer how far the run is. */
    Stage tick(ProgressReader reader, boolean stopRequested) {
        control.check(stopRequested);
        Observer.Progress progress = reader.progress();
        observer.progress(progress);
        return progress.phase();
    }

    void tellOfPool(SparkEngine engine) {
        if (engine.poolAddress() != null) {
            observer.note("the pool is at " + engine.poolAddress() + ". Add a machine with `"
                    + address.command("worker") + "`");
        }
    }

    void giveUpLaunching() {
        control.stop("no worker can be launched");
        control.interrupt();
    }

    RunResult ending(
            Job job, @Nullable TarmillException failure, List<String> aggregates, List<String> warnings, String reports)
            throws IOException {
        JobStatus status = JobStatus.of(job, address, null);
        if (has(Stage.INGEST) && !control.isInterrupted()) {
            OutdatedReports.correct(job.folder().workspace(), job.catalog(), address.work(), observer);
        }
        if (status.inputs() == 0 && status.ingestComplete()) {
            observer.note("warning: there are no inputs: "
                    + (job.units().leftOut().isEmpty() ? whyNoInputs(job.catalog()) : "none matches --group-by"));
        }
        boolean left = !status.ingestComplete() || (!stages.equals(List.of(Stage.INGEST)) && status.pending() > 0);
        String halted = left || control.isInterrupted() ? control.reason() : "";
        return new RunResult(stages, status, halted, failure, aggregates, warnings, reports, List.of());
    }

    private static String whyNoInputs(Catalog catalog) {
        if (catalog.size() > 0) {
            return "all that the source held have been withdrawn";
        }
        String noted = catalog.state().noted().entrySet().stream()
                .map(kind -> kind.getKey() + " (" + Words.number(kind.getValue().count()) + ")")
                .collect(Collectors.joining("; "));
        return noted.isEmpty() ? "the source holds no files" : "the source gave only " + noted;
    }
}
