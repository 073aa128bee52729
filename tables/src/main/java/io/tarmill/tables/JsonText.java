package io.tarmill.tables;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.function.IOConsumer;

/** Reads JSON outputs token by token, so that numbers keep their spelling and no document has to fit in memory. */
public final class JsonText {
    /** JSON has no word for infinity, but its readers take a number this large for it. */
    public static final String TOO_LARGE = "1e999";

    private static final String INFINITY = "Infinity";
    private static final int DEEPEST = 500;
    private static final int LONGEST_WORD = 16;

    /** Repeated names are looked for among this many of one object, which bounds the memory. */
    private static final int NAMES_COMPARED = 200_000;

    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(DEEPEST)
                    .maxNumberLength(Decimals.LIMIT)
                    .maxStringLength(OutputText.LONGEST)
                    .build())
            .rootValueSeparator("")
            .build();

    /** Takes the fields of flat objects. */
    interface Fields {
        void field(String name, JsonToken kind, String value, long line) throws IOException;

        default void endObject() throws IOException {}
    }

    private JsonText() {}

    /** Writes one line for each document in an output. */
    public static void copyAsLines(OutputFile source, OutputStream out) throws IOException {
        parse(OutputText.of(source, 0), parser -> {
            try (JsonGenerator json = FACTORY.createGenerator(out)) {
                long lastLine = 0;
                while (parser.nextToken() != null) {
                    refuseSecondScalar(parser, lastLine);
                    json.writeStartObject();
                    json.writeStringField("file", source.file());
                    json.writeFieldName("value");
                    copyValue(parser, json);
                    json.writeEndObject();
                    json.writeRaw('\n');
                    lastLine = tokenLine(parser);
                }
            }
        });
    }

    /** Gives each object as one line, whether they stand one after another or in an array. */
    public static void readObjects(InputStream in, IOConsumer<String> objects) throws IOException {
        parse(OutputText.of(new OutputFile(0, "", Long.MAX_VALUE, in, Map.of()), 0), parser -> {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.START_OBJECT) {
                    StringWriter line = new StringWriter();
                    try (JsonGenerator json = FACTORY.createGenerator(line)) {
                        copyValue(parser, json);
                    }
                    objects.accept(RowReader.encodable(line.toString()));
                } else if (token.isScalarValue()) {
                    throw noObject(parser);
                }
            }
        });
    }

    private static BadOutput noObject(JsonParser parser) throws IOException {
        return new BadOutput(line(parser), BadOutput.quote(parser.getText()) + " stands where a JSON object should");
    }

    static JsonParser parserOf(String json) throws IOException {
        return FACTORY.createParser(json);
    }

    /** Where the current token begins. The parser itself is past the line end that has closed a number. */
    static long tokenLine(JsonParser parser) {
        return parser.currentTokenLocation().getLineNr();
    }

    static void refuseSecondScalar(JsonParser parser, long lastLine) throws BadOutput {
        if (parser.currentToken().isScalarValue() && tokenLine(parser) == lastLine) {
            throw new BadOutput(lastLine, "several JSON values on one line; put them in an array");
        }
    }

    /**
     * Whether the start of an output is JSON values. R quotes the name of a table's only column, so a string that
     * scalars follow is none.
     */
    static boolean looksLikeValues(OutputText text) throws IOException {
        String head = text.head();
        int scalars = 0;
        int containers = 0;
        try (JsonParser parser = FACTORY.createParser(head)) {
            try {
                for (long lastLine = 0; parser.nextToken() != null; lastLine = tokenLine(parser)) {
                    refuseSecondScalar(parser, lastLine);
                    scalars += parser.currentToken().isScalarValue() ? 1 : 0;
                    containers += parser.currentToken().isScalarValue() ? 0 : 1;
                    parser.skipChildren();
                }
            } catch (JsonProcessingException | BadOutput e) {
                // The head may end in the middle of a word.
                if (head.length() < OutputText.HEAD
                        || parser.currentLocation().getCharOffset() < OutputText.HEAD - LONGEST_WORD) {
                    return false;
                }
            }
        }
        return containers > 0 || scalars == 1 || !head.stripLeading().startsWith("\"");
    }

    private static void copyValue(JsonParser parser, JsonGenerator json) throws IOException {
        int depth = 0;
        do {
            depth += parser.currentToken().isStructStart()
                    ? 1
                    : parser.currentToken().isStructEnd() ? -1 : 0;
            if (!parser.currentToken().isNumeric()) {
                json.copyCurrentEvent(parser);
            } else if (isNull(parser.currentToken(), parser.getText())) {
                json.writeNull();
            } else {
                json.writeNumber(text(parser).replace(INFINITY, TOO_LARGE));
            }
        } while (depth > 0 && parser.nextToken() != null);
    }

    /** Python writes NaN, which JSON has no way to say. */
    static boolean isNull(JsonToken kind, String text) {
        return kind == JsonToken.VALUE_NULL || (kind.isNumeric() && text.equals("NaN"));
    }

    /** That of the current token, with one spelling for infinity. */
    static String text(JsonParser parser) throws IOException {
        String text = parser.getText();
        boolean infinite = parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT)
                && (text.indexOf('I') >= 0 || text.equals(TOO_LARGE) || text.equals("-" + TOO_LARGE));
        return infinite ? (text.startsWith("-") ? "-" : "") + INFINITY : text;
    }

    /** Reads flat objects that stand one after another, or in an array. */
    static void readFlat(OutputText text, Fields fields) throws IOException {
        parse(text, parser -> {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.START_OBJECT) {
                    readObject(parser, fields);
                } else if (token.isScalarValue()) {
                    throw noObject(parser);
                }
            }
        });
    }

    private static void readObject(JsonParser parser, Fields fields) throws IOException {
        Set<String> names = new HashSet<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken kind = parser.nextToken();
            if (!kind.isScalarValue()) {
                throw new BadOutput(
                        line(parser),
                        "the value of " + BadOutput.quote(name)
                                + " is nested; write a flat object, or use the reducer jsonl");
            }
            refuseRepeated(name, names, parser);
            fields.field(name, kind, text(parser), line(parser));
        }
        fields.endObject();
    }

    static void refuseRepeated(String name, Set<String> names, JsonParser parser) throws BadOutput {
        if (names.size() < NAMES_COMPARED ? !names.add(name) : names.contains(name)) {
            throw new BadOutput(line(parser), "an object has the name " + BadOutput.quote(name) + " twice");
        }
    }

    @SuppressWarnings("deprecation") // The method's new name is missing from the Jackson of older Sparks.
    static long line(JsonParser parser) {
        return parser.getCurrentLocation().getLineNr();
    }

    static void parse(OutputText text, IOConsumer<JsonParser> reading) throws IOException {
        try (JsonParser parser = FACTORY.createParser(text.characters())) {
            try {
                reading.accept(parser);
            } catch (JsonProcessingException e) {
                throw new BadOutput(line(parser), explain(e));
            }
        }
    }

    /** Jackson's message, less its advice to programmers. */
    private static String explain(JsonProcessingException e) {
        String said = requireNonNullElse(e.getOriginalMessage(), "");
        if (e instanceof StreamConstraintsException) {
            return said.toLowerCase(Locale.ROOT).contains("depth")
                    ? "JSON is nested deeper than the limit of " + DEEPEST
                    : "a JSON value is longer than the limit (1,000 digits, or 16 MiB of text)";
        } else if (e instanceof JsonEOFException || said.startsWith("Unexpected end-of-input")) {
            return "the JSON is cut short";
        }
        return "not valid JSON: " + said.replaceFirst("(?s)(: enable `| \\(for | \\(not recognized |: was exp).*", "");
    }
}
