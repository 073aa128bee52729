package io.tarmill.store.fs;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.ThreadLocalRandom;

/** A file being written. It appears only on {@link #commit}; closing it before that discards it. Not buffered. */
public abstract class Upload extends OutputStream {
    private boolean ended;

    /** Forces the bytes to the storage, folder entry included, and makes the file appear. */
    public final void commit() throws IOException {
        publish();
        ended = true;
    }

    @Override
    public final void close() throws IOException {
        if (!ended) {
            ended = true;
            discard();
        }
    }

    @Override
    public final void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public abstract void write(byte[] bytes, int offset, int length) throws IOException;

    protected abstract void publish() throws IOException;

    protected abstract void discard() throws IOException;

    static String unfinishedName() {
        return Storage.UNFINISHED + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }
}
