package io.tarmill.source.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.RawNames;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One 512-byte block, read as a tar header of any dialect. */
public final class TarHeader {
    public static final int BLOCK = 512;
    static final int MAGIC_END = 262;

    private static final int CHECKSUM = 148;
    private static final int MAGIC = 257;
    private static final long EVEN_BYTES = 0x00FF00FF00FF00FFL;
    private static final long SIGN_BITS = 0x8080808080808080L;
    private static final byte[] ZEROS = new byte[BLOCK];

    private final byte[] block;

    /** Fewer bytes than a block are filled up with zeros. */
    public TarHeader(byte[] bytes) {
        block = bytes.length == BLOCK ? bytes : Arrays.copyOf(bytes, BLOCK);
    }

    static boolean hasMagic(byte[] bytes, int at) {
        int i = at + MAGIC;
        return bytes[i] == 'u'
                && bytes[i + 1] == 's'
                && bytes[i + 2] == 't'
                && bytes[i + 3] == 'a'
                && bytes[i + 4] == 'r';
    }

    /** Whether these bytes, fewer than a block, could be the beginning of a header: a name, and zeros after it. */
    public static boolean couldBegin(byte[] bytes) {
        TarHeader header = new TarHeader(bytes);
        return header.hasMagic()
                || (bytes.length > 0
                        && bytes[0] != 0
                        && header.block[99] == 0
                        && length(bytes, 0, bytes.length) < bytes.length);
    }

    /** Text that ends at a zero byte, or after {@code limit} bytes. */
    static String text(byte[] bytes, int at, int limit) {
        int length = length(bytes, at, limit);
        String text = new String(bytes, at, length, UTF_8);
        return text.indexOf(0xFFFD) < 0 ? text : RawNames.decode(Arrays.copyOfRange(bytes, at, at + length));
    }

    private static int length(byte[] bytes, int at, int limit) {
        int length = 0;
        while (length < limit && bytes[at + length] != 0) {
            length++;
        }
        return length;
    }

    public boolean hasMagic() {
        return hasMagic(block, 0);
    }

    public boolean isZero() {
        return Arrays.equals(block, ZEROS);
    }

    /** Whether the checksum holds. Some old tars summed signed bytes. */
    public boolean isValid() {
        ByteBuffer words = ByteBuffer.wrap(block);
        long pairs = 0;
        int negative = 0;
        for (int at = 0; at < BLOCK; at += Long.BYTES) {
            long word = words.getLong(at);
            // Four sums of 16 bits each, which 128 bytes cannot overflow.
            pairs += (word & EVEN_BYTES) + ((word >>> 8) & EVEN_BYTES);
            negative += Long.bitCount(word & SIGN_BITS);
        }
        int sum = (char) pairs + (char) (pairs >>> 16) + (char) (pairs >>> 32) + (char) (pairs >>> 48);
        for (int i = CHECKSUM; i < CHECKSUM + 8; i++) {
            sum += ' ' - (block[i] & 0xFF);
            negative -= block[i] < 0 ? 1 : 0;
        }
        long declared = number(CHECKSUM, 8);
        return declared > 0 && (declared == sum || declared == sum - 256L * negative);
    }

    int crc() {
        return Hashes.crc(block, 0, BLOCK);
    }

    char type() {
        return (char) (block[156] & 0xFF);
    }

    long size() {
        return number(124, 12);
    }

    /** Since 1970; -1 if it is earlier, or cannot be read. */
    long modifiedSeconds() {
        return number(136, 12);
    }

    boolean isRunnable() {
        long mode = number(100, 8);
        return mode > 0 && (mode & 0100) != 0;
    }

    String path() {
        // GNU tar's own magic has a space where POSIX has a zero, and keeps times in place of the prefix.
        if (!hasMagic() || block[MAGIC + 5] != 0 || block[345] == 0) {
            return text(block, 0, 100);
        }
        return text(block, 345, 155) + "/" + text(block, 0, 100);
    }

    String target() {
        return text(block, 157, 100);
    }

    boolean isSet(int at) {
        return block[at] != 0;
    }

    /** An octal or base-256 field; -1 if it is neither, negative, or too large. */
    long number(int at, int length) {
        int end = at + length;
        long value = 0;
        if (block[at] == (byte) 0x80) {
            for (int i = at + 1; i < end; i++) {
                if (value >>> 54 != 0) {
                    return -1;
                }
                value = (value << 8) | (block[i] & 0xFF);
            }
            return value;
        }
        int i = at;
        while (i < end && (block[i] == ' ' || (i == at && block[i] == 0))) {
            i++;
        }
        for (; i < end && block[i] >= '0' && block[i] <= '7'; i++) {
            value = value * 8 + block[i] - '0';
        }
        return i == end || block[i] == 0 || block[i] == ' ' ? value : -1;
    }

    /** The zero bytes that follow a member of this size. */
    static int padding(long size) {
        return (int) (-size & (BLOCK - 1));
    }
}
