package io.tarmill.store.fs;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;

/** The first so many bytes of a stream, with its failures put into words. */
final class RangeStream extends BulkInputStream {
    private final InputStream in;
    private final Function<IOException, IOException> explain;
    private long left;

    RangeStream(InputStream in, long length, Function<IOException, IOException> explain) {
        this.in = in;
        this.left = length;
        this.explain = explain;
    }

    @Override
    protected int readSome(byte[] into, int offset, int length) throws IOException {
        try {
            int count = left == 0 ? -1 : in.read(into, offset, (int) Math.min(length, left));
            left -= Math.max(count, 0);
            return count;
        } catch (IOException e) {
            throw explain.apply(e);
        }
    }

    @Override
    public long skip(long length) throws IOException {
        try {
            long count = in.skip(Math.min(length, left));
            left -= count;
            return count;
        } catch (IOException e) {
            throw explain.apply(e);
        }
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
