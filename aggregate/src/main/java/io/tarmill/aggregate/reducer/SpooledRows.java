package io.tarmill.aggregate.reducer;

import io.tarmill.aggregate.io.WireOut;
import io.tarmill.store.fs.Spool;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.apache.commons.io.function.IOConsumer;

/** The rows of a table, held back until the header that goes before them is known. */
final class SpooledRows implements Closeable {
    final WireOut out;
    private final Spool spool;

    SpooledRows(Path scratch) {
        spool = Folding.spoolIn(scratch);
        out = new WireOut(spool);
    }

    void save(IOConsumer<WireOut> header, OutputStream part) throws IOException {
        WireOut start = new WireOut(part);
        header.accept(start);
        start.flush();
        out.flush();
        spool.writeTo(part);
    }

    @Override
    public void close() {
        spool.close();
    }
}
