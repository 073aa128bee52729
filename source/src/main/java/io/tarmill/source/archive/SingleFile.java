package io.tarmill.source.archive;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Span;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A file as an archive that holds only itself. Its last bytes are given out only if it has not changed meanwhile. */
public record SingleFile(BufferedFile file, String path) implements Archive {
    @Override
    public Walk open(ReadPosition from) {
        return new Walk(file, path, from);
    }

    /** Reads it, and returns its {@link Walk#content}. */
    public long content() throws IOException {
        try (Walk walk = open(ReadPosition.UNMARKED)) {
            walk.skip(false);
            return walk.content();
        }
    }

    /** Stands for some bytes, by their length and their CRC32C. It is never 0. */
    public static long contentOf(long size, long crc) {
        return (size << 33) | (1L << 32) | (crc & 0xFFFFFFFFL);
    }

    /** Whether a file of this length can have that content. */
    public static boolean fits(long size, long content) {
        return size < 0 || contentOf(size, content) == content;
    }

    public static final class Walk extends Members {
        private final BufferedFile file;
        private final String path;
        private final Body body = new Body();

        private Walk(BufferedFile file, String path, ReadPosition from) {
            super(from);
            this.file = file;
            this.path = path;
        }

        @Override
        public @Nullable Member next() {
            return reach.members() > 0
                    ? null
                    : new Member(path, Member.Kind.FILE, file.size(), "", body)
                            .with(file.file().attributes())
                            .at(new Span.Whole(file.size(), false));
        }

        @Override
        public void finish(Member member) throws IOException {
            synchronized (body) {
                if (!body.confirmed) {
                    body.transferTo(OutputStream.nullOutputStream());
                }
            }
            int crc = (int) body.crc.getValue();
            pass(MemberName.shown(path), body.count, crc, crc, null);
        }

        /** Once the file has been passed. */
        public long content() {
            return contentOf(body.count, body.crc.getValue());
        }

        @Override
        public void close() {
            IOUtils.closeQuietly(body.in);
        }

        private final class Body extends BulkInputStream {
            private final CRC32C crc = new CRC32C();
            private volatile @Nullable InputStream in;
            private long count;
            private boolean confirmed;

            @Override
            protected synchronized int readSome(byte[] into, int at, int length) throws IOException {
                if (confirmed) {
                    return -1;
                }
                InputStream bytes = in == null ? file.read(0, Storage.TO_END) : in;
                in = bytes;
                int read = bytes.read(into, at, length);
                crc.update(into, at, Math.max(read, 0));
                count += Math.max(read, 0);
                if (read < 0 || count == file.size()) {
                    file.confirm(count);
                    confirmed = true;
                }
                return read;
            }
        }
    }
}
