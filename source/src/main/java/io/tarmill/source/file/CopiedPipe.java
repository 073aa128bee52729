package io.tarmill.source.file;

import java.io.Closeable;
import java.io.InputStream;

/** A pipe that has been read to its end, so that it can be read again. */
public record CopiedPipe(BufferedFile copy) implements SourceFile, Closeable {
    public CopiedPipe {
        copy.fetch(Long.MAX_VALUE, () -> false);
    }

    @Override
    public String shown() {
        return copy.file().shown();
    }

    @Override
    public String address() {
        return copy.file().address();
    }

    @Override
    public Version version() {
        return new Version(copy.size(), "");
    }

    @Override
    public InputStream read(long offset, long length) {
        return copy.read(offset, length);
    }

    @Override
    public void close() {
        copy.close();
    }
}
