package io.tarmill.pipeline.run;

import io.tarmill.ingest.run.Ingest;
import io.tarmill.pipeline.launch.WorkerDemand;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.process.driver.ProcessStage;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.workspace.Job;
import org.jspecify.annotations.Nullable;

/** Reads from the stages how far a run is. Any thread may ask. */
final class ProgressReader {
    private final Job job;
    private final GrowingCatalog inputs;
    private final @Nullable String pool;
    private final @Nullable EngineScans scans;
    private final long start = System.nanoTime();
    private volatile double firstShare = -1;
    private volatile @Nullable ProcessStage stage;
    private volatile Stage phase = Stage.INGEST;

    ProgressReader(Job job, GrowingCatalog inputs, @Nullable String pool, @Nullable EngineScans scans) {
        this.scans = scans;
        this.job = job;
        this.inputs = inputs;
        this.pool = pool;
    }

    void processing(ProcessStage running) {
        stage = running;
        phase = Stage.PROCESS;
    }

    void aggregating() {
        phase = Stage.AGGREGATE;
    }

    Activity activity() {
        Observer.Progress now = progress();
        Activity of = now.activity();
        String waitingFor = now.phase() == Stage.AGGREGATE ? "the aggregates" : of.waitingFor();
        return new Activity(pool, of.filesPerSecond(), now.secondsLeft(), of.machines(), waitingFor, of.straggler());
    }

    WorkerDemand demand(Machines machines, RunContext context) {
        boolean halting = !context.control().reason().isEmpty();
        Ingest.Progress source = inputs.sourceBytes();
        long reading = scans == null || halting || !inputs.isGrowing()
                ? 0
                : scans.millisFor(Math.max(source.total() - source.read(), 0));
        Observer.Progress now = progress();
        ProcessStage running = stage;
        boolean files = now.phase() == Stage.PROCESS && !halting;
        return new WorkerDemand(
                files ? now.counts().pending() : 0,
                running != null ? running.usualMillis() : context.has(Stage.PROCESS) ? -1 : 0,
                reading,
                now.phase() == Stage.AGGREGATE && machines.engine().isStarted() && !halting,
                machines.slotsHere(),
                now.activity().machines().size());
    }

    Observer.Progress progress() {
        ProcessStage running = stage;
        FileCounts stored = job.counts();
        int unstored = running == null ? 0 : Math.min(running.unrecorded(), stored.pending());
        FileCounts counts = new FileCounts(stored.done() + unstored, stored.failed(), stored.pending() - unstored);
        Activity activity = running != null
                ? running.activity(this::ingestedBy)
                : scans == null ? Activity.QUIET : new Activity(null, 0, -1, scans.machines(), "", null);
        boolean ingesting = inputs.isGrowing();
        double share = ingesting ? inputs.sourceShare() : 1;
        double seconds = -1;
        if (share > 0 && activity.filesPerSecond() > 0) {
            // While the source is being read, the rest of it is taken to be like the part so far.
            seconds = (counts.pending() + counts.inputs() * (1 / share - 1)) / activity.filesPerSecond();
        }
        if (ingesting && share > 0 && (running == null || seconds >= 0)) {
            seconds = Math.max(seconds, secondsToRead(share));
        }
        if (running != null && seconds >= 0) {
            seconds = running.secondsLeft(seconds);
        }
        return new Observer.Progress(phase, counts, ingesting, share, activity, Math.round(seconds));
    }

    /** With no pool, the one machine is the one that reads. */
    private long ingestedBy(String executor) {
        return scans == null ? inputs.sourceBytes().read() : scans.ingestedBy(executor);
    }

    /** From the part that this run has read, since a resumed one begins in the middle. */
    private double secondsToRead(double share) {
        if (firstShare < 0) {
            firstShare = share;
        }
        return share > firstShare ? (System.nanoTime() - start) / 1e9 * (1 - share) / (share - firstShare) : -1;
    }
}
