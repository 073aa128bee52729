package io.tarmill.ingest;

import io.tarmill.store.Catalog;
import io.tarmill.store.Lease;
import io.tarmill.store.Workspace;
import io.tarmill.store.pack.PackNames;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** What one run of an ingest works with. */
record Session(
        Source source,
        IngestOptions options,
        Workers workers,
        Workspace workspace,
        Catalog catalog,
        Lease lease,
        PackNames packNames,
        Consumer<String> notes,
        BooleanSupplier stopped) {
    Checkpoint.Settings settings() {
        return Checkpoint.Settings.of(source.kind(), options);
    }

    Loader loader() {
        return new Loader(options, workers, workspace.storage(), packNames);
    }
}
