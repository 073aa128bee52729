package io.tarmill.store.fs;

import java.util.zip.CRC32C;
import org.apache.commons.codec.digest.MurmurHash3;

/** The 64-bit hash that stands for a text in checkpoints, and so must never change. */
public final class Hashes {
    private Hashes() {}

    public static long of(String text) {
        return MurmurHash3.hash128x64(RawNames.encode(text))[0];
    }

    /** The hash of a sequence, from that of its start and its next number. */
    public static long then(long start, long next) {
        long mixed = (Long.rotateLeft(start, 29) ^ next) * 0x9E3779B97F4A7C15L + 1;
        return mixed ^ (mixed >>> 32);
    }

    /** CRC32C. */
    public static int crc(byte[] bytes, int offset, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue();
    }
}
