package io.tarmill.pipeline.run;

import io.tarmill.ingest.run.Ingest;
import io.tarmill.pipeline.launch.WorkerFleet;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.pipeline.request.Request;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Units;
import io.tarmill.store.fs.Ticker;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run that only reads the source. It has no use for Spark, unless other machines are to share the reading. */
record IngestOnlyRun(RunContext context, JobFolder folder, Ingest ingest) {
    /** A site's default master is not enough, since scripts rely on an ingest that needs no cluster. */
    static boolean isShared(Request request) {
        return Stream.of(Flag.POOL, Flag.LAUNCH, Flag.MASTER).anyMatch(request::has) || Installation.isSubmitted();
    }

    RunResult alone() throws IOException {
        try (GrowingCatalog inputs = begin()) {
            Job job = jobOf(inputs);
            ProgressReader progress = new ProgressReader(job, inputs, null, null);
            return context.ending(job, await(inputs, progress, () -> false), List.of(), "");
        }
    }

    /** Workers find a pool through the job's lease. */
    RunResult shared(Machines machines) throws IOException {
        Consumer<String> notes = context.observer()::note;
        try (Lease lease = machines.poolAddress() == null ? null : folder.lease(notes);
                EngineScans scans = EngineScans.sharing(ingest, machines.engine(), notes);
                GrowingCatalog inputs = begin();
                WorkerFleet fleet = lease == null ? null : WorkerFleet.open(folder, machines.request(), 1, notes)) {
            Job job = jobOf(inputs);
            ProgressReader progress = new ProgressReader(job, inputs, machines.poolAddress(), scans);
            if (lease != null) {
                lease.publish(progress::activity);
                context.tellOfPool(machines);
            }
            if (fleet != null) {
                fleet.follow(() -> progress.demand(machines, context), context::giveUpLaunching);
            }
            TarmillException failure = await(inputs, progress, () -> lease != null && lease.stopRequested());
            return context.ending(job, fleet == null ? failure : fleet.failure().orElse(failure), List.of(), "");
        }
    }

    private GrowingCatalog begin() throws IOException {
        GrowingCatalog inputs = new GrowingCatalog(folder.workspace(), Optional.of(ingest), false, context.observer());
        if (!inputs.isOurs()) {
            inputs.close();
            throw TarmillException.storage("another run is reading the source into "
                    + context.address().work() + ". Wait for it, or end it with `"
                    + context.address().command("stop") + "`.");
        }
        return inputs;
    }

    /** An ingest counts inputs, and the ledger of a job with groups or a sweep says nothing of those. */
    private Job jobOf(GrowingCatalog inputs) throws IOException {
        Job stored = folder.over(inputs.catalog(), folder.ledger());
        return !stored.units().areInputs()
                ? new Job(folder, inputs.catalog(), Units.of(inputs.catalog(), null), folder.emptyLedger())
                : stored;
    }

    private @Nullable TarmillException await(
            GrowingCatalog inputs, ProgressReader progress, BooleanSupplier stopRequested) throws IOException {
        try (Ticker ticker =
                context.ticker(() -> context.tick(progress, inputs.stopRequested() || stopRequested.getAsBoolean()))) {
            return inputs.await().orElse(null);
        }
    }
}
