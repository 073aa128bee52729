package io.tarmill.source.decode;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.commons.io.EndianUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * A gzip stream whose header has lost its extra field. commons-compress insists on subfields there, where gzip itself
 * takes any bytes. Marks are those of the stream below, and so hold only after the header.
 */
final class GzipWithoutExtraField extends ProxyInputStream {
    private static final int FIXED_HEADER = 10;
    private static final int FLAGS = 3;
    private static final int EXTRA = 4;

    private final ByteBuffer header;

    GzipWithoutExtraField(InputStream in) throws IOException {
        super(in);
        byte[] fixed = in.readNBytes(FIXED_HEADER);
        if (fixed.length == FIXED_HEADER && Compression.of(fixed) == Compression.GZIP && (fixed[FLAGS] & EXTRA) != 0) {
            fixed[FLAGS] &= ~EXTRA;
            IOUtils.skipFully(in, EndianUtils.readSwappedUnsignedShort(in));
        }
        header = ByteBuffer.wrap(fixed);
    }

    @Override
    public int read() throws IOException {
        return header.hasRemaining() ? Byte.toUnsignedInt(header.get()) : super.read();
    }

    @Override
    public int read(byte[] into) throws IOException {
        return read(into, 0, into.length);
    }

    @Override
    public int read(byte[] into, int at, int length) throws IOException {
        int count = Math.min(length, header.remaining());
        header.get(into, at, count);
        return count > 0 ? count : super.read(into, at, length);
    }
}
