package io.tarmill.ingest.write;

import io.tarmill.ingest.history.SourceHistory;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.Upstream;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.workspace.Workspace;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * What one run of an ingest works with.
 *
 * @param stored what the source is in this workspace
 * @param history as of the start of the run
 */
public record IngestContext(
        SourceReading reading,
        StoredSource stored,
        SourceHistory history,
        Workspace workspace,
        Catalog catalog,
        Lease lease,
        PackNames packNames,
        Consumer<String> notes) {
    public ReadingOptions options() {
        return reading.options();
    }

    public CodecPool codecs() {
        return reading.codecs();
    }

    public MemberLoader loader() {
        return new MemberLoader(options(), codecs(), workspace.storage(), packNames::next);
    }

    /** The {@link IngestState#upstreams}, with this source's as it stands now. */
    public Map<String, Upstream> upstreams() {
        Map<String, Upstream> all = new TreeMap<>(catalog.state().upstreams());
        all.put(stored.scope(), reading.source().upstream());
        all.values().removeIf(Upstream.DONE::equals);
        return all;
    }

    /** The scopes of the workspace's other sources that are not read to their end. */
    public List<String> othersUnfinished() {
        return history.unfinished().stream()
                .filter(scope -> !scope.equals(stored.scope()))
                .toList();
    }
}
