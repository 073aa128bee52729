package io.tarmill.pipeline.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.history.Holdings;
import io.tarmill.ingest.run.Ingest;
import io.tarmill.pipeline.request.IngestRequest;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Units;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Sample;
import io.tarmill.store.workspace.Workspace;
import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * A workspace as a run finds it, and how the source differs from it. It is read before any lease is taken, and beside
 * the listing of the source, so that the run can be refused with nothing changed.
 */
final class PriorState {
    private final @Nullable Workspace workspace;
    private final Future<Optional<Holdings>> holdings;
    private @Nullable Future<Optional<Ledger>> ledger;
    private Optional<Ingest.Outlook> outlook = Optional.empty();

    /** {@code workspace} is absent if it is yet to be made, and {@code reading} if the run has no source. */
    PriorState(@Nullable Workspace workspace, @Nullable IngestRequest reading) {
        this.workspace = workspace;
        holdings = Threads.start(
                "catalog",
                () -> workspace == null || reading == null
                        ? Optional.empty()
                        : Ingest.holdingsOf(workspace, reading.options()));
    }

    /** Begins to read what {@link #requireAnswer} needs, unless damage has to be mended first. */
    void readLedger(JobFolder folder) {
        ledger = Threads.start(
                "ledger",
                () -> folder.damage().journal() || folder.workspace().damage().journal()
                        ? Optional.empty()
                        : Optional.of(folder.ledger()));
    }

    /** Refuses a source about which the user has to decide. */
    void compare(Ingest ingest) throws IOException {
        if (Threads.result(holdings).isEmpty()) {
            ingest.requireInputs();
        }
        outlook = Threads.result(holdings).flatMap(held -> ingest.check(requireNonNull(workspace), held));
    }

    /** The same for the results of a job that has run before. */
    void requireAnswer(JobFolder folder, JobSpec stored, JobPlan plan, int slots) throws IOException {
        plan.refuseOtherGrouping(stored, folder);
        Optional<Ledger> read = Threads.result(requireNonNull(ledger));
        ledger = null;
        if (read.isPresent()) {
            Catalog catalog = catalog(folder);
            Units units = plan.spec().unitsOf(catalog);
            BitSet renamed = outlook.map(Ingest.Outlook::renamed).orElseGet(BitSet::new);
            Job job = new Job(folder, catalog, units, read.get());
            BitSet sample = Sample.of(job, plan.spec()).map(Sample::chosen).orElse(null);
            new StaleResults(job, stored, plan, units.containing(leaving()), sample)
                    .requireAnswer(units.containing(renamed), slots);
        }
    }

    /** The inputs that the ingest is sure to withdraw. */
    BitSet leaving() {
        return outlook.map(Ingest.Outlook::leaving).orElseGet(BitSet::new);
    }

    boolean inputsWillChange() {
        return outlook.filter(Ingest.Outlook::anyChange).isPresent();
    }

    /** The one that was compared, if one was. */
    Catalog catalog(JobFolder folder) throws IOException {
        return outlook.isPresent()
                ? outlook.get().catalog()
                : folder.workspace().catalog();
    }
}
