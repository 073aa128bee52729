package io.tarmill.bzip2;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Random;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;

/** Data to decode, compressed by an independent encoder. */
final class Samples {
    private Samples() {}

    static byte[] compress(byte[] data, int level) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new BZip2CompressorOutputStream(compressed, level)) {
            out.write(data);
        }
        return compressed.toByteArray();
    }

    static byte[] decode(byte[] compressed, int threads) throws IOException {
        try (InputStream in = open(compressed, threads)) {
            return in.readAllBytes();
        }
    }

    static ParallelBzip2InputStream open(byte[] compressed, int threads) {
        return new ParallelBzip2InputStream(new ByteArrayInputStream(compressed), threads);
    }

    /** Random bytes below {@code alphabet}, in runs of up to {@code longestRun}. */
    static byte[] random(long seed, int length, int alphabet, int longestRun) {
        Random random = new Random(seed);
        byte[] data = new byte[length];
        for (int at = 0; at < length; ) {
            byte value = (byte) random.nextInt(alphabet);
            for (int run = 1 + random.nextInt(longestRun); run > 0 && at < length; run--) {
                data[at++] = value;
            }
        }
        return data;
    }

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            joined.writeBytes(part);
        }
        return joined.toByteArray();
    }
}
