package io.tarmill.aggregate;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.concurrent.CancellationException;
import java.util.zip.CRC32C;

/** Counts and checksums what passes, and gives long writes a point at which to be cancelled. Closing does nothing. */
final class Metered extends OutputStream {
    private final OutputStream out;
    private final Runnable checkpoint;
    private final CRC32C crc = new CRC32C();
    private long size;

    Metered(OutputStream out, Runnable checkpoint) {
        this.out = out;
        this.checkpoint = checkpoint;
    }

    /** The checkpoint of a Spark task, which is cancelled by an interrupt. */
    static void checkInterrupt() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("interrupted");
        }
    }

    @Override
    public void write(int b) throws IOException {
        out.write(b);
        crc.update(b);
        size++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        checkpoint.run();
        out.write(bytes, offset, length);
        crc.update(bytes, offset, length);
        size += length;
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    long size() {
        return size;
    }

    String crc32c() {
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
