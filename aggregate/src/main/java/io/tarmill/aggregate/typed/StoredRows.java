package io.tarmill.aggregate.typed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tarmill.aggregate.io.WireIn;
import io.tarmill.aggregate.io.WireOut;
import io.tarmill.tables.JsonText;
import io.tarmill.tables.ValueKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows as a partial holds them: the file's name, then fields up to an END. A field is its value's kind, its name
 * and the value; in a list there is no name. A scalar is its text, and an object or a list runs up to an END.
 */
@SuppressWarnings("EnumOrdinal") // Partials are a cache.
public record StoredRows(WireIn in) {
    private static final List<ValueKind> KINDS = List.of(ValueKind.values());

    /** {@code name} is null in a list. */
    public static void write(ValueKind kind, @Nullable String name, String text, WireOut out) throws IOException {
        out.number(kind.ordinal());
        if (name != null) {
            out.bytes(name.getBytes(UTF_8));
        }
        if (hasText(kind)) {
            out.bytes(text.getBytes(UTF_8));
        }
    }

    ValueKind kind() throws IOException {
        return KINDS.get((int) in.number());
    }

    String text() throws IOException {
        return new String(in.bytes(), UTF_8);
    }

    /** Passes over a value that counts as null. */
    void skip(ValueKind kind) throws IOException {
        if (hasText(kind)) {
            in.bytes();
        }
    }

    /** Copies a value in its own type. */
    void copy(ValueKind kind, JsonGenerator json) throws IOException {
        switch (kind) {
            case OBJECT -> {
                json.writeStartObject();
                for (ValueKind inner = kind(); inner != ValueKind.END; inner = kind()) {
                    json.writeFieldName(text());
                    copy(inner, json);
                }
                json.writeEndObject();
            }
            case LIST -> {
                json.writeStartArray();
                for (ValueKind inner = kind(); inner != ValueKind.END; inner = kind()) {
                    copy(inner, json);
                }
                json.writeEndArray();
            }
            case NULL -> json.writeNull();
            case BOOLEAN -> json.writeBoolean(truth());
            case TEXT, MISSING, DECIMAL_COMMA, BYTES, TIMESTAMP, INSTANT -> json.writeString(text());
            default -> json.writeNumber(jsonNumber(text().strip()));
        }
    }

    boolean truth() throws IOException {
        return Boolean.parseBoolean(text().strip());
    }

    double fraction() throws IOException {
        return Double.parseDouble(jsonNumber(text().strip()));
    }

    private static String jsonNumber(String text) {
        if (ValueKind.isInfinity(text)) {
            return (text.startsWith("-") ? "-" : "") + JsonText.TOO_LARGE;
        }
        boolean loose = text.startsWith("+")
                || text.startsWith(".")
                || text.startsWith("-.")
                || text.endsWith(".")
                || text.contains(".e")
                || text.contains(".E");
        return loose ? new BigDecimal(text).toString() : text;
    }

    private static boolean hasText(ValueKind kind) {
        return kind != ValueKind.NULL && kind.compareTo(ValueKind.TEXT) <= 0;
    }
}
