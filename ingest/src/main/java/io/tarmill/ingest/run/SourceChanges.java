package io.tarmill.ingest.run;

import io.tarmill.ingest.compare.Changes;
import io.tarmill.ingest.compare.Comparison;
import io.tarmill.ingest.compare.PresentFiles;
import io.tarmill.ingest.compare.StoredFiles;
import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.ingest.history.WhenGone;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.Upstream;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import java.io.IOException;
import java.util.BitSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How a source that is there now differs from one that a workspace holds. Finding that out changes nothing. */
final class SourceChanges {
    final KnownParts known;
    final NamedParts parts;
    final FileProbe probe;
    final Changes changes;
    private final SourceReading reading;
    private final boolean keepsGone;

    private SourceChanges(
            SourceReading reading, KnownParts known, NamedParts parts, boolean keepsGone, boolean thorough)
            throws IOException {
        this.reading = reading;
        this.known = known;
        this.parts = parts;
        this.keepsGone = keepsGone;
        nameWhatIsUnnamed();
        probe = new FileProbe(reading, parts, known, thorough);
        changes = Comparison.of(parts.files(), known.files(), probe);
    }

    /** Inputs that are kept although their file has gone keep their names too. */
    static SourceChanges of(SourceReading reading, KnownParts known, StoredSource source) throws IOException {
        // What a job lacks while it is at work may well come back.
        boolean keepsGone =
                source.whenGone() == WhenGone.KEEP || reading.source().upstream() == Upstream.UNFINISHED;
        NamedParts parts = new NamedParts(reading, source.scope(), known::isHeldByOthers)
                .sampled(!keepsGone && known.marks().isEmpty() && !known.hasNeighbours());
        SourceChanges found = new SourceChanges(reading, known, parts, keepsGone, true);
        BitSet gone = found.changes.gone();
        gone.andNot(found.changes.stored(Changes.Kind.MISSING::equals));
        if (keepsGone && !gone.isEmpty()) {
            LongTable held = new LongTable();
            gone.stream().forEach(part -> {
                held.put(known.files().names()[part], 1);
                known.inputs(part).forEach(input -> KnownParts.hold(input.name(), held));
            });
            NamedParts others =
                    new NamedParts(reading, source.scope(), name -> known.isHeldByOthers(name) || held.get(name) != 0);
            return others.hasSameNamesAs(parts) ? found : new SourceChanges(reading, known, others, true, true);
        }
        return found;
    }

    /**
     * Whether this source would bring the files of another a second time: of the smaller of the two, most are in both,
     * with the same bytes. Files that are no archives must have the same base name too.
     */
    static boolean repeats(SourceReading reading, KnownParts other, String scope) throws IOException {
        SourceChanges found =
                new SourceChanges(reading, other, new NamedParts(reading, scope, name -> false), false, false);
        PresentFiles present = found.parts.files();
        long wanted = IntStream.range(0, present.size())
                .filter(file -> present.fileNames()[file] != 0
                        || found.changes.kind(file).hasStoredBytes())
                .count();
        long shared = IntStream.range(0, present.size()).filter(found::isCopy).count();
        return 2 * shared > Math.min(wanted, other.files().valued().cardinality());
    }

    /** The inputs that are sure to count no more. Some pieces of a changed file may go too. */
    public BitSet leavingInputs() {
        return known.numbers(leaving());
    }

    /** Those among them whose bytes will count under another name. */
    public BitSet renamedInputs() {
        return known.numbers(changes.stored(Changes.Kind.RENAMED::equals));
    }

    /** The inputs whose files have gone. */
    public BitSet goneInputs() {
        return known.numbers(changes.gone());
    }

    /** Whether the inputs may be others afterwards. */
    boolean anyChange() {
        return !leaving().isEmpty() || IntStream.range(0, changes.size()).anyMatch(this::needsReading);
    }

    /** How many stored files with inputs are of such a kind now. */
    int count(Predicate<Changes.Kind> kind) {
        BitSet found = changes.stored(kind);
        found.and(known.files().valued());
        return found.cardinality();
    }

    /** The stored files that are withdrawn before anything is read, so that their names are free. */
    BitSet leaving() {
        BitSet leaving = new BitSet();
        leaving.set(0, known.files().size());
        for (int file = 0; file < changes.size(); file++) {
            if (changes.kind(file).keepsInputs() || isReadOver(file)) {
                leaving.clear(changes.storedAs(file));
            }
        }
        if (keepsGone) {
            leaving.andNot(changes.gone());
        }
        return leaving;
    }

    /** The marks of the archives whose inputs stay as they are. */
    Stream<ReadPosition> keptMarks() {
        return IntStream.range(0, changes.size())
                .filter(file -> changes.kind(file).keepsInputs()
                        && known.files().archives().get(changes.storedAs(file)))
                .filter(file -> !needsReading(file))
                .mapToObj(file -> probe.mark(file).orElse(known.mark(changes.storedAs(file))));
    }

    public boolean keepsGone() {
        return keepsGone;
    }

    boolean needsReading(int file) {
        int stored = changes.storedAs(file);
        return switch (changes.kind(file)) {
            case NEW, CHANGED, ALIKE, MOVED, RENAMED -> true;
            case UNREADABLE -> false;
            case MISSING -> !keepsGone || !changes.isGone(stored);
            case SAME, TOUCHED -> {
                ReadPosition mark = known.mark(stored);
                // Format 2 did not keep the pieces of a file in its order.
                yield mark == null
                        ? known.unnamed().get(stored)
                        : !mark.done()
                                || (changes.kind(file) == Changes.Kind.TOUCHED
                                        && probe.mark(file).isEmpty());
            }
        };
    }

    /** Whether a changed file is read over what is stored of it: pieces that are as before, or nothing. */
    private boolean isReadOver(int file) {
        int stored = changes.storedAs(file);
        StoredFiles files = known.files();
        if (changes.kind(file) != Changes.Kind.CHANGED
                || files.keys()[stored] != parts.files().keys()[file]
                || files.archives().get(stored)
                || known.liesInPlace(stored)) {
            return false;
        }
        return known.numbers(stored).findAny().isEmpty()
                || (reading.options().cutting() != null
                        && !files.outdated().get(stored)
                        && files.names()[stored] == parts.files().fileNames()[file]);
    }

    private boolean isCopy(int file) {
        int stored = changes.storedAs(file);
        return (changes.kind(file).hasStoredBytes() || changes.kind(file) == Changes.Kind.ALIKE)
                && known.inputs(stored)
                        .findFirst()
                        .filter(input -> known.mark(stored) != null
                                || !reading.source().kind().grows()
                                || input.row()
                                || SlashPaths.base(input.member())
                                        .equals(SlashPaths.base(parts.get(file).key())))
                        .isPresent();
    }

    /** Such a part has the name that it would get now, unless its inputs show otherwise. */
    private void nameWhatIsUnnamed() {
        PresentFiles present = parts.files();
        known.unnamed().stream().forEach(stored -> known.files().names()[stored] = 1);
        for (int file = 0; file < present.size() && !known.unnamed().isEmpty(); file++) {
            int stored = known.indexOf(present.keys()[file]);
            if (stored >= 0 && known.unnamed().get(stored)) {
                String folder = parts.get(file).folder();
                if (known.mark(stored) == null) {
                    known.files().names()[stored] = present.fileNames()[file];
                } else if (folder.isEmpty() || known.inputs(stored).allMatch(input -> isBelow(folder, input))) {
                    known.files().names()[stored] = present.archiveNames()[file];
                }
            }
        }
    }

    private static boolean isBelow(String folder, Input input) {
        return input.name().startsWith(folder + "/");
    }
}
