package io.tarmill.store.fs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Map;

/**
 * An input that is a row of a table.
 *
 * @param json the object that is stored
 * @param columns its values as text
 * @param types what its JSON leaves unsaid of them; empty if they are a table's cells, whose types nobody has given
 */
public record InputRow(String json, Map<String, String> columns, String types) {
    /** The field that a row has if its values have types. */
    public static final String TYPES = "tarmill:types";

    public static InputRow of(byte[] json) throws IOException {
        Map<String, String> columns = Json.strings(json);
        String types = requireNonNullElse(columns.remove(TYPES), "");
        return new InputRow(new String(json, UTF_8).strip(), columns, types);
    }
}
