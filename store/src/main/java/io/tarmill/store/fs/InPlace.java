package io.tarmill.store.fs;

import java.io.Serializable;

/**
 * The bytes of an input that lie in its source, and in no pack.
 *
 * @param compression the suffix of what they have to be decompressed from, or empty
 * @param limit the most bytes that this may give
 * @param size the input's length, or -1
 * @param crc its CRC32C; -1 unless it has been read
 */
public record InPlace(StampedFile file, Span span, String compression, long limit, long size, long crc)
        implements Serializable {
    private static final StampedFile NOWHERE = new StampedFile("", 0, 0, false);

    /** For a file that a sample has left out. Only its name is known, and perhaps its length. */
    public static InPlace unfetched(long size) {
        return new InPlace(NOWHERE, new Span.Whole(0, false), "", 0, size, -1);
    }

    public boolean isFetched() {
        return !file.address().isEmpty();
    }

    public boolean isMeasured() {
        return crc >= 0;
    }

    public InPlace measured(long length, long checksum) {
        return new InPlace(file, span, compression, limit, length, checksum);
    }

    /** Whether it is all of a file on this machine, as that is. */
    public boolean isPlainFile() {
        return span instanceof Span.Whole
                && compression.isEmpty()
                && file.address().startsWith("/");
    }

    /** Stands for the same stretch of the same file, whatever that is called. */
    public long location() {
        return Hashes.then(file.identity(), Hashes.of(span + compression));
    }

    /** The same, for as long as nobody writes to the file. */
    public long version() {
        return Hashes.then(location(), file.stamp());
    }
}
