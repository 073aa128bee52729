package io.tarmill.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * {@code csv}. A part is its column names, then rows: the file's cell, pairs of a column's index and its cell, and -1.
 */
record Tables(Path scratch) implements Folding {
    private static final String FILE = "file";
    private static final int END_OF_ROW = -1;

    private interface Rows {
        /** Reads one row, whose indexes stand for these columns of the union. */
        void copy(WireIn in, int[] columns) throws IOException;
    }

    private interface Header {
        Rows write(List<String> columns) throws IOException;
    }

    @Override
    public Fold start() {
        return new Gathering();
    }

    @Override
    public void merge(List<Part> parts, OutputStream part) throws IOException {
        WireOut out = new WireOut(part);
        unite(parts, names -> {
            writeNames(names, out);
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
    public void render(List<Part> parts, OutputStream aggregate) throws IOException {
        WireOut out = new WireOut(aggregate);
        unite(parts, names -> {
            Cells.writeRow(withFileColumn(names), out);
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

    /** A column of the user's that is also called "file" gets the first free name of "file_2", "file_3" and so on. */
    private static List<String> withFileColumn(List<String> names) {
        int number = 2;
        while (names.contains(FILE + "_" + number)) {
            number++;
        }
        List<String> header = new ArrayList<>(names);
        Collections.replaceAll(header, FILE, FILE + "_" + number);
        header.add(0, FILE);
        return header;
    }

    private static void unite(List<Part> parts, Header header) throws IOException {
        Map<String, Integer> union = new LinkedHashMap<>();
        List<int[]> columns = new ArrayList<>();
        // Each part is opened twice, since a connection that waits while gigabytes of others are read would be cut.
        for (Part part : parts) {
            try (WireIn in = new WireIn(part)) {
                columns.add(readNames(in).stream()
                        .mapToInt(name -> indexIn(union, name))
                        .toArray());
            }
        }
        Rows rows = header.write(List.copyOf(union.keySet()));
        for (int at = 0; at < parts.size(); at++) {
            try (WireIn in = new WireIn(parts.get(at))) {
                readNames(in);
                while (in.hasMore()) {
                    rows.copy(in, columns.get(at));
                }
            }
        }
    }

    private static int indexIn(Map<String, Integer> columns, String name) {
        return columns.computeIfAbsent(name, absent -> columns.size());
    }

    private static void writeNames(Collection<String> names, WireOut out) throws IOException {
        out.number(names.size());
        for (String name : names) {
            out.bytes(name.getBytes(UTF_8));
        }
    }

    private static List<String> readNames(WireIn in) throws IOException {
        List<String> names = new ArrayList<>();
        for (long left = in.number(); left > 0; left--) {
            names.add(new String(in.bytes(), UTF_8));
        }
        return names;
    }

    private final class Gathering implements Fold, TableReader.Sink {
        private final Map<String, Integer> columns = new LinkedHashMap<>();
        private final Spool spool = new Spool(scratch);
        private final WireOut rows = new WireOut(spool);
        private byte[] file = {};
        private boolean inRow;

        @Override
        public void add(Source source) throws IOException {
            file = Cells.encode(Cells.inert(source.file()));
            TableReader.read(Text.of(source), this);
        }

        @Override
        public int column(String name) {
            return indexIn(columns, name);
        }

        @Override
        public void cell(int column, String value) throws IOException {
            if (!inRow) {
                rows.bytes(file);
                inRow = true;
            }
            rows.number(column);
            rows.bytes(Cells.encode(value));
        }

        @Override
        public void endRow() throws IOException {
            if (inRow) {
                rows.number(END_OF_ROW);
                inRow = false;
            }
        }

        @Override
        public void save(OutputStream part) throws IOException {
            WireOut out = new WireOut(part);
            writeNames(columns.keySet(), out);
            out.flush();
            rows.flush();
            Appending.join(List.of(spool), part);
        }

        @Override
        public void close() throws IOException {
            spool.close();
        }
    }
}
