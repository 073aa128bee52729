package io.tarmill.tables;

import com.fasterxml.jackson.core.JsonToken;
import io.tarmill.tables.ReadOptions.Choice;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads a table, or flat JSON objects. Values are never retyped. */
public final class TableReader {
    private static final int UNNAMED = -1;
    private static final int ROWS_AHEAD = ReadOptions.MOST_HEADER_ROWS;
    private static final int MOST_COMMENTS = 100_000;

    public interface Sink {
        /** The index of the column with this name, which is a guess if it may as well be a value. */
        int column(String name, boolean guessed);

        void cell(int column, String value) throws IOException;

        void endRow() throws IOException;

        /** Comes before the cells that begin on this line. */
        default void atLine(long line) {}
    }

    private final ReadOptions options;
    private final Dialect dialect;
    private final StrictReader characters;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;

    /** Most writers of other separators than , and ; know no quoting. A row that needs its quotes ends the doubt. */
    private boolean quotesInDoubt;

    /** The first row that was not read for the header. */
    private @Nullable TableRow ahead;

    private long headerLine;
    private int[] columns = {};
    private int named;

    private TableReader(OutputText text, ReadOptions options) throws IOException {
        this.options = options;
        dialect = Dialect.of(text.head(), options);
        characters = text.characters();
        parser = CSVParser.parse(characters, dialect.format(options.quotes() != Choice.NO));
        records = parser.iterator();
        quotesInDoubt = options.quotes() == Choice.UNSAID && !",;".contains(dialect.separator());
    }

    /** Reads what a program has written. Each row is data, unless the options say that the last holds totals. */
    public static void read(OutputFile source, ReadOptions options, Sink sink) throws IOException {
        read(OutputText.of(source, options.skip()), options, sink, null);
    }

    /** Reads what a person has made, who may have put totals below it. */
    public static void readSheet(InputStream table, ReadOptions options, Sink sink) throws IOException {
        OutputFile source = new OutputFile(0, "", Long.MAX_VALUE, table, Map.of());
        read(
                OutputText.of(source, options.skip()),
                options,
                sink,
                options.totals() == Choice.UNSAID ? new TotalsRow() : null);
    }

    private static void read(OutputText text, ReadOptions options, Sink sink, @Nullable TotalsRow totals)
            throws IOException {
        if (!text.isJson()) {
            new TableReader(text, options).readRows(sink, totals);
            return;
        }
        JsonText.readFlat(text, new JsonText.Fields() {
            @Override
            public void field(String name, JsonToken kind, String value, long line) throws IOException {
                sink.atLine(line);
                sink.cell(sink.column(name, false), JsonText.isNull(kind, value) ? "" : value);
            }

            @Override
            public void endObject() throws IOException {
                sink.endRow();
            }
        });
    }

    static void readTable(OutputText text, ReadOptions options, Sink sink) throws IOException {
        new TableReader(text, options).readRows(sink, null);
    }

    static TableLayout layout(OutputText text, ReadOptions options) throws IOException {
        TableReader reader = new TableReader(text, options);
        List<TableRow> data = reader.readHeader().rows();
        TableRow first = data.isEmpty() ? reader.ahead : data.get(0);
        return new TableLayout(
                reader.dialect.separator(),
                options.quotes() != Choice.NO,
                first == null ? Long.MAX_VALUE : first.line() - 1);
    }

    private TableHeader.Found readHeader() throws IOException {
        List<TableRow> first = new ArrayList<>();
        TableRow row = next();
        for (int plain = 0; row != null && plain < ROWS_AHEAD && first.size() < MOST_COMMENTS; row = next()) {
            first.add(row);
            plain += plain == 0 && row.cells()[0].startsWith("#") ? 0 : 1;
        }
        ahead = row;
        TableHeader.Found header = new TableHeader(first, dialect, options).find();
        int above = first.size() - header.rows().size();
        headerLine = above == 0 ? 1 : first.get(above - 1).line();
        return header;
    }

    private void readRows(Sink sink, @Nullable TotalsRow totals) throws IOException {
        TableHeader.Found header = readHeader();
        name(header, sink);
        Iterator<TableRow> early =
                Stream.concat(header.rows().stream(), Stream.ofNullable(ahead)).iterator();
        for (TableRow row = early.hasNext() ? early.next() : null; row != null; ) {
            TableRow following = early.hasNext() ? early.next() : next();
            if (following == null
                    && (totals == null ? options.totals() == Choice.YES : totals.is(row, dialect, options))) {
                return;
            } else if (totals != null) {
                totals.add(row);
            }
            write(row, sink);
            row = following;
        }
    }

    private @Nullable TableRow next() throws IOException {
        while (true) {
            long line = parser.getCurrentLineNumber() + 1;
            characters.beginRow(line);
            try {
                if (!records.hasNext()) {
                    return null;
                }
            } catch (UncheckedIOException e) {
                throw e.getCause() instanceof CSVException
                        ? new BadOutput(
                                line,
                                "a quote is left open, or text follows a closing quote. Double the quotes inside a"
                                        + " quoted value, or use " + options.spelled("no-quotes")
                                        + " if nothing is quoted")
                        : e.getCause();
            }
            String[] cells = records.next().values();
            if (dialect.separator().equals(" ")) {
                cells = Arrays.stream(cells).filter(Objects::nonNull).toArray(String[]::new);
            }
            TableRow row = new TableRow(line, cells);
            if (quotesInDoubt && parser.getCurrentLineNumber() > line) {
                refuseSwallowedRows(row);
                quotesInDoubt = false;
            }
            for (int at = 0; quotesInDoubt && at < cells.length; at++) {
                quotesInDoubt = !cells[at].contains(dialect.separator());
            }
            if (row.filled() > 0 && !(line == 1 && dialect.declared())) {
                return row;
            }
        }
    }

    /** A quoted value that spans lines, each of which would be a whole row by itself. */
    private void refuseSwallowedRows(TableRow row) throws BadOutput {
        int[] counts = row.text(dialect)
                .lines()
                .filter(line -> !line.isEmpty())
                .mapToInt(line -> StringUtils.countMatches(line, dialect.separator()))
                .toArray();
        if (counts.length > 1
                && counts[0] > 0
                && Arrays.stream(counts).allMatch(count -> count == counts[0])
                && (counts[0] + 1 == row.width() || counts[0] + 1 == columns.length)) {
            throw new BadOutput(
                    row.line(),
                    "a quote opens a value that takes in " + counts.length + " lines, which may as well be rows."
                            + " Use " + options.spelled("no-quotes") + " if nothing is quoted, else "
                            + options.spelled("quotes"));
        }
    }

    private void name(TableHeader.Found header, Sink sink) throws BadOutput {
        Set<String> names = new HashSet<>();
        columns = new int[header.names().size()];
        for (int at = 0; at < columns.length; at++) {
            String name = plainBreaks(header.names().get(at));
            // R and pandas leave the column of the row names without a name.
            if (name.isEmpty() && at > 0) {
                columns[at] = UNNAMED;
            } else if (names.add(name)) {
                columns[at] = sink.column(name, header.guessed());
                named = at + 1;
            } else {
                throw new BadOutput(
                        headerLine,
                        "two columns are named " + BadOutput.quote(name) + "; rename one, or use "
                                + options.spelled("no-header") + " if this row is data");
            }
        }
    }

    private void write(TableRow row, Sink sink) throws IOException {
        String[] cells = row.cells();
        if (cells.length != columns.length && cells.length != named) {
            throw new BadOutput(
                    row.line(),
                    "a ragged row: it has " + cells.length + " fields and the table has " + columns.length
                            + " columns; "
                            + (cells.length < named
                                    ? "give it a separator for each empty field, or take it out if it is a note"
                                    : "quote values that hold the separator")
                            + (options.separator().isEmpty() && named == 1
                                    ? ". The option sep=X names another separator"
                                    : ""));
        }
        sink.atLine(row.line());
        for (int at = 0; at < cells.length; at++) {
            if (columns[at] != UNNAMED) {
                sink.cell(columns[at], plainBreaks(cells[at]));
            } else if (!cells[at].isBlank()) {
                throw new BadOutput(
                        row.line(),
                        "column " + (at + 1) + " has a value but no name in the header; name it in a single header"
                                + " row, or use " + options.spelled("no-header") + " if there is none");
            }
        }
        sink.endRow();
    }

    private static String plainBreaks(String cell) {
        return cell.replace("\r\n", "\n");
    }
}
