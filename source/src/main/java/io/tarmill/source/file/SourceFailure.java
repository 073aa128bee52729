package io.tarmill.source.file;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.BulkInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;

/**
 * A file of the source cannot be had. It is unchecked so that no decoder's caller takes it for damage, and it tells a
 * fault of the source from one of the workspace.
 */
public final class SourceFailure extends UncheckedIOException {
    private static final long serialVersionUID = 1L;

    public enum Reason {
        MISSING,
        /** What was read of it is worthless. */
        CHANGED,
        /** It is an archive that is cut or damaged at some member. */
        DAMAGED,
        /** It should be an archive, and cannot even be opened as one. */
        MALFORMED,
        UNREADABLE
    }

    public final Reason reason;

    /** The message names the file, and has no full stop at its end. */
    public SourceFailure(Reason reason, String message) {
        super(message, new IOException(message));
        this.reason = reason;
    }

    public static SourceFailure changed(String file) {
        return new SourceFailure(Reason.CHANGED, file + " changed while it was being read");
    }

    public static SourceFailure missing(String file) {
        return new SourceFailure(Reason.MISSING, file + " does not exist");
    }

    /** Makes a call on a storage, whose failures have messages that are fit to show. */
    public static <T> T calling(String file, IOSupplier<T> call) {
        try {
            return call.get();
        } catch (NoSuchFileException e) {
            throw missing(file);
        } catch (IOException e) {
            throw new SourceFailure(Reason.UNREADABLE, requireNonNullElse(e.getMessage(), "cannot read " + file));
        }
    }

    /** The same stream, with its failures as {@link #calling} throws them. */
    public static InputStream reading(String file, InputStream in) {
        return new BulkInputStream() {
            @Override
            protected int readSome(byte[] into, int at, int length) {
                return calling(file, () -> in.read(into, at, length));
            }

            @Override
            public long skip(long length) {
                return calling(file, () -> in.skip(length));
            }

            @Override
            public void close() {
                IOUtils.closeQuietly(in);
            }
        };
    }
}
