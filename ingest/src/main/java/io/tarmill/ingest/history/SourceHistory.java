package io.tarmill.ingest.history;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.source.archive.ReadPosition;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The source records of a catalog, oldest first.
 *
 * @param unfinished the scopes of the sources that are not read to their end
 */
public record SourceHistory(List<SourceRecord> sourceRecords, List<String> unfinished) {
    public static SourceHistory of(Catalog catalog) throws IOException {
        List<SourceRecord> all = new ArrayList<>();
        for (String json : catalog.sourceRecords()) {
            all.add(Json.parse(json, SourceRecord.class));
        }
        List<String> unfinished =
                all.isEmpty() ? List.of() : all.get(all.size() - 1).unfinished();
        return new SourceHistory(
                all, requireNonNullElse(unfinished, catalog.state().complete() ? List.<String>of() : List.of("")));
    }

    public boolean isFinished(String scope) {
        return !unfinished.contains(scope) && of(scope).findAny().isPresent();
    }

    /** In the order in which they came. */
    public List<StoredSource> sources() {
        Map<String, StoredSource> sources = new LinkedHashMap<>();
        sourceRecords.forEach(each -> sources.put(
                each.scope(), new StoredSource(each.scope(), each.settings(), each.source(), each.whenGone())));
        return List.copyOf(sources.values());
    }

    /** The latest mark of each archive of a source, by its key. */
    public Map<String, ReadPosition> marks(String scope) {
        return marksBefore(scope, Integer.MAX_VALUE);
    }

    /** As they were before an input was stored. */
    public Map<String, ReadPosition> marksBefore(String scope, int input) {
        Map<String, ReadPosition> marks = new HashMap<>();
        of(scope)
                .filter(each -> each.inputs() < input)
                .forEach(each ->
                        each.marks().forEach(mark -> marks.put(mark.copy().archive(), mark)));
        marks.values().removeIf(ReadPosition::atStart);
        return marks;
    }

    Stream<SourceRecord> of(String scope) {
        return sourceRecords.stream().filter(each -> each.scope().equals(scope));
    }
}
