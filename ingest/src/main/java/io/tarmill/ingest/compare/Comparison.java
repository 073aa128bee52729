package io.tarmill.ingest.compare;

import io.tarmill.store.fs.LongTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Finds each stored file in the source: first by its key, then by its name, and last by its bytes. What is not found
 * has gone, and what no stored file was found as is new.
 */
public final class Comparison {
    /** The files that may turn out to be stored ones under another name. */
    private static final Set<Changes.Kind> UNEXPLAINED =
            Set.of(Changes.Kind.NEW, Changes.Kind.CHANGED, Changes.Kind.ALIKE);

    private final PresentFiles present;
    private final StoredFiles stored;
    private final Probe probe;
    private final Changes changes;

    /** The stored files that would be missed, and have not been found yet. */
    private final BitSet sought;

    private Comparison(PresentFiles present, StoredFiles stored, Probe probe) {
        this.present = present;
        this.stored = stored;
        this.probe = probe;
        changes = new Changes(present.size());
        sought = (BitSet) stored.valued().clone();
    }

    public static Changes of(PresentFiles present, StoredFiles stored, Probe probe) throws IOException {
        Comparison comparison = new Comparison(present, stored, probe);
        if (stored.size() > 0) {
            comparison.byKey();
            comparison.byName();
            comparison.byContent(false);
            comparison.byContent(true);
            comparison.changes.setGone(comparison.sought);
        }
        return comparison.changes;
    }

    private void byKey() throws IOException {
        LongTable byKey = index(IntStream.range(0, stored.size()), stored.keys());
        IntUnaryOperator match = file -> (int) byKey.get(present.keys()[file]) - 1;
        IntStream.Builder inDoubt = IntStream.builder();
        for (int file = 0; file < present.size(); file++) {
            int was = match.applyAsInt(file);
            if (was >= 0 && present.stamps()[file] != 0 && present.stamps()[file] == stored.stamps()[was]) {
                take(file, was, Probe.Answer.UNTOUCHED);
            } else if (was >= 0) {
                inDoubt.add(file);
            }
        }
        ask(inDoubt.build().toArray(), match);
    }

    /** As for a file that is compressed in place, or a line of a list that is spelt anew. */
    private void byName() throws IOException {
        if (!sought.isEmpty()) {
            LongTable byName = index(sought(false), stored.names());
            IntUnaryOperator match = file -> (int) byName.get(present.fileNames()[file]) - 1;
            int[] namesakes = IntStream.range(0, present.size())
                    .filter(file -> changes.kind(file) == Changes.Kind.NEW && present.fileNames()[file] != 0)
                    .filter(file -> match.applyAsInt(file) >= 0)
                    .toArray();
            ask(namesakes, match);
        }
    }

    /** A file may also have been renamed over another. Several with the same bytes are paired in their order. */
    private void byContent(boolean archives) throws IOException {
        int[] wanted =
                sought(archives).filter(was -> stored.contents()[was] != 0).toArray();
        if (wanted.length == 0) {
            return;
        }
        LongTable first = new LongTable();
        int[] next = new int[stored.size()];
        for (int at = wanted.length - 1; at >= 0; at--) {
            next[wanted[at]] = (int) first.put(stored.contents()[wanted[at]], wanted[at] + 1L);
        }
        int[] files = IntStream.range(0, present.size())
                .filter(file -> UNEXPLAINED.contains(changes.kind(file)))
                .filter(file -> present.name(file, archives) != 0)
                .toArray();
        long[] contents = probe.contents(files, archives, wanted);
        int[] were = new int[files.length];
        for (int at = 0; at < files.length; at++) {
            were[at] = contents[at] == 0 ? -1 : (int) first.get(contents[at]) - 1;
            if (were[at] >= 0) {
                first.put(contents[at], next[were[at]]);
            }
        }
        int[] paired =
                IntStream.range(0, files.length).filter(at -> were[at] >= 0).toArray();
        boolean[] same = probe.confirm(
                Arrays.stream(paired).map(at -> files[at]).toArray(),
                Arrays.stream(paired).map(at -> were[at]).toArray());
        for (int pair = 0; pair < paired.length; pair++) {
            if (same[pair]) {
                take(files[paired[pair]], were[paired[pair]], Probe.Answer.SAME_BYTES);
            }
        }
    }

    private void ask(int[] files, IntUnaryOperator match) throws IOException {
        int[] were = Arrays.stream(files).map(match).toArray();
        Probe.Answer[] answers = probe.compare(files, were);
        for (int at = 0; at < files.length; at++) {
            take(files[at], were[at], answers[at]);
        }
    }

    private void take(int file, int was, Probe.Answer answer) {
        Changes.Kind kind =
                switch (answer) {
                    case UNTOUCHED, SAME_BYTES -> withSameBytes(file, was, answer == Probe.Answer.UNTOUCHED);
                    case ALIKE -> Changes.Kind.ALIKE;
                    case OTHER_BYTES -> Changes.Kind.CHANGED;
                    case UNRELATED -> Changes.Kind.NEW;
                    case MISSING -> Changes.Kind.MISSING;
                    case UNREADABLE -> Changes.Kind.UNREADABLE;
                };
        changes.set(file, kind, kind == Changes.Kind.NEW ? -1 : was);
        if (kind != Changes.Kind.NEW && kind != Changes.Kind.MISSING) {
            sought.clear(was);
        }
    }

    private Changes.Kind withSameBytes(int file, int was, boolean untouched) {
        long name = present.name(file, stored.archives().get(was));
        if ((name == 0) != (stored.names()[was] == 0)) {
            return Changes.Kind.CHANGED;
        } else if (stored.outdated().get(was)) {
            return Changes.Kind.ALIKE;
        } else if (name != stored.names()[was]) {
            return Changes.Kind.RENAMED;
        } else if (present.keys()[file] != stored.keys()[was]) {
            return Changes.Kind.MOVED;
        }
        return untouched ? Changes.Kind.SAME : Changes.Kind.TOUCHED;
    }

    private IntStream sought(boolean archives) {
        return sought.stream().filter(was -> stored.archives().get(was) == archives);
    }

    /** By its value in a column, the index of each of these files, plus one. */
    private static LongTable index(IntStream files, long[] column) {
        LongTable index = new LongTable();
        files.forEach(file -> index.put(column[file], file + 1L));
        return index;
    }
}
