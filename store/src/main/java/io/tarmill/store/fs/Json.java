package io.tarmill.store.fs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Records as JSON. Unknown fields are passed over, so that a later release can add some. */
public final class Json {
    private static final ObjectMapper MAPPER =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Json() {}

    public static String line(Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Indented, for a file that people may open. */
    public static byte[] pretty(Object value) throws IOException {
        return (MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value) + "\n").getBytes(UTF_8);
    }

    public static <T> T parse(String json, Class<T> type) throws IOException {
        return MAPPER.readValue(json, type);
    }

    /** The JSON of a value as a user types it: that text if it is JSON, and else a string. */
    public static String valueOrText(String typed) {
        return isValue(typed) ? typed.strip() : line(typed);
    }

    /** An object, given the JSON of each value. */
    public static String object(Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field -> quoted(field.getKey()) + ": " + field.getValue())
                .collect(Collectors.joining(", ", "{", "}"));
    }

    /** Whether a text is one JSON value, and nothing else. */
    private static boolean isValue(String text) {
        try {
            return !MAPPER.reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(text)
                    .isMissingNode();
        } catch (JsonProcessingException e) {
            return false;
        }
    }

    /** The strings in a JSON value, at any depth. */
    public static List<String> textsIn(String value) {
        List<String> texts = new ArrayList<>();
        try (JsonParser parser = MAPPER.createParser(value)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token == JsonToken.VALUE_STRING) {
                    texts.add(parser.getText());
                }
            }
        } catch (IOException e) {
            throw new IllegalArgumentException(e);
        }
        return texts;
    }

    /** As {@link #line} for a text, and cheap enough for each file. */
    public static String quoted(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    /** What {@link #line} writes as this very text. */
    public static Object verbatim(String json) {
        return new RawValue(json);
    }

    /** The fields of an object in its order, each as text: a string as it is, null as empty, and all else as JSON. */
    public static Map<String, String> strings(byte[] json) throws IOException {
        Map<String, String> fields = new LinkedHashMap<>();
        try (JsonParser parser = MAPPER.createParser(json)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                JsonToken value = parser.nextToken();
                fields.put(
                        name,
                        value.isStructStart()
                                ? textOfValue(parser, json)
                                : value == JsonToken.VALUE_NULL ? "" : parser.getText());
            }
        }
        return fields;
    }

    /** The fields of an object in its order, each as JSON. {@link #object} joins them again. */
    public static Map<String, String> fields(String object) throws IOException {
        byte[] json = object.getBytes(UTF_8);
        Map<String, String> fields = new LinkedHashMap<>();
        try (JsonParser parser = MAPPER.createParser(json)) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                fields.put(name, textOfValue(parser, json));
            }
        }
        return fields;
    }

    /** The value that a parser of these bytes is at, as it is written there. The parser goes to its end. */
    public static String textOfValue(JsonParser parser, byte[] json) throws IOException {
        int start = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren().finishToken();
        return new String(json, start, (int) parser.currentLocation().getByteOffset() - start, UTF_8);
    }

    /** Reads a file, if it is there. It may be replaced at any moment, which breaks a read on S3, HDFS and NFS. */
    public static <T> Optional<T> read(Storage storage, String path, Class<T> type) throws IOException {
        for (int tries = 1; ; tries++) {
            try {
                return Optional.ofNullable(MAPPER.readValue(storage.readAll(path), type));
            } catch (NoSuchFileException e) {
                return Optional.empty();
            } catch (IOException e) {
                if (tries == 3) {
                    throw e instanceof JsonProcessingException
                            ? new IOException(
                                    storage.describe(path) + " is not the JSON that tarmill wrote. "
                                            + "Restore it from a copy, or start in a new workspace",
                                    e)
                            : e;
                }
            }
        }
    }
}
