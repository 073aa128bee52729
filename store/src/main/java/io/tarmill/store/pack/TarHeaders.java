package io.tarmill.store.pack;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;

/**
 * GNU tar headers for the members of a pack. Written here because a pack needs few kinds of entry, millions of
 * them, straight into a frame's buffer.
 */
public final class TarHeaders {
    public static final int BLOCK = 512;

    private static final int NAME_LENGTH = 100;
    private static final byte[] LONG_NAME = "././@LongLink".getBytes(US_ASCII);
    private static final byte[] NONE = new byte[0];
    /** Every entry has one time, so that the same files give the same tar. Many tools take none before 1980. */
    private static final Instant TIME = Instant.parse("2000-01-01T00:00:00Z");

    private static final byte[] TEMPLATE = template();

    private TarHeaders() {}

    public static byte[] file(String path, long size) {
        return entry(path.getBytes(UTF_8), '0', size, NONE, false);
    }

    public static byte[] runnable(String path, long size) {
        return entry(path.getBytes(UTF_8), '0', size, NONE, true);
    }

    public static byte[] folder(String path) {
        return entry((path + "/").getBytes(UTF_8), '5', 0, NONE, true);
    }

    static byte[] hardLink(String path, String target) {
        return entry(path.getBytes(UTF_8), '1', 0, target.getBytes(UTF_8), false);
    }

    /** The zero bytes that follow a member of this size. */
    public static int padding(long size) {
        return (int) (-size & (BLOCK - 1));
    }

    private static byte[] entry(byte[] name, char type, long size, byte[] target, boolean runnable) {
        byte[] blocks = new byte[room(name) + room(target) + BLOCK];
        longText(blocks, 0, 'K', target);
        longText(blocks, room(target), 'L', name);
        header(blocks, blocks.length - BLOCK, name, type, size, target, runnable);
        return blocks;
    }

    private static int room(byte[] text) {
        return text.length < NAME_LENGTH ? 0 : BLOCK + text.length + 1 + padding(text.length + 1L);
    }

    private static void longText(byte[] blocks, int at, char type, byte[] text) {
        if (room(text) > 0) {
            header(blocks, at, LONG_NAME, type, text.length + 1L, NONE, false);
            System.arraycopy(text, 0, blocks, at + BLOCK, text.length);
        }
    }

    private static void header(
            byte[] blocks, int at, byte[] name, char type, long size, byte[] target, boolean runnable) {
        System.arraycopy(TEMPLATE, 0, blocks, at, BLOCK);
        if (runnable) {
            octal(blocks, at + 100, 7, 0b111_101_101);
        }
        System.arraycopy(name, 0, blocks, at, Math.min(name.length, NAME_LENGTH));
        System.arraycopy(target, 0, blocks, at + 157, Math.min(target.length, NAME_LENGTH));
        blocks[at + 156] = (byte) type;
        if (size < 1L << 33) {
            octal(blocks, at + 124, 11, size);
        } else {
            ByteBuffer.wrap(blocks).putInt(at + 124, 0x8000_0000).putLong(at + 128, size);
        }
        int sum = 0;
        for (int i = at; i < at + 265; i++) {
            sum += blocks[i] & 0xFF;
        }
        octal(blocks, at + 148, 6, sum);
        blocks[at + 154] = 0;
    }

    private static byte[] template() {
        byte[] block = new byte[BLOCK];
        octal(block, 100, 7, 0b110_100_100);
        octal(block, 108, 7, 0);
        octal(block, 116, 7, 0);
        octal(block, 136, 11, TIME.getEpochSecond());
        Arrays.fill(block, 148, 156, (byte) ' ');
        System.arraycopy("ustar  ".getBytes(US_ASCII), 0, block, 257, 7);
        return block;
    }

    private static void octal(byte[] block, int at, int digits, long value) {
        for (int i = 0; i < digits; i++) {
            block[at + i] = (byte) ('0' + ((value >>> (3 * (digits - 1 - i))) & 7));
        }
    }
}
