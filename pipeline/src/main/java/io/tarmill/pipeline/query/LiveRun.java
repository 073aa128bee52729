package io.tarmill.pipeline.query;

import io.tarmill.pipeline.request.Observer;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.State;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.LiveFiles;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Looks at a job's run and steers it, from any process that reaches the workspace. */
public record LiveRun(Workspace workspace, JobAddress address) {
    static final long POLL_MILLIS = 300;

    /** The running attempts, longest first; absent if the job has no run. */
    public Optional<List<LiveFiles.Running>> running() throws IOException {
        JobFolder folder = workspace.job(address.job());
        Optional<Lease.Seen> run = folder.run();
        return run.isEmpty()
                ? Optional.empty()
                : Optional.of(LiveFiles.of(folder).running(run.get().epoch()));
    }

    /** Asks the job's run to stop, or else an ingest that runs alone, and waits. False if neither was running. */
    public boolean stop(Optional<Long> withinMillis, Observer observer) throws IOException {
        JobFolder folder = workspace.job(address.job());
        Optional<Lease.Seen> run = folder.run();
        if (run.isPresent()) {
            if (withinMillis.isPresent()) {
                folder.request(run.get(), Lease.Request.WITHIN, withinMillis.get());
            }
            folder.requestStop(run.get());
            observer.note("asked the run on " + run.get().holder().host() + " to stop; waiting for its running files");
            while (goesOn(folder, run.get())) {
                Threads.sleep(POLL_MILLIS);
            }
            return true;
        }
        for (String other : workspace.jobNames()) {
            if (workspace.job(other).run().isPresent()) {
                throw TarmillException.usage("job " + address.job() + " is not running, but job " + other
                        + " is. Stop that with `" + new JobAddress(address.work(), other).command("stop") + "`.");
            }
        }
        boolean ingesting = workspace.isIngesting();
        if (ingesting) {
            workspace.requestIngestStop();
            while (workspace.isIngesting()) {
                Threads.sleep(POLL_MILLIS);
            }
        }
        return ingesting;
    }

    /** Has the run end those of the units that are pending, and waits for that. */
    void cancel(Job job, List<Unit> units, Observer observer) throws IOException {
        Lease.Seen run = job.folder()
                .run()
                .orElseThrow(() -> TarmillException.usage(
                        "job " + address.job() + " is not running, so there is nothing to cancel."));
        job.refresh();
        List<Unit> pending = units.stream()
                .filter(unit -> job.state(unit.number()) == State.PENDING)
                .toList();
        for (Unit unit : pending) {
            job.folder().request(run, Lease.Request.CANCEL, unit.number());
        }
        boolean running = true;
        while (running && pending.stream().anyMatch(unit -> job.isPending(unit.number()))) {
            Threads.sleep(POLL_MILLIS);
            running = goesOn(job.folder(), run);
            job.refresh();
        }
        for (Unit unit : units) {
            boolean cancelled = job.failure(unit.number())
                    .filter(failure -> failure.cause() == Cause.CANCELLED)
                    .isPresent();
            State state = job.state(unit.number());
            observer.note(unit.name()
                    + (cancelled
                            ? " is cancelled"
                            : state == State.PENDING
                                    ? " is still pending: the run has ended first"
                                    : " is " + state.label() + " already"));
        }
    }

    static boolean goesOn(JobFolder folder, Lease.Seen run) throws IOException {
        return folder.run().filter(now -> now.epoch() == run.epoch()).isPresent();
    }
}
