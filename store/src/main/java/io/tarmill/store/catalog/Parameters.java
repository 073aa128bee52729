package io.tarmill.store.catalog;

import io.tarmill.store.fs.Json;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One value of each {@code --param}.
 *
 * @param values as they were typed, by their names, in the order of the options
 */
public record Parameters(Map<String, String> values) implements Serializable {
    public static final Parameters NONE = new Parameters(Map.of());

    public boolean isEmpty() {
        return values.isEmpty();
    }

    /** What ends the name of a unit that has them, such as {@code @k=21,rep=1}. It adds no folder to that name. */
    public String suffix() {
        StringBuilder suffix = new StringBuilder();
        values.forEach((name, value) -> suffix.append(suffix.isEmpty() ? '@' : ',')
                .append(name)
                .append('=')
                .append(value.replace("%", "%25").replace("/", "%2F")));
        return suffix.toString();
    }

    /** Each as JSON: as it is where it parses, else as a string. */
    public Map<String, String> asJson() {
        Map<String, String> json = new LinkedHashMap<>();
        values.forEach((name, value) -> json.put(name, Json.valueOrText(value)));
        return json;
    }
}
