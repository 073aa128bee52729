package io.tarmill.pipeline;

import static java.util.Objects.requireNonNull;

import io.tarmill.aggregate.Aggregator;
import io.tarmill.ingest.Ingest;
import io.tarmill.process.Adoption;
import io.tarmill.process.Assignment;
import io.tarmill.process.ProcessStage;
import io.tarmill.store.Damage;
import io.tarmill.store.Job;
import io.tarmill.store.JobFolder;
import io.tarmill.store.JobSpec;
import io.tarmill.store.Lease;
import io.tarmill.store.Ledger;
import io.tarmill.store.TarmillException;
import io.tarmill.store.Threads;
import io.tarmill.store.Workspace;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.view.JobAddress;
import io.tarmill.store.view.JobStatus;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One command that changes a workspace: any of the three stages, overlapping. Used once. */
public final class Run {
    private static final long TICK_MILLIS = 200;

    public enum Kind {
        RUN,
        INGEST,
        PROCESS,
        AGGREGATE,
        RETRY,
        /** Processes and aggregates what is there, for a trial. */
        SAMPLE;

        boolean processes() {
            return this != INGEST && this != AGGREGATE;
        }

        boolean aggregates() {
            return this != INGEST && this != PROCESS;
        }
    }

    private final Kind kind;
    private final String source;
    private final Request request;
    private final Observer observer;
    private final JobAddress address;
    private final Brakes brakes;
    private IntPredicate chosen = number -> true;

    /** {@code source} is read only by {@link Kind#RUN} and {@link Kind#INGEST}. */
    public Run(Kind kind, String source, String work, Request request, Observer observer) {
        this.kind = kind;
        this.source = source;
        this.request = request;
        this.observer = observer;
        address = new JobAddress(work, request.job());
        brakes = new Brakes(request.millis(Flag.STOP_AFTER).orElse(Long.MAX_VALUE));
    }

    /** Leaves all other inputs pending. */
    void choose(IntPredicate inputs) {
        chosen = inputs;
    }

    /** Ends the run now, keeping what is finished. Any thread may call it. */
    public void interrupt() {
        brakes.interrupt();
    }

    public Ending execute() throws IOException {
        Storage storage = request.storage(address.work());
        boolean ingests = kind == Kind.RUN || kind == Kind.INGEST;
        Workspace existing = ingests ? Workspace.find(storage).orElse(null) : Workspace.open(storage);
        JobSpec stored =
                existing == null ? null : existing.job(address.job()).spec().orElse(null);
        if (stored == null && (kind == Kind.AGGREGATE || kind == Kind.RETRY)) {
            throw Reading.noSuchJob(requireNonNull(existing), address);
        }
        Predicate<Job.Failure> toRetry = Reopening.selection(request, kind == Kind.RETRY);
        JobPlan plan = kind.processes() ? JobPlan.of(request, stored, kind == Kind.RETRY, address) : null;
        JobSpec spec =
                plan != null ? plan.spec() : stored == null ? null : JobPlan.withReducers(stored, request, stored);
        try (Ingest ingest = ingests ? Ingest.open(source, request.conf(), Inputs.options(request)) : null;
                Engine engine = spec == null || kind == Kind.INGEST
                        ? null
                        : new Engine(request, storage, spec, plan == null ? null : plan.program(), observer)) {
            if (engine != null && Installation.isInsideCluster()) {
                // YARN fails a driver that makes no Spark context, or is slow to.
                engine.get();
            }
            if (plan != null && engine != null && engine.runsHere()) {
                plan.check(request.has(Flag.SCRATCH) ? request.scratch() : null);
            }
            if (ingest != null) {
                brakes.onStop(why -> ingest.stop());
                if (existing != null) {
                    observer.detail("checking that " + source + " is the workspace's own source");
                    ingest.check(existing);
                }
            }
            brakes.throwIfInterrupted();
            Workspace workspace = existing != null ? existing : Workspace.openOrCreate(storage, source);
            JobFolder folder = workspace.job(address.job());
            if (spec == null || engine == null) {
                return ingestAlone(folder, requireNonNull(ingest));
            }
            try (Lease lease = folder.lease(observer::note)) {
                if (!folder.spec().equals(Optional.ofNullable(stored))) {
                    throw TarmillException.storage("another run has just changed the job. Run the same command again.");
                }
                return new Stages(folder, lease, spec, plan, engine, ingest).run(toRetry);
            }
        }
    }

    private Ending ingestAlone(JobFolder folder, Ingest ingest) throws IOException {
        try (Inputs inputs = new Inputs(folder.workspace(), ingest, false, observer)) {
            if (!inputs.isOurs()) {
                throw TarmillException.storage("another run is reading the source into " + address.work()
                        + ". Wait for it, or end it with `" + address.command("stop") + "`.");
            }
            Job job = new Job(folder, inputs.catalog(), folder.ledger());
            Gauge gauge = new Gauge(job, inputs, ingest, null);
            TarmillException failure;
            try (Ticker ticker = new Ticker(TICK_MILLIS, () -> tick(gauge, inputs.stopRequested()))) {
                failure = inputs.await().orElse(null);
            }
            return ending(job, failure, List.of(), "");
        }
    }

    private Observer.Phase tick(Gauge gauge, boolean stopRequested) {
        brakes.check(stopRequested);
        Observer.Progress progress = gauge.progress();
        observer.progress(progress);
        return progress.phase();
    }

    private Ending ending(Job job, @Nullable TarmillException failure, List<String> aggregates, String reports)
            throws IOException {
        JobStatus status = JobStatus.of(job, address, null);
        boolean left = !status.ingestComplete() || (kind != Kind.INGEST && status.pending() > 0);
        String halted = left || brakes.isInterrupted() ? brakes.reason() : "";
        return new Ending(status, halted, failure, aggregates, reports);
    }

    /** The part of a run that holds the job's lease. */
    private final class Stages {
        private final JobFolder folder;
        private final Lease lease;
        private final JobSpec spec;
        private final @Nullable JobPlan plan;
        private final Engine engine;
        private final @Nullable Ingest ingest;

        Stages(
                JobFolder folder,
                Lease lease,
                JobSpec spec,
                @Nullable JobPlan plan,
                Engine engine,
                @Nullable Ingest ingest) {
            this.folder = folder;
            this.lease = lease;
            this.spec = spec;
            this.plan = plan;
            this.engine = engine;
            this.ingest = ingest;
        }

        Ending run(Predicate<Job.Failure> toRetry) throws IOException {
            Ledger ledger = folder.ledgerForWriting(lease);
            try (Inputs inputs = new Inputs(folder.workspace(), ingest, kind.processes(), observer)) {
                brakes.onStop(why -> inputs.stopFollowing());
                Job job = new Job(folder, inputs.catalog(), ledger);
                // The aggregator comes first: it may refuse a reducer, and other reducers lift verdicts.
                try (Aggregator aggregator = kind.aggregates()
                        ? new Aggregator(job, spec, lease, address, engine, request.scratch(), observer::note)
                        : null) {
                    Adoption.run(job, lease, spec.limits().maxAttempts(), observer::note);
                    if (plan != null) {
                        plan.ship(folder);
                    }
                    brakes.throwIfInterrupted();
                    // Before the new program is stored: a crash in between must not leave old results under it.
                    if (kind == Kind.RETRY) {
                        Reopening.retry(job, toRetry, observer);
                    } else if (plan != null && request.has(Flag.REDO)) {
                        Reopening.redo(job, lease, request, observer);
                    }
                    folder.save(spec);
                    return work(job, inputs, aggregator);
                } finally {
                    // Closing the inputs waits for the ingest.
                    Optional.ofNullable(ingest).ifPresent(Ingest::stop);
                }
            }
        }

        private Ending work(Job job, Inputs inputs, @Nullable Aggregator aggregator) throws IOException {
            Gauge gauge = new Gauge(job, inputs, ingest, engine.poolAddress());
            lease.publish(gauge::activity);
            ExecutorWatch watch = new ExecutorWatch(
                    engine,
                    brakes,
                    () -> observer.note(
                            "the aggregates have waited a minute for an executor. " + engine.noExecutorHint(address)));
            try (Ticker ticker = new Ticker(TICK_MILLIS, () -> watch.check(tick(gauge, lease.stopRequested())))) {
                if (plan != null) {
                    Optional.ofNullable(aggregator).ifPresent(live -> live.follow(gauge::activity));
                    process(job, inputs, plan, gauge);
                }
                TarmillException failure = inputs.await().orElse(null);
                gauge.aggregating();
                if (aggregator == null || !brakes.unlessInterrupted(aggregator::finish, aggregator::close)) {
                    return ending(job, failure, List.of(), "");
                }
                Damage left = folder.damage();
                if (left.aggregates()) {
                    folder.report(new Damage(left.packs(), left.journal(), false));
                }
                List<String> aggregates = spec.reducers().keySet().stream()
                        .map(output -> shown("aggregate/" + output))
                        .toList();
                return ending(job, failure, aggregates, shown(""));
            }
        }

        private void process(Job job, Inputs inputs, JobPlan planned, Gauge gauge) throws IOException {
            if (planned.shipment() == null) {
                observer.note("the program's files are not in "
                        + spec.shipping().directory() + " on this machine, so the copies in the workspace are used");
            }
            String version = spec.shipping().version();
            Assignment assignment = new Assignment(
                    folder.storage().place(),
                    planned.program(),
                    folder.shipment(version),
                    version,
                    // A pool's workers each have their own.
                    request.has(Flag.SCRATCH) && !request.has(Flag.POOL)
                            ? request.scratch().toString()
                            : null,
                    Recipes.credentials(planned.program()));
            ProcessStage.Setting setting = new ProcessStage.Setting(
                    engine, engine.isAlone(), chosen, engine.noExecutorHint(address), observer::note, observer::detail);
            if (engine.poolAddress() != null) {
                observer.note("the pool is at " + engine.poolAddress() + ". Add a machine with `"
                        + address.command("worker") + "`");
            }
            ProcessStage stage = new ProcessStage(job, spec.limits(), assignment, lease, setting);
            gauge.processing(stage);
            brakes.onStop(stage::stop);
            brakes.onInterrupt(stage::abort);
            // Until the inputs that verify found damaged are stored again, the catalog leads to the damage.
            while (inputs.isGrowing() && !folder.workspace().damage().packs().isEmpty()) {
                Threads.sleep(TICK_MILLIS);
            }
            stage.run(inputs::isGrowing).ifPresent(brakes::stop);
        }

        private String shown(String file) {
            return address.work().replaceFirst("/*$", "/") + folder.path(file);
        }
    }
}
