package io.tarmill.ingest.history;

import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Workspace;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOSupplier;

/**
 * What a workspace holds of its sources, at one moment. It can be read while a source is being listed, since it needs
 * nothing of that.
 */
public final class Holdings {
    private final Workspace workspace;
    private final List<Integer> cuts;
    private final Catalog catalog;
    private final List<String> sourceRecords;
    private final SourceHistory history;
    private final Predicate<Input> fits;
    private final Map<String, KnownParts> prepared = new HashMap<>();

    /** {@code fits} says whether an input is what today's options would make of its bytes. */
    public Holdings(Workspace workspace, IOSupplier<Catalog> reading, Predicate<Input> fits) throws IOException {
        this.workspace = workspace;
        cuts = workspace.cuts();
        catalog = reading.get();
        this.fits = fits;
        sourceRecords = catalog.sourceRecords();
        history = SourceHistory.of(catalog);
    }

    /** Does ahead the work for the only source, if that is one that grows. */
    public Holdings prepare() {
        List<StoredSource> sources = history.sources();
        if (sources.size() == 1 && sources.get(0).kind().grows()) {
            prepared.put(sources.get(0).scope(), parts(sources.get(0)));
        }
        return this;
    }

    public Storage storage() {
        return workspace.storage();
    }

    /** As far as it can, it goes on from this reading, so that a run does not hold the catalog twice. */
    public Catalog catalogForWriting(Lease lease) throws IOException {
        return cuts.equals(workspace.cuts())
                ? workspace.catalogForWriting(lease, catalog)
                : workspace.catalogForWriting(lease);
    }

    public Catalog catalog() {
        return catalog;
    }

    public SourceHistory history() {
        return history;
    }

    /** Whether another reading of the catalog has no more than this one had. */
    public boolean isAllOf(Catalog other) {
        return sourceRecords.equals(other.sourceRecords());
    }

    /** Each caller gets its own. */
    public KnownParts parts(StoredSource source) {
        KnownParts ready = prepared.remove(source.scope());
        return ready != null ? ready : new KnownParts(storage(), catalog, history, source, fits);
    }
}
