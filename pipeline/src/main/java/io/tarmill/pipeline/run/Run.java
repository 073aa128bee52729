package io.tarmill.pipeline.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.Ingest;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.AggregateRequest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.IngestRequest;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.ProcessRequest;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.SparkRequest;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.pipeline.spark.SparkEngine;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** One command that changes a workspace: a list of stages, overlapping. Used once. */
public final class Run {
    private final String source;
    private final Request request;
    private final RunContext context;

    /** {@code source} is read only by {@link Stage#INGEST}. */
    public Run(List<Stage> stages, String source, String work, Request request, Observer observer) {
        this.source = source;
        this.request = request;
        StopControl control = new StopControl(request.millis(Flag.STOP_AFTER).orElse(Long.MAX_VALUE));
        context = new RunContext(stages, new JobAddress(work, request.job()), observer, control);
    }

    /** Ends the run now, keeping what is finished. Any thread may call it. */
    public void interrupt() {
        context.control().interrupt();
    }

    /** The same, with no grace for the files in hand. */
    public void hurry() {
        context.control().hurry();
    }

    public RunResult execute() throws IOException {
        return execute(number -> true);
    }

    /** Leaves all units but the {@code chosen} pending. */
    public RunResult execute(IntPredicate chosen) throws IOException {
        JobAddress address = context.address();
        Storage storage = request.storage(address.work());
        boolean ingests = context.has(Stage.INGEST);
        boolean retries = context.has(Stage.RETRY);
        Workspace existing = ingests ? Workspace.find(storage).orElse(null) : Workspace.open(storage);
        JobSpec stored =
                existing == null ? null : existing.job(address.job()).spec().orElse(null);
        if (stored == null && !ingests && (retries || !context.has(Stage.PROCESS))) {
            throw WorkspaceQueries.noSuchJob(requireNonNull(existing), address);
        }
        if (ingests && !context.has(Stage.PROCESS)) {
            return ingestOnly(storage, existing);
        }
        AggregateRequest folding = AggregateRequest.of(request);
        Optional<JobPlan> plan = context.has(Stage.PROCESS)
                ? Optional.of(JobPlan.of(ProcessRequest.of(request, stored, retries), folding, stored, address))
                : Optional.empty();
        JobSpec spec = plan.map(JobPlan::spec).orElseGet(() -> folding.applyTo(requireNonNull(stored), stored));
        try (Ingest ingest = ingests ? IngestRequest.of(source, request).open() : null;
                SparkEngine engine = new SparkEngine(
                        SparkRequest.of(request),
                        storage,
                        spec.limits(),
                        plan.map(JobPlan::program),
                        context.observer())) {
            if (Installation.isInsideCluster()) {
                // YARN fails a driver that makes no Spark context, or is slow to.
                engine.get();
            } else if (stored == null && !request.has(Flag.LIST)) {
                // A new job is sure to need it. But a list may lead to a Kerberos login, which Spark's start could
                // undo.
                engine.startAhead();
            }
            if (plan.isPresent() && engine.runsHere()) {
                plan.get().check(engine.request().scratch().orElse(null), engine.gpus());
            }
            JobFolder folder = checkedFolder(storage, existing, Optional.ofNullable(ingest));
            try (Lease lease = folder.lease(context.observer()::note)) {
                if (!folder.spec().equals(Optional.ofNullable(stored))) {
                    throw TarmillException.storage("another run has just changed the job. Run the same command again.");
                }
                if (plan.isPresent() && stored != null) {
                    plan.get().refuseOtherGrouping(stored, folder);
                }
                return new LeasedRun(context, folder, lease, spec, engine)
                        .run(Optional.ofNullable(ingest), plan, folding, chosen);
            }
        }
    }

    /** The last refusals, and then the first change: the workspace is made if there is none. */
    private JobFolder checkedFolder(Storage storage, @Nullable Workspace existing, Optional<Ingest> ingest)
            throws IOException {
        ingest.ifPresent(reader -> context.control().onStop(why -> reader.stop()));
        if (ingest.isPresent() && existing != null) {
            context.observer().detail("checking that " + Ingest.shown(source) + " is the workspace's own source");
            ingest.get().check(existing);
        }
        context.control().throwIfInterrupted();
        Workspace workspace = existing != null ? existing : Workspace.openOrCreate(storage, Ingest.shown(source));
        return workspace.job(context.address().job());
    }

    private RunResult ingestOnly(Storage storage, @Nullable Workspace existing) throws IOException {
        SparkRequest place = IngestOnlyRun.isShared(request) ? SparkRequest.of(request) : null;
        try (Ingest ingest = IngestRequest.of(source, request).open();
                SparkEngine engine = place == null || place.isAlone()
                        ? null
                        : new SparkEngine(
                                place, storage, JobSpec.Limits.DEFAULT, Optional.empty(), context.observer())) {
            if (engine != null && Installation.isInsideCluster()) {
                engine.get();
            }
            IngestOnlyRun run =
                    new IngestOnlyRun(context, checkedFolder(storage, existing, Optional.of(ingest)), ingest);
            return engine == null ? run.alone() : run.shared(engine);
        }
    }
}
