package io.tarmill.source.archive;

import io.tarmill.bzip2.Bzip2Blocks;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Span;
import io.tarmill.store.fs.Storage;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The bzip2 blocks of one file that were last asked for. Reading in the file's order decodes each block once. */
final class DecodedBlocks implements Closeable {
    /** The members of a group may lie some blocks apart. */
    private static final long BYTES_KEPT = 8 << 20;

    private final SourceFile file;
    private final Map<Long, Decoded> kept = new LinkedHashMap<>(16, 0.75f, true);
    private long keptBytes;
    private @Nullable InputStream raw;
    private @Nullable Bzip2Blocks decoder;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Decoded(byte[] bytes, long nextBit) {}

    DecodedBlocks(SourceFile file) {
        this.file = file;
    }

    /** Ingest has decoded these blocks, so damage in them is a change of the file, and is thrown as that. */
    InputStream open(Span.Blocks span) {
        return new BulkInputStream() {
            private Decoded block = new Decoded(new byte[0], span.bit());
            private long at = span.skip();
            private long left = span.length();

            @Override
            protected int readSome(byte[] into, int offset, int length) {
                if (left == 0) {
                    return -1;
                }
                while (at >= block.bytes().length) {
                    at -= block.bytes().length;
                    block = blockAt(block.nextBit());
                }
                int count = (int) Math.min(Math.min(length, left), block.bytes().length - at);
                System.arraycopy(block.bytes(), (int) at, into, offset, count);
                at += count;
                left -= count;
                return count;
            }
        };
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(raw);
        decoder = null;
    }

    private Decoded blockAt(long bit) {
        Decoded block = kept.get(bit);
        if (block == null) {
            block = decode(bit);
            for (Iterator<Decoded> oldest = kept.values().iterator(); keptBytes > BYTES_KEPT; oldest.remove()) {
                keptBytes -= oldest.next().bytes().length;
            }
            kept.put(bit, block);
            keptBytes += block.bytes().length;
        }
        return block;
    }

    private Decoded decode(long bit) {
        try {
            if (bit < 0) {
                throw new EOFException();
            }
            Bzip2Blocks blocks = decoder;
            if (blocks == null || blocks.bit() != bit) {
                close();
                raw = file.read(bit >>> 3, Storage.TO_END);
                blocks = new Bzip2Blocks(raw, bit);
                decoder = blocks;
            }
            return new Decoded(blocks.next(), blocks.bit());
        } catch (IOException e) {
            throw SourceFailure.changed(file.shown());
        }
    }
}
