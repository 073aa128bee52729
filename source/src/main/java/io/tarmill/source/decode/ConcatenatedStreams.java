package io.tarmill.source.decode;

import io.tarmill.store.fs.BulkInputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOUnaryOperator;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The gzip, xz or zstd streams that follow each other, with any zero padding and any other bytes after the last. The
 * libraries take those bytes for damage, or else stop silently at a damaged stream.
 */
final class ConcatenatedStreams extends BulkInputStream {
    private static final int BUFFER = 1 << 16;
    private static final int LONGEST_SIGNATURE = 6;

    private final Compression compression;
    /** Decodes one stream, and leaves its source right after it. */
    private final IOUnaryOperator<InputStream> decoder;

    private final Buffered in;
    private @Nullable InputStream stream;
    private OptionalLong trailer = OptionalLong.empty();

    ConcatenatedStreams(InputStream source, Compression compression, IOUnaryOperator<InputStream> decoder)
            throws IOException {
        this.compression = compression;
        this.decoder = decoder;
        in = new Buffered(BoundedInputStream.builder().setInputStream(source).get());
        stream = decoder.apply(CloseShieldInputStream.wrap(in));
    }

    /** After the end: the offset of the bytes that follow the last stream, unless all are zero. */
    OptionalLong trailer() {
        return trailer;
    }

    @Override
    protected int readSome(byte[] into, int at, int length) throws IOException {
        while (stream != null) {
            int count = stream.read(into, at, length);
            if (count > 0) {
                return count;
            }
            if (count < 0) {
                stream.close();
                stream = findNext() ? decoder.apply(CloseShieldInputStream.wrap(in)) : null;
            }
        }
        return -1;
    }

    private boolean findNext() throws IOException {
        long end = in.offset();
        int next;
        do {
            in.mark(LONGEST_SIGNATURE);
            next = in.read();
        } while (next == 0);
        in.reset();
        byte[] head = in.readNBytes(LONGEST_SIGNATURE);
        in.reset();
        if (next > 0 && !compression.resembles(head)) {
            trailer = OptionalLong.of(end);
        }
        return next > 0 && trailer.isEmpty();
    }

    @Override
    public void close() throws IOException {
        try (in) {
            IOUtils.close(stream);
        }
    }

    private static final class Buffered extends BufferedInputStream {
        private final BoundedInputStream counted;

        Buffered(BoundedInputStream counted) {
            super(counted, BUFFER);
            this.counted = counted;
        }

        long offset() {
            return counted.getCount() - (count - pos);
        }
    }
}
