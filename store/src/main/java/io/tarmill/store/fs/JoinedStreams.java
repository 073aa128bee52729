package io.tarmill.store.fs;

import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import org.apache.commons.io.function.IOSupplier;

/** Several streams, one after the other. Each is opened when its turn comes. */
public final class JoinedStreams extends BulkInputStream {
    private final Iterator<IOSupplier<InputStream>> rest;
    private InputStream in = InputStream.nullInputStream();

    public JoinedStreams(Iterator<IOSupplier<InputStream>> streams) {
        rest = streams;
    }

    @Override
    protected int readSome(byte[] into, int at, int length) throws IOException {
        int count = in.read(into, at, length);
        for (; count < 0 && rest.hasNext(); count = in.read(into, at, length)) {
            in.close();
            in = rest.next().get();
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
