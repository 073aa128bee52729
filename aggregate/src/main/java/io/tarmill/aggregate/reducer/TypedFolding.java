package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.aggregate.io.WireIn;
import io.tarmill.aggregate.io.WireOut;
import io.tarmill.aggregate.typed.RowWriter;
import io.tarmill.aggregate.typed.Shape;
import io.tarmill.aggregate.typed.StoredRows;
import io.tarmill.tables.OutputFile;
import io.tarmill.tables.ReadOptions;
import io.tarmill.tables.RowReader;
import io.tarmill.tables.ValueKind;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * {@code parquet}, and the same rows in other formats. A partial is its columns, their shapes, then {@link StoredRows}.
 */
public record TypedFolding(ReadOptions options, Path scratch, RowWriter.Format format) implements Folding {
    private static final int LONGEST_LIST = 300;

    @Override
    public Fold start() {
        return new Gathering(new Header());
    }

    @Override
    public void merge(List<Partial> partials, OutputStream partial) throws IOException {
        WireOut out = new WireOut(partial);
        unite(partials).writeTo(out);
        out.flush();
        forEachPartial(partials, in -> in.transferTo(partial));
    }

    @Override
    public void render(List<Partial> partials, OutputStream aggregate) throws IOException {
        Header union = unite(partials);
        List<String> names = union.columns.names();
        union.columns.requireHeaders(options);
        List<String> shown = TableColumns.withFileColumn(names);
        keepAsText(shown, union);
        Map<String, RowWriter.Column> columns = new LinkedHashMap<>();
        for (int at = 0; at < names.size(); at++) {
            columns.put(names.get(at), new RowWriter.Column(at + 1, shown.get(at + 1), union.shape(at)));
        }
        RowWriter writer;
        try {
            writer = format.open(columns, aggregate);
        } catch (IllegalArgumentException e) {
            throw new ReducerFault(options.reducer(), "cannot write the table: " + e.getMessage());
        }
        forEachPartial(partials, in -> {
            for (StoredRows rows = new StoredRows(in); in.hasMore(); ) {
                writer.write(rows);
            }
        });
        writer.finish();
    }

    /** The columns that the user has named, and those whose points may mark thousands since others have commas. */
    private void keepAsText(List<String> shown, Header union) throws ReducerFault {
        for (String name : options.text()) {
            if (shown.size() > 1 && !shown.contains(name)) {
                throw new ReducerFault(
                        options.how(),
                        "names " + name + ", which is no column. Choose among "
                                + Words.cut(String.join(", ", shown), LONGEST_LIST, "..."));
            }
        }
        boolean commas = union.shapes.stream().anyMatch(Shape::hasDecimalCommas);
        for (int at = 0; at < shown.size() - 1; at++) {
            if (options.text().contains(shown.get(at + 1))
                    || (commas && union.shape(at).mayHaveThousands())) {
                union.shape(at).keepAsText();
            }
        }
    }

    private static Header unite(List<Partial> partials) throws IOException {
        Header union = new Header();
        for (Partial partial : partials) {
            try (WireIn in = new WireIn(partial.open())) {
                union.addAll(in);
            }
        }
        return union;
    }

    private static void forEachPartial(List<Partial> partials, IOConsumer<WireIn> rows) throws IOException {
        for (Partial partial : partials) {
            try (WireIn in = new WireIn(partial.open())) {
                new Header().addAll(in);
                rows.accept(in);
            }
        }
    }

    private static final class Header {
        final TableColumns columns = new TableColumns();
        private final List<Shape> shapes = new ArrayList<>();

        Shape shape(int column) {
            while (shapes.size() <= column) {
                shapes.add(new Shape());
            }
            return shapes.get(column);
        }

        void addAll(WireIn in) throws IOException {
            for (int column : columns.addAll(in)) {
                shape(column).addAll(in);
            }
        }

        void writeTo(WireOut out) throws IOException {
            columns.writeTo(out);
            int count = columns.names().size();
            for (int column = 0; column < count; column++) {
                shape(column).writeTo(out);
            }
        }
    }

    private final class Gathering extends RowGathering implements RowReader.Sink {
        private final Header header;

        /** The objects and lists that are open within the row, innermost first. */
        private final Deque<Shape> open = new ArrayDeque<>();

        private @Nullable OutputFile reading;
        private byte[] file = {};

        private boolean inInputRow;
        private boolean inTable;
        private @Nullable String name;

        Gathering(Header header) {
            super(header.columns, scratch);
            this.header = header;
        }

        /** An empty text that a function has returned is a value. */
        @Override
        boolean isEmpty(OutputFile source) {
            return super.isEmpty(source) && source.types().isEmpty();
        }

        @Override
        void read(OutputFile source) throws IOException {
            reading = source;
            file = source.file().getBytes(UTF_8);
            inTable = false;
            RowReader.read(source, options, this);
        }

        @Override
        public void column(String found, boolean guessed) {
            inTable = true;
            indexOf(found, guessed);
        }

        @Override
        public void beginRow() throws IOException {
            rows.bytes(file);
            inInputRow = true;
            RowReader.readInputRow(requireNonNull(reading), this);
            inInputRow = false;
        }

        @Override
        public void field(String found) {
            name = open.isEmpty() && !inInputRow ? TableColumns.besideRow(found, inputRow) : found;
        }

        @Override
        public void value(ValueKind kind, String text) throws IOException {
            StoredRows.write(kind, name, text, rows);
            if (kind == ValueKind.END) {
                open.poll();
                return;
            }
            Shape shape = name == null
                    ? open.element().element()
                    : open.isEmpty() ? shapeOf(name) : open.element().field(name);
            name = null;
            shape.see(kind, text);
            if (kind == ValueKind.OBJECT || kind == ValueKind.LIST) {
                open.push(shape);
            }
        }

        private Shape shapeOf(String called) {
            return header.shape(inTable ? header.columns.indexOf(called) : header.columns.indexOf(called, false));
        }

        @Override
        void writeHeader(WireOut out) throws IOException {
            header.writeTo(out);
        }
    }
}
