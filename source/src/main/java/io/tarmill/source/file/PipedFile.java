package io.tarmill.source.file;

import java.io.InputStream;
import org.apache.commons.io.input.CloseShieldInputStream;

/** Bytes that can be read once, from their start: a pipe, or a member of an archive. The stream is never closed. */
public record PipedFile(String shown, InputStream in) implements SourceFile {
    public static final String ADDRESS = "-";

    @Override
    public String address() {
        return ADDRESS;
    }

    @Override
    public Version version() {
        return new Version(-1, "");
    }

    @Override
    public boolean isPipe() {
        return true;
    }

    @Override
    public InputStream read(long offset, long length) {
        return SourceFailure.reading(shown, CloseShieldInputStream.wrap(in));
    }
}
