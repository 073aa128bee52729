package io.tarmill.source.file;

import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.fs.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A file with a local copy of its start, which is as long as was asked for. So it can be fetched before its turn, and
 * looked at before it is read, even if it is a pipe. A read goes on where the copy ends, on the same connection.
 */
public final class BufferedFile implements Closeable {
    private static final int CHUNK = 1 << 16;
    private static final int IN_MEMORY = 2 << 20;

    private final SourceFile file;
    private final Spool start;
    /** Stands at the end of the copy. */
    private volatile @Nullable InputStream rest;

    private volatile boolean whole;
    private volatile boolean confirmed;
    private volatile long position;

    public BufferedFile(SourceFile file, Path scratch) {
        this.file = file;
        start = new Spool(
                        scratch,
                        IN_MEMORY,
                        e -> new IOException(
                                "cannot keep a part of the source in " + scratch + " (" + e.getMessage()
                                        + "); name a folder with more room with --scratch",
                                e))
                .nameless();
    }

    public SourceFile file() {
        return file;
    }

    /** Its length, or -1. */
    public long size() {
        return whole ? start.size() : file.version().size();
    }

    /** Where the latest read ended. */
    public long position() {
        return position;
    }

    /** Says that others have read it up to there. */
    public void passTo(long offset) {
        position = offset;
    }

    /** Copies until the copy has that length, or is whole, or {@code enough} says so. Returns whether it is whole. */
    public boolean fetch(long length, BooleanSupplier enough) {
        byte[] chunk = null;
        while (!whole && start.size() < length && !enough.getAsBoolean()) {
            InputStream in = rest == null ? file.read(start.size(), Storage.TO_END) : rest;
            rest = in;
            if (chunk == null) {
                long size = file.version().size();
                chunk = new byte[(int) (size < 0 ? CHUNK : Math.min(size + 1, CHUNK))];
            }
            int count = Uncheck.apply(in::read, chunk);
            if (count < 0) {
                whole = true;
                IOUtils.closeQuietly(takeRest());
            } else {
                Uncheck.accept(start::write, chunk, 0, count);
            }
        }
        return whole;
    }

    /** The first bytes. Those that are read are copied, and so can be read again. */
    public InputStream peek(long length) {
        return new BulkInputStream() {
            private long next;

            @Override
            protected int readSome(byte[] into, int at, int most) {
                fetch(Math.min(next + 1, length), () -> false);
                int count = next >= Math.min(length, start.size()) ? -1 : readCopy(next, into, at, most);
                next += Math.max(count, 0);
                return count;
            }
        };
    }

    public InputStream read(long offset, long length) {
        position = offset;
        return new Range(offset, length);
    }

    /** As {@link SourceFile#confirm}, but once is enough for a whole copy. */
    public void confirm(long length) {
        if (!confirmed) {
            file.confirm(length);
            confirmed = whole;
        }
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(takeRest(), start);
    }

    /** Unchecked, so that no decoder takes a failure of scratch for damage. */
    private int readCopy(long offset, byte[] into, int at, int length) {
        return Uncheck.getAsInt(() -> start.read(offset, into, at, length));
    }

    private @Nullable InputStream takeRest() {
        InputStream taken = rest;
        rest = null;
        return taken;
    }

    private final class Range extends BulkInputStream {
        private long next;
        private long left;
        private volatile @Nullable InputStream beyondCopy;

        Range(long offset, long length) {
            next = offset;
            left = length;
        }

        @Override
        protected int readSome(byte[] into, int at, int length) throws IOException {
            int most = (int) Math.min(length, left);
            if (most == 0 || (whole && next >= start.size())) {
                return -1;
            }
            int count = next < start.size()
                    ? readCopy(next, into, at, most)
                    : beyondCopy().read(into, at, most);
            if (count > 0) {
                next += count;
                left -= count;
                position = next;
            }
            return count;
        }

        private InputStream beyondCopy() {
            InputStream in = beyondCopy;
            if (in == null) {
                in = takeRest();
                if (in == null || next > start.size()) {
                    IOUtils.closeQuietly(in);
                    in = file.read(next, left);
                }
                beyondCopy = in;
            }
            return in;
        }

        @Override
        public void close() {
            IOUtils.closeQuietly(beyondCopy);
        }
    }
}
