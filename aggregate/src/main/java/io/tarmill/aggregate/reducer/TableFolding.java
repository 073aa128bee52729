package io.tarmill.aggregate.reducer;

import io.tarmill.aggregate.io.CsvCells;
import io.tarmill.aggregate.io.WireIn;
import io.tarmill.aggregate.io.WireOut;
import io.tarmill.tables.OutputFile;
import io.tarmill.tables.ReadOptions;
import io.tarmill.tables.TableReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOFunction;

/**
 * {@code csv}. A partial is its columns, then rows: the file's cell, pairs of a column's index and its cell, and -1.
 */
record TableFolding(ReadOptions options, Path scratch) implements Folding {
    private static final int END_OF_ROW = -1;

    private interface Rows {
        /** Reads one row, whose indexes stand for these columns of the union. */
        void copy(WireIn in, int[] columns) throws IOException;
    }

    @Override
    public Fold start() {
        return new Gathering();
    }

    @Override
    public void merge(List<Partial> partials, OutputStream partial) throws IOException {
        WireOut out = new WireOut(partial);
        unite(partials, union -> {
            union.writeTo(out);
            return (in, columns) -> {
                out.bytes(in.bytes());
                for (long index = in.number(); index != END_OF_ROW; index = in.number()) {
                    out.number(columns[(int) index]);
                    out.bytes(in.bytes());
                }
                out.number(END_OF_ROW);
            };
        });
        out.flush();
    }

    @Override
    public void render(List<Partial> partials, OutputStream aggregate) throws IOException {
        WireOut out = new WireOut(aggregate);
        unite(partials, union -> {
            union.requireHeaders(options);
            List<String> names = union.names();
            CsvCells.writeRow(TableColumns.withFileColumn(names), out);
            byte[][] cells = new byte[names.size()][];
            byte[] empty = {};
            return (in, columns) -> {
                out.put(in.bytes());
                Arrays.fill(cells, empty);
                for (long index = in.number(); index != END_OF_ROW; index = in.number()) {
                    cells[columns[(int) index]] = in.bytes();
                }
                for (byte[] cell : cells) {
                    out.put(',');
                    out.put(cell);
                }
                out.put('\n');
            };
        });
        out.flush();
    }

    private static void unite(List<Partial> partials, IOFunction<TableColumns, Rows> writeHeader) throws IOException {
        TableColumns union = new TableColumns();
        List<int[]> columns = new ArrayList<>();
        // Each part is opened twice, since a connection that waits while gigabytes of others are read would be cut.
        for (Partial partial : partials) {
            try (WireIn in = new WireIn(partial.open())) {
                columns.add(union.addAll(in));
            }
        }
        Rows rows = writeHeader.apply(union);
        for (int at = 0; at < partials.size(); at++) {
            try (WireIn in = new WireIn(partials.get(at).open())) {
                new TableColumns().addAll(in);
                while (in.hasMore()) {
                    rows.copy(in, columns.get(at));
                }
            }
        }
    }

    private final class Gathering extends RowGathering implements TableReader.Sink {
        private byte[] file = {};
        private boolean inRow;

        Gathering() {
            super(new TableColumns(), scratch);
        }

        @Override
        void read(OutputFile source) throws IOException {
            file = CsvCells.encode(CsvCells.inert(source.file()));
            TableReader.read(source, options, this);
        }

        @Override
        public int column(String name, boolean guessed) {
            return indexOf(name, guessed);
        }

        @Override
        public void cell(int column, String value) throws IOException {
            if (!inRow) {
                rows.bytes(file);
                inRow = true;
                for (Map.Entry<String, String> given : inputRow.entrySet()) {
                    cell(columns.indexOf(given.getKey(), false), given.getValue());
                }
            }
            rows.number(column);
            rows.bytes(CsvCells.encode(value));
        }

        @Override
        public void endRow() throws IOException {
            if (inRow) {
                rows.number(END_OF_ROW);
                inRow = false;
            }
        }

        @Override
        void writeHeader(WireOut out) throws IOException {
            columns.writeTo(out);
        }
    }
}
