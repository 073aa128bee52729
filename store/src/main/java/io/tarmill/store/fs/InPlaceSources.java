package io.tarmill.store.fs;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;

/** The way to the inputs that lie in their sources. It can be sent to another machine, and may hold secrets. */
public interface InPlaceSources extends Serializable, Closeable {
    Reader reader();

    /** Throws an {@link InPlaceFailure} unless the file is there, and as it was. */
    void check(StampedFile file) throws IOException;

    /** For one thread. It keeps what it has decoded last, for the inputs that lie next to each other. */
    interface Reader extends Closeable {
        /**
         * Writes an input, and returns it {@link InPlace#measured}. What was written is worthless after an {@link
         * InPlaceFailure}.
         */
        InPlace copy(InPlace input, OutputStream out) throws IOException;
    }
}
