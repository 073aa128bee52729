package io.tarmill.store.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.SheetRow;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.function.Uncheck;

/**
 * The stored form of a {@link SheetRow}, taken apart.
 *
 * @param cells the JSON of each, by its column
 * @param files the member of each file that it names, by its column
 */
record SheetCells(Map<String, String> cells, int position, Map<String, String> files) {
    /** A row that could not be stored has none. */
    static SheetCells of(Input row) {
        SheetRow stored = row.attributes().sheetRow();
        if (stored == null) {
            return new SheetCells(Map.of(), Integer.MAX_VALUE, Map.of());
        }
        return Uncheck.get(() -> {
            Map<String, String> cells = Json.fields(stored.json());
            int position = Integer.parseInt(requireNonNull(cells.remove(SheetRow.POSITION)));
            String files = requireNonNull(cells.remove(SheetRow.FILES));
            return new SheetCells(cells, position, Json.strings(files.getBytes(UTF_8)));
        });
    }

    /** Without the blanks around it; empty if there is no such column. */
    String text(String column) {
        String json = Json.object(Map.of("", cells.getOrDefault(column, "null")));
        return requireNonNull(Uncheck.apply(Json::strings, json.getBytes(UTF_8)).get(""))
                .strip();
    }

    /** As a program gets it: with the path in its directory for each file, and without what it cannot use. */
    SheetRow forProgram(ColumnUse use, boolean grouped, Map<String, Input> byMember) {
        boolean asFile = use.takesFiles(cells.keySet(), grouped);
        Map<String, String> given = asFile ? new LinkedHashMap<>(cells) : new TreeMap<>(cells);
        files.forEach((column, member) -> {
            String name = byMember.containsKey(member) ? byMember.get(member).name() : "";
            given.put(column, Json.quoted(name.startsWith("-") ? "./" + name : name));
        });
        given.keySet().removeIf(column -> !asFile && !use.names(column));
        return new SheetRow(Json.object(given), asFile);
    }
}
