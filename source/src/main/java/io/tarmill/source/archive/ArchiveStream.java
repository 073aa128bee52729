package io.tarmill.source.archive;

import static java.util.Objects.requireNonNull;

import io.tarmill.bzip2.Bzip2Exception;
import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.bzip2.Loan;
import io.tarmill.bzip2.ParallelBzip2InputStream;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.store.fs.Span;
import io.tarmill.store.fs.Storage;
import io.tarmill.text.Words;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The decompressed bytes of an archive, counted and checksummed. It never reads ahead of what is asked for, so that the
 * decoder's position is always good for a source record. A failure of the decoder is a {@link SourceDamage}.
 */
public final class ArchiveStream implements Closeable {
    private final String content;
    private final InputStream raw;
    private final @Nullable Compression compression;
    private final CodecPool codecs;
    private final CRC32C crc = new CRC32C();
    private final byte[] skipped = new byte[1 << 16];
    private @Nullable InputStream decoder;
    private ByteBuffer pushedBack = ByteBuffer.allocate(0);
    private long offset;
    private @Nullable SourceDamage damage;

    /** Reads {@code raw}, which stands at {@code block} if that is given, and else gives the byte at {@code offset}. */
    private ArchiveStream(
            String content,
            InputStream raw,
            @Nullable Compression compression,
            @Nullable Bzip2Position block,
            long offset,
            CodecPool codecs) {
        this.content = content;
        this.raw = raw;
        this.compression = compression;
        this.codecs = codecs;
        this.offset = offset;
        if (block != null) {
            decoder = codecs.bzip2(raw, block);
        } else if (compression == null) {
            decoder = raw instanceof JumpingStream ? raw : new BufferedInputStream(raw, 1 << 16);
        }
    }

    /**
     * Opens a file at a place that an earlier reading reached. If the file ends before that, so does the stream.
     *
     * @param content what messages call the decompressed bytes
     */
    public static ArchiveStream at(
            ReadPosition.Reach reach,
            BufferedFile file,
            @Nullable Compression compression,
            CodecPool codecs,
            String content) {
        Bzip2Position block = reach.block();
        long start = block != null ? block.byteOffset() : compression == null ? reach.offset() : 0;
        ArchiveStream in = new ArchiveStream(
                content,
                file.read(start, Storage.TO_END),
                compression,
                block,
                block == null ? start : block.decoded(),
                codecs);
        in.skip(reach.offset() - in.offset());
        return in;
    }

    /** For a plain tar. What {@link #skip} passes over is neither read nor part of the checksum. */
    static ArchiveStream jumping(ReadPosition.Reach reach, BufferedFile file, CodecPool codecs) {
        return new ArchiveStream("tar", new JumpingStream(file, reach.offset()), null, null, reach.offset(), codecs);
    }

    /** Where so many bytes lie that come next, if they can be found again. */
    @Nullable
    Span span(long length) {
        Bzip2Position block = block();
        if (compression == null) {
            return new Span.Range(offset, length);
        }
        return block == null || pushedBack.hasRemaining()
                ? null
                : new Span.Blocks(block.bit(), offset - block.decoded(), length);
    }

    public long offset() {
        return offset;
    }

    /** An offset in words that say what it counts. */
    public String describe(long at) {
        return "byte " + Words.number(at) + (compression == null ? "" : " of the decompressed " + content);
    }

    public @Nullable Bzip2Position block() {
        return decoder instanceof ParallelBzip2InputStream bzip2 ? bzip2.position() : null;
    }

    public Optional<Bzip2Position> uncheckedEnd() {
        return decoder instanceof ParallelBzip2InputStream bzip2 ? bzip2.uncheckedEnd() : Optional.empty();
    }

    public OptionalLong trailingGarbage() {
        return Compression.trailerOf(decoder);
    }

    public void resetCrc() {
        crc.reset();
    }

    public int crc() {
        return (int) crc.getValue();
    }

    public int read(byte[] into, int at, int length) {
        int count;
        if (pushedBack.hasRemaining()) {
            count = Math.min(length, pushedBack.remaining());
            pushedBack.get(into, at, count);
        } else {
            count = decode(into, at, length);
        }
        if (count > 0) {
            crc.update(into, at, count);
            offset += count;
        }
        return count;
    }

    /** Reads without copying, or returns null; see {@link ParallelBzip2InputStream#borrow}. */
    public @Nullable Loan borrow(int length) {
        if (pushedBack.hasRemaining() || damage != null || !(decoder instanceof ParallelBzip2InputStream bzip2)) {
            return null;
        }
        try {
            Loan loan = bzip2.borrow(length);
            if (loan != null) {
                offset += loan.bytes().remaining();
                loan.addTo(crc);
            }
            return loan;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Reads so many bytes, or fewer at the end. */
    public byte[] read(int length) {
        byte[] bytes = new byte[length];
        int filled = 0;
        while (filled < length) {
            int count = read(bytes, filled, length - filled);
            if (count < 0) {
                return Arrays.copyOf(bytes, filled);
            }
            filled += count;
        }
        return bytes;
    }

    /** Returns whether there were so many bytes. */
    public boolean skip(long length) {
        if (raw instanceof JumpingStream jumping && !pushedBack.hasRemaining()) {
            long passed = jumping.skip(length);
            offset += passed;
            return passed == length;
        }
        for (long left = length; left > 0; ) {
            int count = read(skipped, 0, (int) Math.min(left, skipped.length));
            if (count < 0) {
                return false;
            }
            left -= count;
        }
        return true;
    }

    public void unread(byte[] bytes, int at, int length) {
        pushedBack = ByteBuffer.allocate(length + pushedBack.remaining())
                .put(bytes, at, length)
                .put(pushedBack)
                .flip();
        offset -= length;
    }

    /** Gets the decoder going again if it has failed. Only bzip2 has blocks that can be found; the others end here. */
    public boolean skipDamage() throws IOException {
        if (damage != null && decoder instanceof ParallelBzip2InputStream bzip2 && bzip2.skipDamage()) {
            damage = null;
        }
        return damage == null;
    }

    private int decode(byte[] into, int at, int length) {
        if (damage != null) {
            throw damage;
        }
        try {
            if (decoder == null) {
                decoder = requireNonNull(compression).open(raw, codecs);
            }
            return decoder.read(into, at, length);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private RuntimeException failure(IOException e) {
        if (e instanceof Bzip2Exception) {
            damage = new SourceDamage(ExceptionText.of(e), e);
        } else if (compression == Compression.BZIP2) {
            return new UncheckedIOException(e);
        } else if (e instanceof EOFException || ExceptionText.of(e).startsWith("Truncated")) {
            damage = new SourceDamage("is cut short at " + describe(offset), e);
        } else {
            damage = new SourceDamage("is damaged at or before " + describe(offset) + ": " + ExceptionText.of(e), e);
        }
        return damage;
    }

    @Override
    public void close() throws IOException {
        (decoder == null ? raw : decoder).close();
    }
}
