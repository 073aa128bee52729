package io.tarmill.source.archive;

import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Span;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.deflate64.Deflate64CompressorInputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Expands a zip's member, and checks its length and its CRC. */
record ZipEncoding(Span.ZipEntry entry) implements Member.Encoding {
    static final int STORED = 0;
    private static final int DEFLATE = 8;
    private static final int DEFLATE64 = 9;
    private static final int BZIP2 = 12;

    static boolean knows(int method) {
        return method == STORED || method == DEFLATE || method == DEFLATE64 || method == BZIP2;
    }

    @Override
    public long storedSize() {
        return entry.length();
    }

    @Override
    public InputStream decode(InputStream stored) {
        return new Checked(stored);
    }

    private InputStream expand(InputStream stored) throws IOException {
        return switch (entry.method()) {
            case DEFLATE ->
                new InflaterInputStream(stored, new Inflater(true), (int) Math.min(storedSize() + 1, 1 << 16)) {
                    @Override
                    public void close() {
                        inf.end();
                    }
                };
            case DEFLATE64 -> new Deflate64CompressorInputStream(new BufferedInputStream(stored));
            case BZIP2 -> new BZip2CompressorInputStream(new BufferedInputStream(stored));
            default -> stored;
        };
    }

    /** The last bytes are given out only if all is well, since a decoder that reads from it may not ask for more. */
    private final class Checked extends BulkInputStream {
        private final InputStream stored;
        private final CRC32 crc = new CRC32();
        private @Nullable InputStream expanded;
        private long left = entry.size() < 0 ? Long.MAX_VALUE : entry.size();

        Checked(InputStream stored) {
            this.stored = stored;
        }

        @Override
        protected synchronized int readSome(byte[] into, int at, int length) throws ZipException {
            if (left == 0 && expanded != null) {
                return -1;
            }
            try {
                InputStream in = expanded == null ? expand(stored) : expanded;
                expanded = in;
                int count = left == 0 ? -1 : in.read(into, at, (int) Math.min(length, left));
                if (count > 0) {
                    crc.update(into, at, count);
                    left -= count;
                } else if (entry.size() < 0) {
                    left = 0;
                } else if (left > 0) {
                    throw new EOFException();
                }
                if (left == 0 && ((int) crc.getValue() != entry.crc() || in.read() >= 0)) {
                    throw new IOException("it fails its CRC");
                }
                return count;
            } catch (IOException e) {
                left = Long.MAX_VALUE;
                throw new ZipException(ZipMembers.DAMAGED + ExceptionText.of(e));
            }
        }

        @Override
        public synchronized void close() {
            IOUtils.closeQuietly(expanded);
        }
    }
}
