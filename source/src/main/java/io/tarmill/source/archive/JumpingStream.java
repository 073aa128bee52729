package io.tarmill.source.archive;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.store.fs.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file of which little is read, at places far apart. It asks for a few blocks at a time, and for more while those
 * follow each other closely.
 */
final class JumpingStream extends BulkInputStream {
    /** A header with its pax records. */
    private static final int SMALLEST = 3 * TarHeader.BLOCK;

    private final BufferedFile file;
    private final long size;

    /** Reading past so many bytes is cheaper than asking anew. */
    private final int shortGap;

    private final byte[] window;
    /** A file on a disk stays open, since on NFS each opening asks the server. Others are asked for ranges. */
    private final @Nullable InputStream onDisk;

    private int wanted = SMALLEST;
    private long start;
    private int filled;
    private long next;

    JumpingStream(BufferedFile file, long offset) {
        this.file = file;
        size = file.size();
        boolean local = file.file().address().startsWith("/");
        shortGap = local ? 1 << 13 : 1 << 15;
        window = new byte[local ? 1 << 18 : 1 << 22];
        onDisk = local ? file.file().read(offset, size - offset) : null;
        start = offset;
        next = offset;
    }

    @Override
    public long skip(long length) {
        long passed = Math.max(Math.min(length, size - next), 0);
        next += passed;
        return passed;
    }

    @Override
    protected int readSome(byte[] into, int at, int length) throws IOException {
        if (next >= start + filled) {
            wanted = next - start - filled <= shortGap ? Math.min(2 * wanted, window.length) : SMALLEST;
            filled = fill((int) Math.max(Math.min(wanted, size - next), 0));
            start = next;
            file.passTo(next);
        }
        int count = (int) Math.min(length, start + filled - next);
        System.arraycopy(window, (int) (next - start), into, at, count);
        next += count;
        return count == 0 ? -1 : count;
    }

    private int fill(int length) throws IOException {
        if (onDisk != null) {
            long gap = next - start - filled;
            return onDisk.skip(gap) == gap ? onDisk.readNBytes(window, 0, length) : 0;
        }
        try (InputStream in = file.file().read(next, length)) {
            return in.readNBytes(window, 0, length);
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(onDisk);
    }
}
