package io.tarmill.aggregate.io;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.concurrent.CancellationException;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Counts and checksums what passes, and gives long writes a point at which to be cancelled. Flushing and closing are
 * left to the owner of the stream below.
 */
public final class MeteredOutputStream extends OutputStream {
    private final OutputStream out;
    private final Runnable cancelCheck;
    private final CRC32C crc = new CRC32C();
    private long size;
    private @Nullable Exception failure;

    public MeteredOutputStream(OutputStream out, Runnable cancelCheck) {
        this.out = out;
        this.cancelCheck = cancelCheck;
    }

    /** The checkpoint of a Spark task, which is cancelled by an interrupt. */
    public static void checkInterrupt() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("interrupted");
        }
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            cancelCheck.run();
            out.write(bytes, offset, length);
        } catch (IOException | RuntimeException e) {
            failure = e;
            throw e;
        }
        crc.update(bytes, offset, length);
        size += length;
    }

    /** Throws what a write threw, for writers that may have swallowed it. */
    public void verify() throws IOException {
        if (failure instanceof IOException io) {
            throw io;
        } else if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
    }

    public long size() {
        return size;
    }

    public String crc32c() {
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
