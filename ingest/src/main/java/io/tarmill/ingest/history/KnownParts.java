package io.tarmill.ingest.history;

import io.tarmill.ingest.compare.StoredFiles;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.file.SourceFile;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.pack.PackReader;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a workspace holds of each part of one source, as of the start of a run. A part is known by the hash of its key
 * and by an index, so that millions fit in memory.
 */
public final class KnownParts {
    private final Storage storage;
    private final Catalog catalog;
    private final String scope;
    private final boolean grows;
    private final Map<String, ReadPosition> marks;
    private final Map<String, String> archivesByPath = new HashMap<>();
    private final Map<Integer, String> archiveKeys = new HashMap<>();
    private final boolean readByFirstRelease;
    private final LongTable indexes = new LongTable();
    private final StoredFiles files;
    private final BitSet inPlace;
    private final BitSet unfetched;

    /** The parts with several inputs of which format 2 did not record what they were called. */
    private final BitSet unnamed = new BitSet();

    /** The hashes of the names and folders that the inputs of the other sources have. */
    private final LongTable heldByOthers = new LongTable();

    // The inputs of a part are chained, from its last to its first. Indexes follow the order of the parts' inputs.
    private final int[] lastInput;
    private final int[] inputBefore;
    private final int[] partOfInput;

    /**
     * @param fits whether an input is what today's options would make of its bytes
     */
    KnownParts(Storage storage, Catalog catalog, SourceHistory history, StoredSource source, Predicate<Input> fits) {
        this.storage = storage;
        this.catalog = catalog;
        scope = source.scope();
        inPlace = catalog.inPlace();
        unfetched = catalog.unfetched();
        grows = source.kind().grows();
        marks = history.marks(scope);
        // 0.1.0 kept one mark for a whole folder, and nothing about its files.
        readByFirstRelease = grows && marks.remove("") != null;
        marks.keySet().forEach(key -> archivesByPath.put(MemberName.unescaped(key), key));

        inputBefore = new int[catalog.size() + 1];
        partOfInput = new int[catalog.size() + 1];
        Arrays.fill(partOfInput, -1);
        int[] order = catalog.order();
        LongStream.Builder keys = LongStream.builder();
        BitSet outdated = new BitSet();
        long[] names = indexInputs(order, keys, fits, outdated);

        Recorded recorded = new Recorded(names.length);
        history.of(scope).forEach(recorded::take);
        int parts = names.length;
        LongStream archives = marks.keySet().stream().mapToLong(Hashes::of);
        for (long key : LongStream.concat(recorded.otherStamps.keys(), archives).toArray()) {
            if (indexOf(key) < 0) {
                indexes.put(key, ++parts);
                keys.add(key);
            }
        }
        files = new StoredFiles(
                keys.build().toArray(),
                Arrays.copyOf(names, parts),
                Arrays.copyOf(recorded.stamps, parts),
                Arrays.copyOf(recorded.contents, parts),
                new BitSet(),
                new BitSet(),
                outdated);
        files.valued().set(0, names.length);
        for (int part = names.length; part < parts; part++) {
            files.stamps()[part] = recorded.otherStamps.get(files.keys()[part]);
            files.contents()[part] = recorded.otherContents.get(files.keys()[part]);
        }

        lastInput = new int[parts];
        for (int number : order) {
            if (partOfInput[number] >= 0) {
                inputBefore[number] = lastInput[partOfInput[number]];
                lastInput[partOfInput[number]] = number;
            }
        }
        marks.keySet().forEach(key -> archiveKeys.put(indexOf(Hashes.of(key)), key));
        for (int part = 0; part < parts; part++) {
            describe(part, recorded.names, !source.settings().cutting().isEmpty());
        }
    }

    /**
     * The last word of the source records on each file: by its index if it has inputs, as most have, and else by key.
     */
    private final class Recorded {
        final long[] stamps;
        final long[] contents;
        final LongTable otherStamps = new LongTable();
        final LongTable otherContents = new LongTable();
        final LongTable names = new LongTable();

        Recorded(int withInputs) {
            stamps = new long[withInputs];
            contents = new long[withInputs];
        }

        void take(SourceRecord sourceRecord) {
            for (LongBuffer files = SourceRecord.decode(sourceRecord.files()); files.hasRemaining(); ) {
                long key = files.get();
                int part = indexOf(key);
                if (part >= 0) {
                    stamps[part] = files.get();
                    contents[part] = files.get();
                } else {
                    otherStamps.put(key, files.get());
                    otherContents.put(key, files.get());
                }
            }
            for (LongBuffer named = SourceRecord.decode(sourceRecord.names()); named.hasRemaining(); ) {
                names.put(named.get(), named.get());
            }
        }
    }

    /** Gives an index to each part that has inputs, and returns for each the hash of the first one's name. */
    private long[] indexInputs(int[] order, LongStream.Builder keys, Predicate<Input> fits, BitSet outdated) {
        LongStream.Builder names = LongStream.builder();
        int parts = 0;
        for (int number : order) {
            Input input = catalog.get(number);
            if (!MemberName.isIn(scope, input.member())) {
                hold(input.name(), heldByOthers);
                continue;
            }
            long key = keyOf(input);
            int part = indexOf(key);
            if (part < 0) {
                part = parts++;
                indexes.put(key, parts);
                keys.add(key);
                boolean calledByKey =
                        grows && archivesByPath.isEmpty() && input.name().equals(input.member());
                names.add(calledByKey ? key : Hashes.of(input.name()));
            }
            partOfInput[number] = part;
            if (!fits.test(input)) {
                outdated.set(part);
            }
        }
        return names.build().toArray();
    }

    private void describe(int part, LongTable names, boolean cut) {
        ReadPosition mark = mark(part);
        long content = files.contents()[part];
        if (mark != null) {
            files.archives().set(part);
            files.stamps()[part] = 0;
            files.contents()[part] = mark.done() ? mark.reach().content() : 0;
        } else if (files.stamps()[part] == SourceFile.NO_STAMP && content == 0) {
            files.valued().clear(part);
        }
        if (mark != null || (cut && (content != 0 || lastInput[part] != 0))) {
            files.names()[part] = names.get(files.keys()[part]);
            unnamed.set(part, files.names()[part] == 0);
        }
    }

    /** Enters a name, and each folder above it. */
    public static void hold(String name, LongTable held) {
        String path = name;
        while (!path.isEmpty() && held.put(Hashes.of(path), 1) == 0) {
            path = SlashPaths.parent(path);
        }
    }

    /** Reads the inputs' bytes, from one thread. */
    public PackReader packs() {
        return new PackReader(storage);
    }

    public StoredFiles files() {
        return files;
    }

    public BitSet unnamed() {
        return unnamed;
    }

    public boolean isHeldByOthers(long name) {
        return heldByOthers.get(name) != 0;
    }

    /** Whether other sources have inputs. */
    public boolean hasNeighbours() {
        return heldByOthers.keys().findAny().isPresent();
    }

    /** Whether some of a part's inputs lie in it. */
    public boolean liesInPlace(int part) {
        return numbers(part).anyMatch(inPlace::get);
    }

    /** Whether a sample has left a part out. */
    public boolean isUnfetched(int part) {
        return part >= 0 && unfetched.get(lastInput[part]);
    }

    public boolean readByFirstRelease() {
        return readByFirstRelease;
    }

    /** That of the part with this hash of a key, or -1. */
    public int indexOf(long key) {
        return (int) indexes.get(key) - 1;
    }

    /** The hash of the key of an input's part. For one that was stored since, {@link #useArchives} comes first. */
    public long keyOf(Input input) {
        if (!grows) {
            return Hashes.of(scope);
        } else if (!archivesByPath.isEmpty()) {
            for (String path = MemberName.unescaped(input.member()); !path.isEmpty(); path = SlashPaths.parent(path)) {
                String key = archivesByPath.get(path);
                if (key != null) {
                    return Hashes.of(key);
                }
            }
        }
        return Hashes.of(input.member());
    }

    /** Takes the keys of all parts that are archives now. */
    public void useArchives(Set<String> archives) {
        archivesByPath.clear();
        archives.forEach(key -> archivesByPath.put(MemberName.unescaped(key), key));
    }

    /** The part that an input belonged to at the start, or -1. */
    public int partOf(int input) {
        return input < partOfInput.length ? partOfInput[input] : -1;
    }

    /** Of the parts that are archives, by their keys. */
    public Map<String, ReadPosition> marks() {
        return marks;
    }

    /** Null unless it is an archive. */
    public @Nullable ReadPosition mark(int part) {
        return archiveKeys.isEmpty() || !archiveKeys.containsKey(part) ? null : marks.get(archiveKeys.get(part));
    }

    /** The numbers of a part's inputs, the last first. There are none if the index is -1. */
    public IntStream numbers(int part) {
        return IntStream.iterate(part < 0 ? 0 : lastInput[part], number -> number != 0, number -> inputBefore[number]);
    }

    public Stream<Input> inputs(int part) {
        return numbers(part).mapToObj(catalog::get);
    }

    public BitSet numbers(BitSet parts) {
        BitSet numbers = new BitSet();
        parts.stream().flatMap(this::numbers).forEach(numbers::set);
        return numbers;
    }
}
