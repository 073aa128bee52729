package io.tarmill.ingest.compare;

import java.util.BitSet;

/**
 * The files of a source as the catalog has them, in the terms of {@link PresentFiles}.
 *
 * @param contents stand for their bytes; 0 where those are unknown
 * @param archives those that were opened
 * @param valued those whose inputs would be missed; the others were left out, or were never read whole
 * @param outdated those that would give other inputs now, even with the same bytes
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record StoredFiles(
        long[] keys, long[] names, long[] stamps, long[] contents, BitSet archives, BitSet valued, BitSet outdated) {

    public int size() {
        return keys.length;
    }
}
