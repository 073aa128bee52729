package io.tarmill.bzip2;

/**
 * A place between two blocks, with all that is needed to go on decoding from there.
 *
 * @param bit the offset in the compressed data, in bits
 * @param decoded how many bytes the blocks before it gave
 * @param level the stream's level, 1 to 9; 0 before a stream's header
 * @param streamCrc the combined CRC of the stream's blocks so far; -1 if damage was skipped, so that it is unknown
 */
public record Bzip2Position(long bit, long decoded, int level, long streamCrc) {
    /** The start of a file. */
    public static final Bzip2Position START = new Bzip2Position(0, 0, 0, 0);

    /** The offset of the first compressed byte that is needed to go on. */
    public long byteOffset() {
        return bit >>> 3;
    }
}
