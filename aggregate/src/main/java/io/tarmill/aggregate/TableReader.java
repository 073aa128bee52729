package io.tarmill.aggregate;

import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads one output for {@code csv}: a table with a header, or flat JSON objects. Values are never retyped. */
final class TableReader {
    private static final int UNNAMED = -1;
    private static final Pattern OTHER_JSON = Pattern.compile("\\s*(\\{|\\[\\s*($|[\\[\"]|-?[\\d.]+]?$))");

    interface Sink {
        /** The index of the column with this name. */
        int column(String name);

        void cell(int column, String value) throws IOException;

        void endRow() throws IOException;
    }

    private final Sink sink;
    private int[] columns = {};
    private int named;
    private long line;

    private TableReader(Sink sink) {
        this.sink = sink;
    }

    static void read(Text text, Sink sink) throws IOException {
        if (!text.isJson()) {
            new TableReader(sink).readTable(text);
            return;
        }
        JsonText.readFlat(text, new JsonText.Fields() {
            @Override
            public void field(String name, JsonToken kind, String value, long line) throws IOException {
                sink.cell(sink.column(name), kind == JsonToken.VALUE_NULL ? "" : value);
            }

            @Override
            public void endObject() throws IOException {
                sink.endRow();
            }
        });
    }

    private void readTable(Text text) throws IOException {
        Dialect dialect = Dialect.of(text.head());
        StrictReader characters = text.characters();
        try (CSVParser parser = CSVParser.parse(characters, dialect.format())) {
            Iterator<CSVRecord> records = parser.iterator();
            while (true) {
                line = parser.getCurrentLineNumber() + 1;
                characters.beginRow(line);
                if (!records.hasNext()) {
                    return;
                }
                String[] cells = records.next().values();
                if ((line == 1 && dialect.declared()) || Arrays.stream(cells).allMatch(String::isBlank)) {
                    continue;
                }
                if (columns.length == 0) {
                    readHeader(cells);
                } else {
                    readRow(cells);
                }
            }
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof CSVException
                    ? new BadOutput(line, "a quote is left open, or text follows a closing quote")
                    : e.getCause();
        }
    }

    private void readHeader(String[] cells) throws BadOutput {
        if (Arrays.stream(cells).map(String::strip).allMatch(Decimals::isNumber)) {
            throw new BadOutput(line, "the first row holds only numbers; begin the table with a header");
        } else if (OTHER_JSON.matcher(cells[0]).lookingAt()) {
            throw new BadOutput(line, "this is neither a table nor flat JSON objects; try the reducer jsonl");
        }
        Set<String> names = new HashSet<>();
        columns = new int[cells.length];
        for (int at = 0; at < cells.length; at++) {
            String name = plainBreaks(cells[at].strip());
            // R and pandas leave the column of the row names without a name.
            if (name.isEmpty() && at > 0) {
                columns[at] = UNNAMED;
            } else if (names.add(name)) {
                columns[at] = sink.column(name);
                named = at + 1;
            } else {
                throw new BadOutput(line, "two columns are named " + BadOutput.quote(name) + "; rename one");
            }
        }
    }

    private void readRow(String[] cells) throws IOException {
        if (cells.length != columns.length && cells.length != named) {
            throw new BadOutput(
                    line,
                    "a ragged row: it has " + cells.length + " fields and the header has " + columns.length
                            + "; quote values that hold the separator, and put nothing above the header");
        }
        for (int at = 0; at < cells.length; at++) {
            if (columns[at] != UNNAMED) {
                sink.cell(columns[at], plainBreaks(cells[at]));
            } else if (!cells[at].isBlank()) {
                throw new BadOutput(line, "column " + (at + 1) + " has a value but no name in the header");
            }
        }
        sink.endRow();
    }

    private static String plainBreaks(String cell) {
        return cell.replace("\r\n", "\n");
    }
}
