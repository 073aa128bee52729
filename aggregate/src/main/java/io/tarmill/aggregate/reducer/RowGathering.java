package io.tarmill.aggregate.reducer;

import io.tarmill.aggregate.io.WireOut;
import io.tarmill.store.fs.Spool;
import io.tarmill.tables.OutputFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;

/** A fold that gathers rows, which are held back until the header that goes before them is known. */
abstract class RowGathering implements Folding.Fold {
    final TableColumns columns;
    final WireOut rows;

    /** The values of the input whose output is being read, if that is a row of a table. */
    Map<String, String> inputRow = Map.of();

    private final Spool spool;

    RowGathering(TableColumns columns, Path scratch) {
        this.columns = columns;
        spool = Folding.spoolIn(scratch);
        rows = new WireOut(spool);
    }

    boolean isEmpty(OutputFile source) {
        return source.size() == 0;
    }

    /** Writes the rows of an output that is not empty. */
    abstract void read(OutputFile source) throws IOException;

    abstract void writeHeader(WireOut out) throws IOException;

    final int indexOf(String name, boolean guessed) {
        return columns.indexOf(TableColumns.besideRow(name, inputRow), guessed);
    }

    @Override
    public final void add(OutputFile source) throws IOException {
        inputRow = source.row();
        if (!isEmpty(source)) {
            inputRow.keySet().forEach(name -> columns.indexOf(name, false));
            columns.countTable();
            read(source);
        }
    }

    @Override
    public final void save(OutputStream partial) throws IOException {
        WireOut start = new WireOut(partial);
        writeHeader(start);
        start.flush();
        rows.flush();
        spool.writeTo(partial);
    }

    @Override
    public final void close() {
        spool.close();
    }
}
