package io.tarmill.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.aggregate.report.Reports;
import io.tarmill.ingest.run.Ingest;
import io.tarmill.pipeline.query.WorkspaceQueries;
import io.tarmill.pipeline.request.AggregateRequest;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.IngestRequest;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.ProcessRequest;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** One command that changes a workspace: a list of stages, overlapping. Used once. */
public final class Run {
    private final String source;
    private final Request request;
    private final RunContext context;

    /** Those that the source's headers are meant for; null if the run has no source. */
    private @Nullable Set<String> headerServers;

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

    /** The same, with no grace for the running files. */
    public void hurry() {
        context.control().hurry();
    }

    public RunResult execute() throws IOException {
        return execute(number -> true);
    }

    /** Leaves all units but the {@code chosen} pending. */
    public RunResult execute(IntPredicate chosen) throws IOException {
        RunResult result = execute(context, request, chosen);
        if (result.changedInUse().isEmpty()
                || context.has(Stage.RETRY)
                || result.sourceFailure() != null
                || !context.control().reason().isEmpty()
                || !EngineRequest.of(request).isAlone()) {
            return result;
        }
        // The usual rule for stale results decides, and a second change shows that the program itself writes the file.
        List<Stage> stages =
                context.stages().stream().filter(stage -> stage != Stage.INGEST).toList();
        Request again = request.without(Flag.REDO).without(Flag.REDO_STALE);
        try {
            return execute(
                    new RunContext(stages, context.address(), context.observer(), context.control()),
                    request.redoes() && !request.has(Flag.SAMPLE) ? again.without(Flag.ONLY) : again,
                    chosen);
        } catch (TarmillException e) {
            if (!e.isUsage()) {
                throw e;
            }
            context.observer().note(String.valueOf(e.getMessage()));
            return result;
        }
    }

    private RunResult execute(RunContext context, Request request, IntPredicate chosen) throws IOException {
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
        Optional<JobPlan> asked = context.has(Stage.PROCESS)
                ? Optional.of(plan(ProcessRequest.of(request, stored, retries), folding, stored, existing))
                : Optional.empty();
        asked.ifPresent(job -> job.requireFitForConcurrency(() -> !ingests || request.has(Flag.ROWS)));
        JobSpec unchecked = asked.map(JobPlan::spec).orElseGet(() -> folding.applyTo(requireNonNull(stored), stored));
        IngestRequest reading = ingests ? IngestRequest.of(source, request).forJob(unchecked) : null;
        PriorState prior = new PriorState(existing, reading);
        if (asked.isPresent() && stored != null) {
            prior.readLedger(requireNonNull(existing).job(address.job()));
        }
        try (Ingest ingest = reading == null ? null : reading.open();
                Machines machines = new Machines(
                        EngineRequest.of(request),
                        storage,
                        unchecked.limits(),
                        asked.map(JobPlan::program),
                        context.observer())) {
            if (ingest != null && unchecked.grouping() != null) {
                ingest.requireInStep(unchecked.grouping());
            }
            if (Installation.isStartedByClusterManager()) {
                // YARN fails a driver that makes no Spark context, or is slow to.
                machines.engine().start();
            }
            Optional<JobPlan> plan = asked.isEmpty()
                    ? asked
                    : Optional.of(asked.get().checked(machines, existing == null ? null : existing.job(address.job())));
            JobSpec spec = plan.map(JobPlan::spec).orElse(unchecked);
            JobFolder folder = comparedFolder(storage, existing, ingest, prior);
            if (plan.isPresent() && stored != null) {
                prior.requireAnswer(folder, stored, plan.get(), machines.slotsExpected());
            }
            headerServers = ingest == null ? headerServers : ingest.headerServers();
            RunResult result;
            try (InPlaceSources sources = IngestRequest.access(request, headerServers);
                    Lease lease = folder.lease(context.observer()::note)) {
                if (!folder.spec().equals(Optional.ofNullable(stored)) || hasOutgrown(folder, stored, spec)) {
                    throw TarmillException.storage("another run has just changed the job. Run the same command again.");
                }
                withdrawReports(folder, prior);
                result = new LeasedRun(
                                context,
                                folder,
                                lease,
                                requireNonNullElse(stored, spec),
                                spec,
                                prior.leaving(),
                                machines,
                                sources)
                        .run(Optional.ofNullable(ingest), plan, folding, chosen);
            }
            return unlessOvertaken(result, folder, prior.catalog(folder));
        }
    }

    private JobPlan plan(
            ProcessRequest asked, AggregateRequest folding, @Nullable JobSpec stored, @Nullable Workspace existing)
            throws IOException {
        return JobPlan.of(asked, folding, stored, context.address())
                .sweeping(
                        asked.axes(),
                        () -> stored == null
                                ? 0
                                : stored.unitsOf(requireNonNull(existing).catalog())
                                        .size());
    }

    /** Whether the units of the stored job have taken numbers meanwhile that were meant for a new sweep. */
    private static boolean hasOutgrown(JobFolder folder, @Nullable JobSpec stored, JobSpec spec) throws IOException {
        return stored != null
                && spec.sweep() != null
                && !spec.sweep().equals(stored.sweep())
                && stored.unitsOf(folder.workspace().catalog()).size()
                        > spec.sweep().current().after();
    }

    /** An ingest passes over the jobs that are running, so each has to look once it has let go of its lease. */
    private RunResult unlessOvertaken(RunResult result, JobFolder folder, Catalog catalog) throws IOException {
        catalog.refresh();
        if (context.control().isInterrupted() || !Reports.predate(catalog, folder)) {
            return result;
        }
        OutdatedReports.correct(folder, context.address(), context.observer());
        return result.overtaken(
                "another run has changed the inputs",
                JobStatus.of(folder.read(), context.address(), null),
                result.changedInUse());
    }

    private void withdrawReports(JobFolder folder, PriorState prior) throws IOException {
        if (prior.inputsWillChange()) {
            OutdatedReports.withdraw(folder.workspace(), context.observer());
        }
    }

    /** The refusals about the source, and then the first change: the workspace is made if there is none. */
    private JobFolder comparedFolder(
            Storage storage, @Nullable Workspace existing, @Nullable Ingest ingest, PriorState prior)
            throws IOException {
        if (ingest != null) {
            context.control().onStop(why -> ingest.stop());
            if (existing != null) {
                context.observer().detail("comparing " + Ingest.shown(source) + " with what the workspace holds");
            }
            prior.compare(ingest);
            ingest.requireRoom(storage);
        }
        context.control().throwIfInterrupted();
        Workspace workspace = existing != null ? existing : Workspace.openOrCreate(storage, Ingest.shown(source));
        return workspace.job(context.address().job());
    }

    private RunResult ingestOnly(Storage storage, @Nullable Workspace existing) throws IOException {
        EngineRequest place = IngestOnlyRun.isShared(request) ? EngineRequest.of(request) : null;
        IngestRequest reading = IngestRequest.of(source, request);
        PriorState prior = new PriorState(existing, reading);
        try (Ingest ingest = reading.open();
                Machines machines = place == null || place.isAlone()
                        ? null
                        : new Machines(place, storage, JobSpec.Limits.DEFAULT, Optional.empty(), context.observer())) {
            if (machines != null && Installation.isStartedByClusterManager()) {
                machines.engine().start();
            }
            JobFolder folder = comparedFolder(storage, existing, ingest, prior);
            withdrawReports(folder, prior);
            IngestOnlyRun run = new IngestOnlyRun(context, folder, ingest);
            return machines == null ? run.alone() : run.shared(machines);
        }
    }
}
