package io.tarmill.ingest.compare;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;

/** What a {@link Comparison} has found. Files are known by their indexes. */
public final class Changes {
    /** What a present file is. */
    public enum Kind {
        NEW,
        SAME,

        /** It has another stamp, and the same bytes. */
        TOUCHED,

        /** It has another key, and the same name and bytes. */
        MOVED,

        /** It has another name, and the same bytes. */
        RENAMED,
        CHANGED,
        /** It has the stored bytes as far as can be told, and has to be taken in anew all the same. */
        ALIKE,

        /** It is stored, and the source names it, but it is not there. */
        MISSING,

        /** It is stored, and cannot be looked at now. */
        UNREADABLE;

        /** Whether the stored inputs are its inputs, as they are. */
        public boolean keepsInputs() {
            return this == SAME || this == TOUCHED || this == UNREADABLE;
        }

        /** Whether it is known to have the bytes of a stored file. */
        public boolean hasStoredBytes() {
            return this == SAME || this == TOUCHED || this == MOVED || this == RENAMED;
        }
    }

    private static final List<Kind> KINDS = List.of(Kind.values());

    private final byte[] kinds;
    private final int[] storedAs;
    private final BitSet gone = new BitSet();

    Changes(int size) {
        kinds = new byte[size];
        storedAs = new int[size];
        Arrays.fill(storedAs, -1);
    }

    /** How many files are present. */
    public int size() {
        return kinds.length;
    }

    public Kind kind(int present) {
        return KINDS.get(kinds[present]);
    }

    /** The stored file that a present one was; -1 if it is new. */
    public int storedAs(int present) {
        return storedAs[present];
    }

    /** The stored files that would be missed, and are nowhere in the source. */
    public BitSet gone() {
        return (BitSet) gone.clone();
    }

    public boolean isGone(int stored) {
        return gone.get(stored);
    }

    /** The stored files that have become present ones of such a kind. */
    public BitSet stored(Predicate<Kind> kind) {
        BitSet found = new BitSet();
        for (int present = 0; present < kinds.length; present++) {
            if (storedAs[present] >= 0 && kind.test(kind(present))) {
                found.set(storedAs[present]);
            }
        }
        return found;
    }

    void set(int present, Kind kind, int stored) {
        kinds[present] = (byte) KINDS.indexOf(kind);
        storedAs[present] = stored;
    }

    void setGone(BitSet files) {
        gone.or(files);
    }
}
