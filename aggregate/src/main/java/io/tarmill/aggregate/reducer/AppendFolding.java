package io.tarmill.aggregate.reducer;

import io.tarmill.store.fs.Spool;
import io.tarmill.tables.OutputFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.function.IOBiConsumer;

/** {@code concat} and {@code jsonl}: what each file gives is put end to end. */
record AppendFolding(Path scratch, IOBiConsumer<OutputFile, OutputStream> copier) implements Folding {
    @Override
    public Fold start() {
        Spool spool = Folding.spoolIn(scratch);
        return new Fold() {
            @Override
            public void add(OutputFile source) throws IOException {
                copier.accept(source, spool);
            }

            @Override
            public void save(OutputStream partial) throws IOException {
                spool.writeTo(partial);
            }

            @Override
            public void close() throws IOException {
                spool.close();
            }
        };
    }

    @Override
    public void merge(List<Partial> partials, OutputStream partial) throws IOException {
        join(partials, partial);
    }

    static void join(List<? extends Partial> partials, OutputStream out) throws IOException {
        for (Partial partial : partials) {
            try (InputStream in = partial.open()) {
                in.transferTo(out);
            }
        }
    }
}
