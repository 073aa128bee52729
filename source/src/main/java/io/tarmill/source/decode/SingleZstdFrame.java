package io.tarmill.source.decode;

import io.tarmill.store.fs.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The stored bytes of one zstd frame, found by the lengths in its headers (RFC 8878). The decoder reads ahead, and
 * cannot say where a frame ended. Whatever is wrong with the headers is left to it.
 */
final class SingleZstdFrame extends BulkInputStream {
    static final int LARGEST_WINDOW_LOG = 31;

    private static final int SKIPPABLE = 0x184D2A5;
    private static final int RUN_BLOCK = 1;

    private final InputStream in;
    private int checksumBytes;
    private long window;
    private long left;
    private boolean last;

    /** {@code in} must support marks. */
    SingleZstdFrame(InputStream in) throws IOException {
        this.in = in;
        long head = peek();
        if ((int) head >>> 4 == SKIPPABLE) {
            left = 8 + (head >>> 32);
            last = true;
            return;
        }
        int descriptor = (int) (head >>> 32) & 0xFF;
        int singleSegment = (descriptor >> 5) & 1;
        int dictionaryBytes = (1 << (descriptor & 3)) >> 1;
        int sizeBytes = descriptor >> 6 == 0 ? singleSegment : 1 << (descriptor >> 6);
        left = 6L - singleSegment + dictionaryBytes + sizeBytes;
        checksumBytes = descriptor & 4;
        int size = (int) (head >>> 40) & 0xFF;
        window = singleSegment == 1 ? 1L << LARGEST_WINDOW_LOG : (8L + (size & 7)) << (7 + (size >> 3));
    }

    /** The most that the decoder has to remember, in bytes. */
    long window() {
        return window;
    }

    @Override
    protected int readSome(byte[] into, int at, int length) throws IOException {
        if (left == 0 && !last) {
            long block = peek() & 0xFF_FFFF;
            last = (block & 1) == 1;
            left = 3 + (((block >> 1) & 3) == RUN_BLOCK ? 1 : block >> 3) + (last ? checksumBytes : 0);
        }
        int count = left == 0 ? -1 : in.read(into, at, (int) Math.min(length, left));
        left -= Math.max(count, 0);
        return count;
    }

    private long peek() throws IOException {
        in.mark(Long.BYTES);
        byte[] bytes = Arrays.copyOf(in.readNBytes(Long.BYTES), Long.BYTES);
        in.reset();
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong();
    }
}
