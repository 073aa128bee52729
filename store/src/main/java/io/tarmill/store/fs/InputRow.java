package io.tarmill.store.fs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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

    /** The JSON of a row, if there is one, with more fields after its own. {@code typed} has the JSON of each. */
    public static String jsonWith(@Nullable InputRow row, Map<String, String> texts, Map<String, String> typed) {
        if (row != null && row.types.isEmpty()) {
            Map<String, String> all = new LinkedHashMap<>(row.columns);
            all.putAll(texts);
            return Json.line(all);
        }
        String start = row == null ? "{" + Json.quoted(TYPES) + ":{}" : row.json.substring(0, row.json.length() - 1);
        return start + "," + Json.object(typed).substring(1);
    }

    public static InputRow of(byte[] json) throws IOException {
        Map<String, String> columns = Json.strings(json);
        columns.keySet().removeAll(Set.of(SheetRow.POSITION, SheetRow.FILES));
        String types = requireNonNullElse(columns.remove(TYPES), "");
        return new InputRow(new String(json, UTF_8).strip(), columns, types);
    }
}
