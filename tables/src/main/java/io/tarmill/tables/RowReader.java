package io.tarmill.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads one output as rows of typed values: a table, or JSON of any depth. An object is a row, and so is each
 * element of
 * an array that begins with one. Any other value is a row with the one column {@code value}.
 */
public final class RowReader {
    private static final String VALUE = "value";
    private static final Pattern LONE_SURROGATE = Pattern.compile("\\p{Cs}");
    private static final int LONGEST_ROW = 64 << 20;

    /** After {@link #field}, one value follows. An object's fields and a list's values are closed by an END. */
    public interface Sink {
        /** Announces a column of a table, and may come well before its values. */
        void column(String name, boolean guessed);

        void beginRow() throws IOException;

        void field(String name) throws IOException;

        /** The text is empty unless it is a scalar. */
        void value(ValueKind kind, String text) throws IOException;
    }

    private final JsonParser parser;
    private final Sink sink;
    private long rowLength;

    private RowReader(JsonParser parser, Sink sink) {
        this.parser = parser;
        this.sink = sink;
    }

    public static void read(OutputFile source, ReadOptions options, Sink sink) throws IOException {
        if (!source.types().isEmpty() && readReturned(source, options, sink)) {
            return;
        }
        OutputText text = OutputText.of(source, options.skip());
        if (text.isJson() || (!options.describesTable() && JsonText.looksLikeValues(text))) {
            JsonText.parse(text, parser -> new RowReader(parser, sink).documents(ValueTypes.PLAIN));
        } else if (!options.describesTable()
                && text.head().lines().allMatch(line -> !ValueKind.of(line).isText())) {
            bareValues(text.characters(), sink);
        } else {
            Cells cells = new Cells(sink);
            TableReader.readTable(text, options, cells);
            if (cells.names.size() == 1 && !cells.any && !options.describesTable()) {
                throw new BadOutput(
                        1,
                        BadOutput.quote(cells.names.get(0)) + " may be a value, or the header of an empty table. "
                                + options.headerOrNot());
            }
        }
    }

    /** Gives the fields of the input's row, if it is one. */
    public static void readInputRow(OutputFile source, Sink sink) throws IOException {
        OutputFile.TypedRow row = source.typedRow();
        if (row == null) {
            for (Map.Entry<String, String> given : source.row().entrySet()) {
                cell(given.getKey(), given.getValue(), sink);
            }
            return;
        }
        ValueTypes types = ValueTypes.parse(row.types());
        try (JsonParser parser = JsonText.parserOf(row.json())) {
            RowReader reader = new RowReader(parser, sink);
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                if (source.row().containsKey(name)) {
                    sink.field(name);
                    reader.value(types.field(name));
                }
                parser.skipChildren();
            }
        }
    }

    /**
     * A value that a function has returned is read as what it was. Returns false for text that the options call a
     * table.
     */
    private static boolean readReturned(OutputFile source, ReadOptions options, Sink sink) throws IOException {
        ValueTypes.OfOutput types = ValueTypes.OfOutput.parse(source.types());
        switch (types.form()) {
            case "text", "bytes", "npy" -> {
                if (types.form().equals("text") && options.describesTable()) {
                    return false;
                }
                wholeValue(source, types.form(), sink);
            }
            case "rows" ->
                JsonText.parse(OutputText.of(source, 0), parser -> {
                    RowReader reader = new RowReader(parser, sink);
                    for (long place = 0; parser.nextToken() != null; place++) {
                        reader.row(types.value().element(place));
                    }
                });
            default ->
                JsonText.parse(
                        OutputText.of(source, 0), parser -> new RowReader(parser, sink).documents(types.value()));
        }
        return true;
    }

    private static void wholeValue(OutputFile source, String form, Sink sink) throws IOException {
        if (source.size() > LONGEST_ROW) {
            throw new BadOutput(
                    0, "a value is longer than the limit of 64 MiB for a row; read it with results() or export");
        }
        byte[] bytes = source.bytes().readAllBytes();
        Optional<NpyArray> array = form.equals("npy") ? NpyArray.of(bytes) : Optional.empty();
        sink.beginRow();
        sink.field(VALUE);
        if (array.isPresent()) {
            array.get().writeTo(sink);
        } else if (form.equals("text")) {
            sink.value(ValueKind.TEXT, new String(bytes, UTF_8));
        } else {
            sink.value(ValueKind.BYTES, Base64.getEncoder().encodeToString(bytes));
        }
        sink.value(ValueKind.END, "");
    }

    /** Numbers and booleans in spellings that JSON lacks, such as {@code nan}, one in a line. */
    private static void bareValues(StrictReader characters, Sink sink) throws IOException {
        BufferedReader lines = new BufferedReader(characters);
        characters.beginRow(1);
        long number = 1;
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            characters.beginRow(++number);
            if (!line.isBlank()) {
                sink.beginRow();
                cell(VALUE, line, sink);
                sink.value(ValueKind.END, "");
            }
        }
    }

    /** Python spells a byte that is no text as half a surrogate pair. UTF-8 cannot hold that, so it stays spelt out. */
    static String encodable(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (Character.isSurrogate(text.charAt(at))) {
                return LONE_SURROGATE
                        .matcher(text)
                        .replaceAll(half ->
                                "\\\\u" + Integer.toHexString(half.group().charAt(0)));
            }
        }
        return text;
    }

    private static void cell(String name, String text, Sink sink) throws IOException {
        sink.field(name);
        sink.value(ValueKind.of(text), text);
    }

    private void documents(ValueTypes types) throws IOException {
        for (long lastLine = 0; parser.nextToken() != null; lastLine = JsonText.tokenLine(parser)) {
            JsonText.refuseSecondScalar(parser, lastLine);
            if (!parser.hasToken(JsonToken.START_ARRAY)) {
                row(types);
            } else if (parser.nextToken() == JsonToken.START_OBJECT || parser.hasToken(JsonToken.END_ARRAY)) {
                for (long place = 0; !parser.hasToken(JsonToken.END_ARRAY); parser.nextToken()) {
                    row(types.element(place++));
                }
            } else {
                beginRow();
                field(VALUE);
                restOfList(types);
                sink.value(ValueKind.END, "");
            }
        }
    }

    private void row(ValueTypes types) throws IOException {
        beginRow();
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            fields(types);
        } else {
            field(VALUE);
            value(types);
            sink.value(ValueKind.END, "");
        }
    }

    private void beginRow() throws IOException {
        rowLength = 0;
        sink.beginRow();
    }

    private void field(String name) throws IOException {
        rowLength += name.length();
        sink.field(name);
    }

    private void fields(ValueTypes types) throws IOException {
        Set<String> names = new HashSet<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonText.refuseRepeated(encodable(name), names, parser);
            field(encodable(name));
            parser.nextToken();
            value(types.field(name));
        }
        sink.value(ValueKind.END, "");
    }

    private void restOfList(ValueTypes types) throws IOException {
        sink.value(ValueKind.LIST, "");
        for (long place = 0; !parser.hasToken(JsonToken.END_ARRAY); parser.nextToken()) {
            value(types.element(place++));
        }
        sink.value(ValueKind.END, "");
    }

    private void value(ValueTypes types) throws IOException {
        JsonToken token = parser.currentToken();
        String text = encodable(JsonText.text(parser));
        rowLength += text.length() + 1L;
        if (rowLength > LONGEST_ROW) {
            throw new BadOutput(
                    JsonText.line(parser), "a row is longer than the limit of 64 MiB; use the reducer jsonl");
        } else if (token == JsonToken.START_OBJECT) {
            sink.value(ValueKind.OBJECT, "");
            fields(types);
        } else if (token == JsonToken.START_ARRAY) {
            parser.nextToken();
            restOfList(types);
        } else if (JsonText.isNull(token, text)) {
            sink.value(ValueKind.NULL, "");
        } else if (token == JsonToken.VALUE_NUMBER_FLOAT
                && types == ValueTypes.PLAIN
                && parser.getParsingContext().inRoot()
                && ValueKind.of(text) == ValueKind.FRACTION_OR_CODE) {
            // Alone in a line, it need not be JSON at all.
            sink.value(ValueKind.FRACTION_OR_CODE, text);
        } else {
            ValueKind plain = token == JsonToken.VALUE_STRING ? ValueKind.TEXT : ValueKind.of(token, text);
            sink.value(types.kind(plain, text), text);
        }
    }

    private static final class Cells implements TableReader.Sink {
        private final Sink sink;
        private final List<String> names = new ArrayList<>();
        private boolean inRow;
        private boolean any;

        Cells(Sink sink) {
            this.sink = sink;
        }

        @Override
        public int column(String name, boolean guessed) {
            sink.column(name, guessed);
            names.add(name);
            return names.size() - 1;
        }

        @Override
        public void cell(int column, String value) throws IOException {
            if (!inRow) {
                sink.beginRow();
                inRow = true;
                any = true;
            }
            RowReader.cell(names.get(column), value, sink);
        }

        @Override
        public void endRow() throws IOException {
            if (inRow) {
                sink.value(ValueKind.END, "");
                inRow = false;
            }
        }
    }
}
