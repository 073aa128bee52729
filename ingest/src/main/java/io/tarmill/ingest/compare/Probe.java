package io.tarmill.ingest.compare;

import java.io.IOException;

/** Looks at the present files for a {@link Comparison}. It is asked about many at once, by their indexes. */
public interface Probe {
    /** How a present file stands to a stored one. */
    enum Answer {
        UNTOUCHED,
        SAME_BYTES,
        /** Nothing shows other bytes, but the stored inputs lie in a version of the file that is no more. */
        ALIKE,
        OTHER_BYTES,

        /** It has other bytes, and lies elsewhere: all that the two share is a name. */
        UNRELATED,

        /** The source names it, but it is not there. */
        MISSING,
        UNREADABLE
    }

    /** One answer for each pair. */
    Answer[] compare(int[] present, int[] stored) throws IOException;

    /** The {@link StoredFiles#contents} of each; or 0, which will do where it cannot be that of any {@code sought}. */
    long[] contents(int[] present, boolean asArchives, int[] sought) throws IOException;

    /**
     * For pairs with equal contents, whether their bytes are really equal. Among all pairs of many files, some have one
     * checksum by chance.
     */
    boolean[] confirm(int[] present, int[] stored) throws IOException;
}
