package io.tarmill.aggregate.reducer;

import io.tarmill.store.fs.Spool;
import io.tarmill.tables.OutputFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One reducer at work, in one thread. Its partial results are streams, so that none has to fit in memory. */
public interface Folding {
    /** How many partials are merged at once. */
    int FAN_IN = 32;

    /** A partial result. It may be read more than once. */
    interface Partial {
        InputStream open() throws IOException;
    }

    /** Takes in the outputs of one run of files. After a {@code BadOutput} it is only fit to be closed. */
    interface Fold extends Closeable {
        void add(OutputFile source) throws IOException;

        /** Ends the run, and says why for inputs that only now turn out to be unreadable; maybe not for all. */
        default Map<Integer, String> seal() throws IOException {
            return Map.of();
        }

        void save(OutputStream partial) throws IOException;
    }

    /** For what a fold has made so far. */
    static Spool spoolIn(Path scratch) {
        return new Spool(scratch, 1 << 19, failure -> failure);
    }

    Fold start() throws IOException;

    /** Joins consecutive partials into one. */
    void merge(List<Partial> partials, OutputStream partial) throws IOException;

    /** Joins consecutive partials into the aggregate. */
    default void render(List<Partial> partials, OutputStream aggregate) throws IOException {
        merge(partials, aggregate);
    }
}
