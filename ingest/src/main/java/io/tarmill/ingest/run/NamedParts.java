package io.tarmill.ingest.run;

import io.tarmill.ingest.compare.PresentFiles;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.cut.PieceNames;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.PartNames;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * The parts of a source, each with a name that no other has. The names follow from the listing alone, and keep clear of
 * those that are reserved.
 */
final class NamedParts {
    private final SourceReading reading;
    private final String scope;
    private final LongPredicate reserved;
    private final List<Part> parts;
    private final PresentFiles files;
    private final long[] sizes;
    private BitSet unsampled = new BitSet();

    // By the index of a part, where they are not the usual ones.
    private final Map<Integer, Integer> variants = new HashMap<>();
    private final LongTable foldersKept = new LongTable();

    /** {@code reserved} is true of the hashes of the names and folders that other inputs hold. */
    public NamedParts(SourceReading reading, String scope, LongPredicate reserved) {
        this.reading = reading;
        this.scope = scope;
        this.reserved = reserved;
        parts = reading.source().parts();
        files = PresentFiles.ofSize(parts.size());
        sizes = new long[parts.size()];
        nameFiles();
        if (reading.source().kind().opensArchives() && !reading.has(SourceOptions.Switch.AS_FILES)) {
            nameArchives();
        }
    }

    public PresentFiles files() {
        return files;
    }

    /** With the keys that they have in the workspace. */
    public List<Part> all() {
        return PartNames.view(parts.size(), this::get);
    }

    public Part get(int index) {
        Part part = parts.get(index).in(scope);
        String folder =
                reading.source().kind().opensArchives() ? folderOf(part, (int) foldersKept.get(index + 1L)) : "";
        return part.called(variants.getOrDefault(index, 1), folder);
    }

    /** The length of a part, or -1 if the listing does not give it. */
    public long size(int index) {
        return sizes[index];
    }

    /** Whether a sample leaves it out. */
    boolean isUnsampled(int index) {
        return unsampled.get(index);
    }

    boolean anyUnsampled() {
        return !unsampled.isEmpty();
    }

    /** See {@link UnsampledParts#of}. */
    NamedParts sampled(boolean alone) {
        unsampled = UnsampledParts.of(reading, this, scope, alone);
        return this;
    }

    public boolean hasSameNamesAs(NamedParts other) {
        return Arrays.equals(files.fileNames(), other.files.fileNames())
                && Arrays.equals(files.archiveNames(), other.files.archiveNames());
    }

    /** Of several that want one name, the first gets it. */
    private void nameFiles() {
        LongTable taken = new LongTable();
        LongTable split = new LongTable();
        if (reading.options().cutting() instanceof Cutting.Split) {
            parts.forEach(part ->
                    split.put(Hashes.of(reading.name(part.in(scope), scope).name()), 1));
        }
        boolean table = reading.source().kind() == Source.Kind.TABLE;
        // Only a name that is taken depends on the parts before.
        IntStream.range(0, parts.size()).parallel().forEach(this::describe);
        for (int index = 0; index < parts.size() && !table; index++) {
            long hash = files.fileNames()[index];
            if (hash != 0 && (reading.options().cutting() != null || reserved.test(hash) || taken.put(hash, 1) != 0)) {
                MemberName name = reading.name(parts.get(index).in(scope), scope);
                int nth = 1;
                while (!takes(name.variant(nth), taken, split)) {
                    variants.put(index, ++nth);
                }
                files.fileNames()[index] = Hashes.of(name.variant(nth));
                files.archiveNames()[index] = files.archiveNames()[index] == 0 ? 0 : files.fileNames()[index];
            }
        }
    }

    private void describe(int index) {
        Part part = parts.get(index).in(scope);
        MemberName name = reading.name(part, scope);
        long key = Hashes.of(part.key());
        // The rows of a lone table are not called after it.
        String called = reading.source().kind() == Source.Kind.TABLE ? scope : name.name();
        long hash = called.equals(part.key()) ? key : Hashes.of(called);
        files.keys()[index] = key;
        files.fileNames()[index] = reading.wants(part, name) ? hash : 0;
        files.archiveNames()[index] = !part.special() && reading.mayOpen(part) ? hash : 0;
        files.stamps()[index] = part.file().isListed() ? part.file().hashedStamp() : 0;
        sizes[index] = part.file().isListed() ? part.file().version().size() : -1;
    }

    /** The rows of a table take a folder, and the pieces of a file all names with a number in them. */
    private boolean takes(String name, LongTable taken, LongTable split) {
        Cutting cutting = reading.options().cutting();
        if (cutting instanceof Cutting.Split
                && PieceNames.whole(name)
                        .filter(whole -> split.get(Hashes.of(whole)) != 0)
                        .isPresent()) {
            return false;
        }
        long hash = Hashes.of(cutting instanceof Cutting.Rows ? PieceNames.folderOfRows(name) : name);
        return !reserved.test(hash) && taken.put(hash, 1) == 0;
    }

    /** Each keeps as many of its folders as tell it from all other parts, and from their folders. */
    private void nameArchives() {
        LongTable folders = new LongTable();
        for (Part part : parts) {
            String folder = SlashPaths.parent(RawNames.escape(part.name()));
            while (!folder.isEmpty() && folders.put(Hashes.of(folder), 1) == 0) {
                folder = SlashPaths.parent(folder);
            }
        }
        BitSet unclear = new BitSet();
        unclear.set(0, parts.size());
        for (int kept = 0; !unclear.isEmpty(); kept++) {
            LongTable uses = new LongTable();
            BitSet whole = new BitSet();
            for (int index : unclear.stream().toArray()) {
                Part part = parts.get(index);
                String folder = folderOf(part, kept);
                long hash = Hashes.of(folder);
                files.archiveNames()[index] = hash;
                uses.put(hash, uses.get(hash) + 1);
                whole.set(index, folder.equals(folderOf(part, kept + 1)));
                if (kept > 0) {
                    foldersKept.put(index + 1L, kept);
                }
            }
            for (int index : unclear.stream().toArray()) {
                long hash = files.archiveNames()[index];
                boolean clear = uses.get(hash) == 1 && folders.get(hash) == 0 && !reserved.test(hash);
                unclear.set(index, !clear && !whole.get(index));
            }
        }
    }

    /** Its base name behind so many of its folders, the outermost of which is the name of an added source. */
    private String folderOf(Part part, int kept) {
        String path = SlashPaths.join(SlashPaths.base(scope), RawNames.escape(part.name()));
        int start = path.length();
        for (int level = 0; level <= kept && start >= 0; level++) {
            start = path.lastIndexOf('/', start - 1);
        }
        return path.substring(start + 1);
    }
}
