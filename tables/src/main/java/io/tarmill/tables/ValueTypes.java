package io.tarmill.tables;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What the JSON of a returned value leaves unsaid. {@code tarmill_values.py} has the spelling. */
final class ValueTypes {
    static final ValueTypes PLAIN = new ValueTypes();

    private String scalar = "";
    private final Map<String, ValueTypes> fields = new HashMap<>();

    /** By the place in the list from which on they hold. */
    private final NavigableMap<Long, ValueTypes> elements = new TreeMap<>();

    private ValueTypes() {}

    /**
     * Those of a whole output.
     *
     * @param form how the value is stored: as bytes, text, npy or rows in lines, or else as one JSON document
     */
    record OfOutput(String form, ValueTypes value) {
        static OfOutput parse(String json) throws IOException {
            try (JsonParser parser = JsonText.parserOf(json)) {
                parser.nextToken();
                String form = String.valueOf(parser.nextTextValue());
                parser.nextToken();
                return new OfOutput(form, read(parser));
            }
        }
    }

    static ValueTypes parse(String json) throws IOException {
        try (JsonParser parser = JsonText.parserOf(json)) {
            parser.nextToken();
            return read(parser);
        }
    }

    private static ValueTypes read(JsonParser json) throws IOException {
        ValueTypes types = new ValueTypes();
        if (json.hasToken(JsonToken.VALUE_STRING)) {
            types.scalar = json.getText();
        } else if (json.hasToken(JsonToken.START_OBJECT)) {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                types.fields.put(name, read(json));
            }
        } else if (json.hasToken(JsonToken.START_ARRAY)) {
            boolean array = "array".equals(json.nextTextValue());
            for (long place = 0; !json.hasToken(JsonToken.END_ARRAY) && json.nextToken() != JsonToken.END_ARRAY; ) {
                if (json.hasToken(JsonToken.VALUE_NUMBER_INT)) {
                    place += json.getLongValue();
                } else {
                    types.elements.putIfAbsent(place, read(json));
                    json.clearCurrentToken();
                }
            }
            return array ? types.element(0) : types;
        }
        return types;
    }

    ValueTypes field(String name) {
        return fields.getOrDefault(name, PLAIN);
    }

    ValueTypes element(long place) {
        return elements.isEmpty()
                ? PLAIN
                : requireNonNull(elements.floorEntry(place)).getValue();
    }

    /** That of a scalar which would otherwise be of the {@code plain} kind. */
    ValueKind kind(ValueKind plain, String text) {
        return switch (scalar) {
            case "bytes" -> plain == ValueKind.TEXT ? ValueKind.BYTES : plain;
            case "date", "datetime" -> plain == ValueKind.TEXT ? Timestamps.kindOf(text) : plain;
            case "decimal" -> plain.isNumber() && !ValueKind.isInfinity(text) ? ValueKind.EXACT : plain;
            default -> plain;
        };
    }
}
