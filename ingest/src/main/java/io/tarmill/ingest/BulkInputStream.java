package io.tarmill.ingest;

import java.io.IOException;
import java.io.InputStream;

/** A stream that only has to say how it reads many bytes. */
abstract class BulkInputStream extends InputStream {
    /** Reads at least one byte, or returns -1; {@code length} is positive. */
    abstract int readSome(byte[] into, int at, int length) throws IOException;

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return readSome(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public final int read(byte[] into, int at, int length) throws IOException {
        return length == 0 ? 0 : readSome(into, at, length);
    }
}
