package io.tarmill.pipeline.run;

import io.tarmill.aggregate.fold.Aggregator;
import io.tarmill.aggregate.fold.Verdicts;
import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.aggregate.report.Reports;
import io.tarmill.exec.ship.Shipment;
import io.tarmill.ingest.run.Ingest;
import io.tarmill.ingest.run.SplitGroups;
import io.tarmill.pipeline.launch.WorkerFleet;
import io.tarmill.pipeline.request.AggregateRequest;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.Recipes;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.process.driver.PackAdoption;
import io.tarmill.process.driver.ProcessStage;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.fs.Ticker;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Damage;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.LiveFiles;
import io.tarmill.store.workspace.Sample;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * The part of a run that holds the job's lease.
 *
 * @param before the job as the last run left it; {@code spec} if there was none
 * @param leaving the inputs that the ingest is going to withdraw
 */
record LeasedRun(
        RunContext context,
        JobFolder folder,
        Lease lease,
        JobSpec before,
        JobSpec spec,
        BitSet leaving,
        Machines machines,
        InPlaceSources sources) {
    private static final long UNITS_POLL_MILLIS = 20;

    /** The {@code plan} is run on the pending units among the {@code chosen}. */
    RunResult run(Optional<Ingest> ingest, Optional<JobPlan> plan, AggregateRequest aggregation, IntPredicate chosen)
            throws IOException {
        Observer observer = context.observer();
        JobAddress address = context.address();
        Ledger ledger = folder.ledgerForWriting(lease);
        try (EngineScans scans = ingest.isEmpty() || machines.request().isAlone()
                        ? null
                        : EngineScans.sharing(ingest.get(), machines.engine(), observer::note);
                GrowingCatalog inputs = new GrowingCatalog(folder.workspace(), ingest, plan.isPresent(), observer)) {
            context.control().onStop(why -> inputs.stopFollowing());
            Supplier<Job> asItIs = () -> new Job(folder, inputs.catalog(), spec.unitsOf(inputs.catalog()), ledger);
            if (plan.isPresent()) {
                awaitUnits(ingest, inputs, new ProgressReader(asItIs.get(), inputs, machines.poolAddress(), scans));
                checkUnits(plan.get(), inputs.catalog());
            }
            Job job = asItIs.get();
            Sample sample = draw(job);
            Job counted = sample == null ? job : sample.job();
            Reports reports = new Reports(job, spec, lease, address, sample, machines.slotsExpected());
            Verdicts.Recorder recorder = verdicts -> record(verdicts, ledger);
            // The aggregator comes first: it may refuse a reducer, and other reducers lift verdicts.
            try (Aggregator aggregator = context.has(Stage.AGGREGATE)
                    ? new Aggregator(
                            counted,
                            spec,
                            lease,
                            address,
                            reports,
                            recorder,
                            machines.engine(),
                            aggregation.scratch(),
                            observer::note)
                    : null) {
                reports.withdraw();
                if (aggregator != null) {
                    recorder.record(aggregator.firstVerdicts());
                }
                if (!Objects.equals(spec.sweep(), before.sweep())) {
                    // Before the ledger says anything of the new numbers.
                    folder.save(before.withUnits(before.grouping(), spec.sweep(), before.sample()));
                }
                PackAdoption.run(job, lease, spec.limits().maxAttempts(), observer::note);
                if (plan.isPresent()) {
                    plan.get().ship(folder, lease.epoch());
                }
                context.control().throwIfInterrupted();
                // Before the new program is stored: a crash in between must not leave old results under it.
                Optional<StaleResults> stale = plan.map(planned -> new StaleResults(
                        job,
                        before,
                        planned,
                        job.units().containing(leaving),
                        sample == null ? null : sample.chosen()));
                if (stale.isPresent()) {
                    stale.get().apply(lease, observer);
                }
                folder.save(spec);
                ProgressReader progress = new ProgressReader(counted, inputs, machines.poolAddress(), scans);
                RunResult result = work(job, inputs, progress, stale, aggregator, chosen);
                if (aggregator == null) {
                    reports.restore();
                }
                return reports.sampleAsWritten().map(result::with).orElse(result);
            }
        }
    }

    /**
     * A sample waits for the end of the source, since it is drawn from all names. So do rows, whose columns only that
     * shows, and groups of pieces. What another process is reading shows with its first inputs.
     */
    private void awaitUnits(Optional<Ingest> ingest, GrowingCatalog inputs, ProgressReader progress)
            throws IOException {
        BooleanSupplier waits = () -> inputs.isGrowing()
                && (spec.sample() != null
                        || ingest.filter(Ingest::givesRows).isPresent()
                        || (spec.grouping() != null
                                && ingest.filter(Ingest::splitsBySize).isPresent())
                        || (ingest.isEmpty() && inputs.catalog().size() == 0)
                        || inputs.catalog().state().sheet()
                        || !inputs.catalog().rows().isEmpty());
        if (waits.getAsBoolean()) {
            lease.publish(progress::activity);
            try (Ticker ticker = context.ticker(() -> context.tick(progress, lease.stopRequested()))) {
                while (waits.getAsBoolean()) {
                    Threads.sleep(UNITS_POLL_MILLIS);
                }
            }
        }
    }

    private void checkUnits(JobPlan plan, Catalog catalog) throws IOException {
        ColumnCheck.require(plan.program(), catalog, folder.storage());
        plan.requireFitForConcurrency(
                () -> !catalog.rows().isEmpty() && catalog.rows().equals(catalog.counting()));
        Grouping grouping = spec.grouping();
        if (grouping != null) {
            SplitGroups.requireInStep(catalog, grouping);
        }
    }

    private @Nullable Sample draw(Job job) {
        Sample sample = Sample.of(job, spec).orElse(null);
        int[] units = sample != null && sample.population().isEmpty() && context.has(Stage.PROCESS)
                ? job.units().order()
                : new int[0];
        if (units.length > 0 && job.catalog().state().complete()) {
            throw TarmillException.usage("--only matches no name. They are such as "
                    + job.units().name(units[0]) + ", and `" + context.address().command("ls") + "` lists them.");
        }
        return sample;
    }

    private static void record(Verdicts verdicts, Ledger ledger) throws IOException {
        ledger.useReducers(verdicts.reducers());
        verdicts.rejections().forEach(bad -> ledger.reject(bad.unit(), bad.pack(), bad.why()));
        ledger.flush();
    }

    private RunResult work(
            Job job,
            GrowingCatalog inputs,
            ProgressReader progress,
            Optional<StaleResults> stale,
            @Nullable Aggregator aggregator,
            IntPredicate chosen)
            throws IOException {
        lease.publish(progress::activity);
        StopControl control = context.control();
        AggregationWatch watch = new AggregationWatch(context, machines, spec);
        try (Ticker ticker = context.ticker(() -> {
                    boolean stop = lease.stopRequested();
                    watch.check(context.tick(progress, stop) == Stage.AGGREGATE, stop);
                });
                WorkerFleet fleet = WorkerFleet.open(
                        folder, machines.request(), spec.limits().cpusPerFile(), context.observer()::note)) {
            if (fleet != null) {
                fleet.follow(() -> progress.demand(machines, context), context::giveUpLaunching);
            }
            List<String> changed = List.of();
            if (stale.isPresent()) {
                Optional.ofNullable(aggregator).ifPresent(live -> live.follow(progress::activity));
                changed = process(job, inputs, stale.get(), progress, chosen);
            }
            TarmillException failure = inputs.await().orElse(null);
            if (failure == null && !inputs.isGrowing()) {
                // Another process may have changed the inputs since ours were read.
                job.catalog().refresh();
            }
            progress.aggregating();
            if (fleet != null) {
                fleet.store();
            }
            if (failure != null && failure.isUsage() && job.catalog().size() == 0) {
                throw failure;
            }
            if (aggregator == null || !control.unlessInterrupted(aggregator::finish, aggregator::close)) {
                return unlessChanged(
                        context.ending(
                                job, fleet == null ? failure : fleet.failure().orElse(failure), List.of(), ""),
                        changed);
            }
            Damage left = folder.damage();
            if (left.aggregates() && spec.sample() == null) {
                folder.report(new Damage(left.packs(), left.journal(), false));
            }
            List<String> aggregates = Reducers.byFile(spec.reducers()).keySet().stream()
                    .map(output -> shown(spec.aggregatesFolder() + "/" + output))
                    .toList();
            return unlessChanged(context.ending(job, failure, aggregates, shown("")), changed);
        }
    }

    private static RunResult unlessChanged(RunResult result, List<String> changed) {
        return changed.isEmpty()
                ? result
                : result.overtaken(
                        changed.get(0) + " changed while the program was running, so the results are stale",
                        result.status(),
                        changed);
    }

    /** Returns the files that the program depends on and that changed meanwhile. */
    private List<String> process(
            Job job, GrowingCatalog inputs, StaleResults stale, ProgressReader progress, IntPredicate chosen)
            throws IOException {
        JobPlan planned = stale.plan();
        Observer observer = context.observer();
        if (planned.shipment() == null) {
            observer.note("the program's files are not in " + spec.shipping().directory()
                    + " on this machine, so the copies in the workspace are used");
        }
        planned.warnings().forEach(observer::note);
        warnOfCheckpoints(job);
        String version = spec.shipping().version();
        EngineRequest request = machines.request();
        // A pool's workers each have their own.
        String scratch = request.pool().isPresent()
                ? null
                : request.scratch().map(Path::toString).orElse(null);
        Assignment assignment = new Assignment(
                folder.storage().place(),
                folder.results(),
                folder.checkpoints(),
                LiveFiles.of(folder).folder(),
                planned.program(),
                folder.shipment(version),
                version,
                scratch,
                request.pool().isPresent() ? null : request.gpus().orElse(null),
                Shipment.namedOnlyByWords(planned.program(), spec.shipping().files()),
                Recipes.credentials(planned.program()),
                sources,
                spec.limits().linksInputs() && spec.recipe().container().isEmpty(),
                spec.shipping().software().any() ? null : planned.softwareHere());
        BitSet unfetched = job.units().containing(job.catalog().unfetched());
        String hint = machines.noExecutorHint(context.address());
        long begun = System.nanoTime();
        ProcessStage.Setting setting = new ProcessStage.Setting(
                machines.engine(),
                request.isAlone(),
                chosen.and(unit -> stale.isTaken(unit) && !stale.leaving().get(unit) && !unfetched.get(unit)),
                stale.reuse(),
                found -> Uncheck.apply(WorkerSoftware::record, folder, found),
                hint,
                () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - begun),
                observer::note,
                observer::detail);
        context.tellOfPool(machines);
        ProcessStage stage = new ProcessStage(job, spec.limits(), assignment, lease, setting);
        progress.processing(stage);
        context.control().onStop(stage::stop);
        context.control().onInterrupt(stage::abort);
        context.control().onHurry(stage::hurry);
        // Until the inputs that verify found damaged are stored again, the catalog leads to the damage.
        while (inputs.isGrowing() && !folder.workspace().damage().packs().isEmpty()) {
            Threads.sleep(RunContext.TICK_MILLIS);
        }
        // The first files would otherwise begin before the ticker has looked, or said anything.
        context.tick(progress, lease.stopRequested());
        int attemptsBefore = job.ledger().attemptsMade();
        DependencyWatch watch = new DependencyWatch(folder, planned, observer);
        stage.run(inputs::isGrowing, watch::look).ifPresent(context.control()::stop);
        long missed =
                unfetched.stream().filter(stale::isTaken).filter(job::isPending).count();
        if (missed > 0 && !context.has(Stage.INGEST)) {
            context.control()
                    .stop("an earlier sample has left " + Words.count(missed, "file")
                            + " unfetched. `tarmill run` or `ingest` with the source fetches the rest");
        }
        int attempts = job.ledger().attemptsMade() - attemptsBefore;
        return attempts > 0 && planned.shipment() != null ? watch.finish(attempts) : List.of();
    }

    private void warnOfCheckpoints(Job job) {
        Collection<Integer> units = job.checkpoints().values();
        if (!units.isEmpty() && !spec.limits().checkpointing().wanted()) {
            context.observer().note("some files have checkpoints, and start over since there is no --checkpoint");
        } else if (units.stream()
                .anyMatch(unit -> !job.ledger()
                        .resumePoint(unit)
                        .version()
                        .equals(spec.shipping().version()))) {
            context.observer()
                    .note("some files go on from checkpoints that other code has saved, so their"
                            + " results will count as stale. --redo-stale starts them over");
        }
    }

    private String shown(String file) {
        return context.address().work().replaceFirst("/*$", "/") + folder.path(file);
    }
}
