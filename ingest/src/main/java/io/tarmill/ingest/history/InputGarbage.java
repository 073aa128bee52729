package io.tarmill.ingest.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackIndex;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.pack.PackWriter;
import io.tarmill.store.workspace.Garbage;
import io.tarmill.store.workspace.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The bytes of inputs that count no more. A pack that also holds others is written again without them. */
public final class InputGarbage {
    private final Storage storage;
    private final Catalog catalog;
    private final Lease lease;

    /** The catalog is written only when some garbage is freed. */
    public InputGarbage(Storage storage, Catalog catalog, Lease lease) {
        this.storage = storage;
        this.catalog = catalog;
        this.lease = lease;
    }

    public List<Garbage> find() throws IOException {
        Map<String, IntStream.Builder> numbers = new HashMap<>();
        for (int number = 1; number <= catalog.size(); number++) {
            Extent extent = catalog.get(number).extent();
            if (extent != null) {
                numbers.computeIfAbsent(extent.pack(), pack -> IntStream.builder())
                        .add(number);
            }
        }
        List<Garbage> found = new ArrayList<>();
        for (Storage.Item file : storage.walk(Workspace.INPUTS)) {
            int[] inputs = numbers.getOrDefault(file.path(), IntStream.builder())
                    .build()
                    .toArray();
            Map<Extent, String> kept = needed(inputs);
            if (!kept.isEmpty()) {
                List<Extent> dead = IntStream.of(inputs)
                        .mapToObj(this::extent)
                        .filter(extent -> !kept.containsKey(extent))
                        .distinct()
                        .toList();
                if (!dead.isEmpty()) {
                    double share = size(dead) / (size(dead) + size(kept.keySet()));
                    found.add(new Garbage((long) (share * file.size()), () -> repack(file, inputs)));
                }
            } else if (file.path().contains(Storage.UNFINISHED)
                    || PackNames.epochOf(file.path()).isPresent()) {
                found.add(Garbage.whole(storage, file));
            }
        }
        return found;
    }

    /** Each with the name of its first input. Hard links share one. */
    private Map<Extent, String> needed(int[] inputs) {
        Map<Extent, String> kept = new LinkedHashMap<>();
        IntStream.of(inputs)
                .filter(catalog::counts)
                .forEach(number ->
                        kept.putIfAbsent(extent(number), catalog.get(number).name()));
        return kept;
    }

    private long repack(Storage.Item old, int[] inputs) throws IOException {
        String pack = PackNames.successor(old.path());
        String sourceRecord = Json.line(unchangedCheckpoint());
        Map<Extent, Integer> entries = new HashMap<>();
        PackReader reader = new PackReader(storage);
        long size;
        try (PackWriter writer = new PackWriter(storage, pack)) {
            for (Map.Entry<Extent, String> kept : needed(inputs).entrySet()) {
                try (InputStream bytes = reader.open(kept.getKey())) {
                    entries.put(
                            kept.getKey(),
                            writer.add(kept.getValue(), kept.getKey().size(), bytes));
                }
            }
            size = writer.commit(sourceRecord.getBytes(UTF_8));
        }
        List<PackIndex.Entry> index = PackIndex.read(storage, pack, size).entries();
        List<Input> moved = new ArrayList<>();
        for (int number : inputs) {
            Integer entry = entries.get(extent(number));
            if (entry != null) {
                moved.add(catalog.get(number).at(index.get(entry).extent()));
            }
        }
        catalog.append(new Catalog.Batch(List.of(pack), moved, catalog.state(), sourceRecord), lease);
        storage.delete(old.path());
        return old.size() - size;
    }

    private SourceRecord unchangedCheckpoint() throws IOException {
        List<String> all = catalog.sourceRecords();
        return Json.parse(all.get(all.size() - 1), SourceRecord.class).repeated();
    }

    private Extent extent(int number) {
        return requireNonNull(catalog.get(number).extent());
    }

    private static double size(Collection<Extent> extents) {
        return extents.stream().mapToDouble(extent -> extent.size() + 1.0).sum();
    }
}
