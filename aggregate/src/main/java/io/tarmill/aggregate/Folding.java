package io.tarmill.aggregate;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/** One reducer at work, in one thread. Its partial results are streams, so that none has to fit in memory. */
interface Folding {
    /** A partial result. It may be read more than once. */
    interface Part {
        InputStream open() throws IOException;
    }

    /** One file's output. */
    record Source(int input, String file, long size, InputStream bytes) {}

    /** Takes in the outputs of one run of files. After a {@link BadOutput} it is only fit to be closed. */
    interface Fold extends Closeable {
        void add(Source source) throws IOException;

        /** Ends the run, and says why for each input that only now turns out to be unreadable. */
        default Map<Integer, String> seal() throws IOException {
            return Map.of();
        }

        void save(OutputStream part) throws IOException;
    }

    Fold start() throws IOException;

    /** Joins consecutive parts into one. */
    void merge(List<Part> parts, OutputStream part) throws IOException;

    /** Joins consecutive parts into the aggregate. */
    default void render(List<Part> parts, OutputStream aggregate) throws IOException {
        merge(parts, aggregate);
    }
}
