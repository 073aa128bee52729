package io.tarmill.ingest.history;

import io.tarmill.ingest.file.SourceFile;
import io.tarmill.ingest.member.ReadPosition;
import io.tarmill.ingest.naming.MemberName;
import io.tarmill.ingest.source.Part;
import io.tarmill.ingest.source.Source;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/**
 * What a workspace holds of each part of one source, as of the start of a run. A part is known by the hash of its key,
 * so that millions fit in memory.
 */
public final class KnownParts {
    /** The stamp of a file that cannot be told to be untouched. */
    public static final long NO_STAMP = -1;

    private final Catalog catalog;
    private final String scope;
    private final Map<String, ReadPosition> marks;
    private final boolean readByFirstRelease;
    private final LongTable stamps = new LongTable();
    private final LongTable contents = new LongTable();
    /** For each part, the last of its inputs that count. */
    private final LongTable lastInput = new LongTable();
    /** For each input, the one before it in its part, or 0. */
    private final int[] inputBefore;

    public KnownParts(Catalog catalog, SourceHistory history, String scope, Source.Kind kind) {
        this.catalog = catalog;
        this.scope = scope;
        marks = history.marks(scope);
        // 0.1.0 kept one mark for a whole folder, and nothing about its files.
        readByFirstRelease = kind.grows() && marks.remove("") != null;
        history.of(scope)
                .forEach(checkpoint -> checkpoint.forEachFile(file -> {
                    stamps.put(file.key(), file.stamp());
                    contents.put(file.key(), file.content());
                }));
        Map<String, String> archives = new HashMap<>();
        marks.keySet().forEach(key -> archives.put(MemberName.unescaped(key), key));
        inputBefore = new int[catalog.size() + 1];
        catalog.inputs().filter(input -> MemberName.isIn(scope, input.member())).forEach(input -> {
            String key = kind.grows() ? keyOfPart(input.member(), archives) : scope;
            inputBefore[input.number()] = (int) lastInput.put(Hashes.of(key), input.number());
        });
    }

    /**
     * The source's parts, each with the key that it has in the workspace. One that is stored under its former key keeps
     * that, or it would be read as a new one and count twice. Where several had the same, it goes to the first.
     */
    public Iterable<Part> keyed(Source source) {
        Iterable<Part> parts = mapped(source.parts(), part -> part.in(scope));
        Map<String, String> presentByFormer = new HashMap<>();
        boolean mayHaveQueries = source.kind() == Source.Kind.LIST || source.kind() == Source.Kind.PATTERN;
        if (mayHaveQueries && catalog.size() > 0) {
            for (Part part : parts) {
                if (!has(part.key()) && has(part.formerKey())) {
                    presentByFormer.putIfAbsent(part.formerKey(), part.key());
                }
            }
        }
        if (presentByFormer.isEmpty()) {
            return parts;
        }
        parts.forEach(part -> presentByFormer.remove(part.key()));
        return mapped(
                parts, part -> part.key().equals(presentByFormer.get(part.formerKey())) ? part.underFormerKey() : part);
    }

    private static Iterable<Part> mapped(Iterable<Part> parts, UnaryOperator<Part> change) {
        return () ->
                StreamSupport.stream(parts.spliterator(), false).map(change).iterator();
    }

    /** Equal only for the same, untouched file. It is never 0. */
    public static long stampOf(SourceFile file) {
        SourceFile.Version version = file.version();
        return version.tag().isEmpty()
                ? NO_STAMP
                : Hashes.of(file.address() + "\0" + version.size() + " " + version.tag()) | 1;
    }

    /** Of the parts that are archives, by their keys. */
    public Map<String, ReadPosition> marks() {
        return marks;
    }

    public boolean readByFirstRelease() {
        return readByFirstRelease;
    }

    public boolean has(String key) {
        long hash = Hashes.of(key);
        return marks.containsKey(key) || stamps.get(hash) != 0 || lastInput.get(hash) != 0;
    }

    /** How many parts have inputs that count. */
    public long count() {
        return lastInput.keys().count();
    }

    /** The hashes of the keys of the parts that are not {@code present}, in no order. */
    public long[] absent(LongPredicate present) {
        return Stream.of(stamps.keys(), marks.keySet().stream().mapToLong(Hashes::of), lastInput.keys())
                .flatMapToLong(keys -> keys.filter(present.negate()))
                .distinct()
                .toArray();
    }

    /** For a part that is no archive: its stamp when it was read, or 0. */
    public long stamp(long key) {
        return stamps.get(key);
    }

    /** For a part that is no archive: what stands for its bytes, or 0. */
    public long content(long key) {
        return contents.get(key);
    }

    /** Those that count, the last first. */
    public Stream<Input> inputs(long key) {
        return IntStream.iterate((int) lastInput.get(key), number -> number != 0, number -> inputBefore[number])
                .mapToObj(catalog::get);
    }

    /** The one input of a part that is no archive. */
    public Optional<Input> input(String key) {
        return inputs(Hashes.of(key)).findFirst().filter(input -> input.member().equals(key));
    }

    private static String keyOfPart(String member, Map<String, String> archives) {
        if (!archives.isEmpty()) {
            for (String path = MemberName.unescaped(member); !path.isEmpty(); path = SlashPaths.parent(path)) {
                String key = archives.get(path);
                if (key != null) {
                    return key;
                }
            }
        }
        return member;
    }
}
