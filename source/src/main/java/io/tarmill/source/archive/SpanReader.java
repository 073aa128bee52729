package io.tarmill.source.archive;

import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.Span;
import io.tarmill.store.fs.StampedFile;
import io.tarmill.store.fs.Storage;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;

/** Reads inputs where they lie in one version of a file. For one thread. */
public final class SpanReader implements Closeable {
    private static final int BUFFER = 1 << 16;
    private static final ThreadLocal<byte[]> CHUNK = ThreadLocal.withInitial(() -> new byte[BUFFER]);

    private final SourceFile file;
    private final StampedFile meant;
    private final DecodedBlocks blocks;

    public SpanReader(SourceFile file, StampedFile meant) {
        this.file = file;
        this.meant = meant;
        blocks = new DecodedBlocks(file);
    }

    /** Throws a {@link SourceFailure} unless the file is the one that is meant. */
    public void check() {
        if (file.stamped().stamp() != meant.stamp()) {
            throw SourceFailure.changed(file.shown());
        }
    }

    /** An {@link IOException} is the input's own fault; all else is unchecked. */
    public InPlace copy(InPlace input, OutputStream out) throws IOException {
        MeasuringStream measuring = new MeasuringStream(input, out);
        Compression compression = Compression.withSuffix(input.compression());
        try (BufferedFile whole = new BufferedFile(file, Path.of(System.getProperty("java.io.tmpdir")));
                InputStream in = input.span() instanceof Span.Whole all ? open(all, whole) : open(input.span())) {
            if (compression == null) {
                IOUtils.copyLarge(in, measuring, CHUNK.get());
            } else {
                compression.decode(in, measuring);
            }
        } catch (IOException e) {
            confirm(input.span());
            throw e;
        }
        confirm(input.span());
        if (input.isMeasured() && !measuring.measured().equals(input)) {
            throw SourceFailure.changed(file.shown());
        }
        return measuring.measured();
    }

    @Override
    public void close() {
        blocks.close();
    }

    /** A download that has gone on under another tag seeks no more. */
    private void confirm(Span span) {
        file.confirm(file.version().size());
        if (!(span instanceof Span.Whole) && !file.seeks()) {
            throw SourceFailure.changed(file.shown());
        }
    }

    /** On the web, the one request that brings the bytes brings the stamp too. */
    private InputStream open(Span.Whole span, BufferedFile whole) throws IOException {
        whole.peek(1).read();
        check();
        if (span.unopened() && ArchiveFormats.isTar(whole)) {
            throw new SourceFailure(
                    SourceFailure.Reason.MALFORMED,
                    file.shown() + " is a tar, but --no-copy opens only what is called like one. Rename it, or leave"
                            + " out --no-copy");
        }
        return whole.read(0, Storage.TO_END);
    }

    private InputStream open(Span span) throws IOException {
        check();
        if (span instanceof Span.Range range) {
            return file.read(range.offset(), range.length());
        } else if (span instanceof Span.Blocks some) {
            return blocks.open(some);
        } else if (span instanceof Span.Headed headed) {
            return new SequenceInputStream(open(headed.header()), open(headed.body()));
        }
        Span.ZipEntry entry = (Span.ZipEntry) span;
        ByteBuffer local;
        try (InputStream in = file.read(entry.offset(), ZipMembers.LOCAL_SIZE)) {
            local = DirectoryEntry.littleEndian(in.readAllBytes());
        }
        InputStream stored = ZipMembers.isLocalHeader(local)
                ? file.read(entry.offset() + ZipMembers.headerLength(local), entry.length())
                : InputStream.nullInputStream();
        return new FilterInputStream(new ZipEncoding(entry).decode(stored)) {
            @Override
            public void close() {
                IOUtils.closeQuietly(in, stored);
            }
        };
    }
}
