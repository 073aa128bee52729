package io.tarmill.store.pack;

import java.io.Serializable;

/**
 * Where a member's bytes lie.
 *
 * @param pack the pack's path in the workspace
 * @param offset where in the pack the frames that hold the member begin
 * @param length the compressed length of those frames
 * @param skip how many of their decompressed bytes come before the member's own
 * @param size the member's length
 * @param crc the CRC32C of the member
 */
public record Extent(String pack, long offset, long length, int skip, long size, int crc) implements Serializable {
    /** Writes all but the pack, which the surrounding record names. */
    public void writeTo(Encoder out) {
        out.number(offset).number(length).number(skip).number(size).number(Integer.toUnsignedLong(crc));
    }

    public static Extent read(String pack, Decoder in) {
        return new Extent(pack, in.number(), in.number(), in.integer(), in.number(), in.integer());
    }
}
