package io.tarmill.source.archive;

import io.tarmill.store.fs.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** The offsets and lengths of a sparse member's data. A bad map is a {@link NumberFormatException}. */
final class SparseMap {
    private static final int MOST_NUMBERS = TarExtras.LARGEST / 4;
    private static final int ENTRY = 24;

    private long[] numbers = {};
    private int count;

    void add(long number) {
        if (number < 0 || count == MOST_NUMBERS) {
            throw new NumberFormatException();
        }
        if (count == numbers.length) {
            numbers = Arrays.copyOf(numbers, Math.max(8, count * 2));
        }
        numbers[count++] = number;
    }

    /** Adds the entries in a block of GNU tar's old format, and returns whether another block follows. */
    boolean addEntries(TarHeader block, int from, int entries) {
        for (int at = from; at < from + entries * ENTRY && block.isSet(at + ENTRY / 2); at += ENTRY) {
            add(block.number(at, ENTRY / 2));
            add(block.number(at + ENTRY / 2, ENTRY / 2));
        }
        return block.isSet(from + entries * ENTRY);
    }

    /** Adds the map with which a body begins: a count and the numbers, a line each, filled up to a whole block. */
    void addLines(InputStream body) throws IOException {
        StringBuilder line = new StringBuilder();
        long wanted = -1;
        while (wanted < 0 || count < wanted) {
            byte[] block = body.readNBytes(TarHeader.BLOCK);
            if (block.length == 0 || line.length() > TarHeader.BLOCK) {
                throw new NumberFormatException();
            }
            for (int i = 0; i < block.length && (wanted < 0 || count < wanted); i++) {
                if (block[i] != '\n') {
                    line.append((char) block[i]);
                    continue;
                }
                if (wanted < 0) {
                    wanted = 2L * Integer.parseInt(line.toString());
                } else {
                    add(Long.parseLong(line.toString()));
                }
                line.setLength(0);
            }
        }
    }

    /** The member with its holes filled in, from the {@code stored} bytes of its data. */
    InputStream expand(InputStream data, long stored, long size) {
        long end = 0;
        long total = 0;
        for (int i = 0; i < count; i += 2) {
            if (i + 1 == count || numbers[i] < end || numbers[i + 1] > size - numbers[i]) {
                throw new NumberFormatException();
            }
            end = numbers[i] + numbers[i + 1];
            total += numbers[i + 1];
        }
        if (total > stored || size < 0) {
            throw new NumberFormatException();
        }
        return new BulkInputStream() {
            private long position;
            private int next;

            @Override
            protected int readSome(byte[] into, int at, int length) throws IOException {
                while (next < count && position == numbers[next] + numbers[next + 1]) {
                    next += 2;
                }
                long holeEnd = next < count ? numbers[next] : size;
                int read;
                if (position < holeEnd) {
                    read = (int) Math.min(length, holeEnd - position);
                    Arrays.fill(into, at, at + read, (byte) 0);
                } else {
                    read = next < count
                            ? data.read(into, at, (int) Math.min(length, holeEnd + numbers[next + 1] - position))
                            : -1;
                }
                position += Math.max(read, 0);
                return read;
            }
        };
    }
}
