package io.tarmill.exec.program;

import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.Parameters;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.InputRow;
import io.tarmill.store.fs.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** A unit as the program gets it. */
public sealed interface CallUnit extends CallInput {
    /** The value of <code>{#}</code>. */
    int number();

    /** The input's, or the group's key. */
    String name();

    /** The value of <code>{}</code>. */
    default String path() {
        return name();
    }

    Parameters parameters();

    /** With its parameters. */
    default String fullName() {
        return parameters().isEmpty() ? name() : name() + parameters().suffix();
    }

    /** The value of {@code TARMILL_SEED}. Every generator takes a number of 31 bits. */
    default int seed() {
        return (int) (Hashes.of(fullName()) >>> 33);
    }

    /** The values that have names: those of a row, and the parameters. */
    default Map<String, String> columns() {
        return parameters().values();
    }

    /** The columns that have a value for each row of a group. */
    default Map<String, List<String>> lists() {
        return Map.of();
    }

    /** Its {@link #columns} as a JSON object, which the tables show beside its results; or empty. */
    default String columnsAsJson() {
        InputRow row = this instanceof Row own ? own.row() : null;
        return parameters().isEmpty()
                ? (row == null ? "" : row.json())
                : InputRow.jsonWith(row, parameters().values(), parameters().asJson());
    }

    @Override
    default List<CallUnit> units() {
        return List.of(this);
    }

    static CallUnit of(
            int number, String fullName, List<Member> all, @Nullable Grouping grouping, Parameters parameters) {
        String name =
                fullName.substring(0, fullName.length() - parameters.suffix().length());
        List<Member> members = all.stream()
                .filter(member -> member.attributes().isGivenAsFile())
                .toList();
        InputRow row = all.get(0).row();
        if (grouping != null) {
            List<InputRow> rows = all.stream()
                    .filter(member -> member.attributes().sheetRow() != null)
                    .map(Member::row)
                    .toList();
            return new Group(number, name, members, rows, grouping.column().orElse(""), parameters);
        }
        return row == null
                ? new File(number, name, members, parameters)
                : new Row(number, name, all.get(0).name(), members, row, parameters);
    }

    static CallUnit ofFile(int number, String name, IOConsumer<OutputStream> bytes) {
        return new File(
                number, name, List.of(new Member(name, null, InputAttributes.NONE, bytes, "")), Parameters.NONE);
    }

    /**
     * One of its inputs.
     *
     * @param row present if it is a row of a table
     * @param bytes writes the whole input; it need not close the stream
     * @param link the path that a symbolic link in its place leads to; empty if the program gets a copy
     */
    record Member(
            String name,
            @Nullable InputRow row,
            InputAttributes attributes,
            IOConsumer<OutputStream> bytes,
            String link) {

        public static Member of(Input input, IOConsumer<OutputStream> bytes, String link) throws IOException {
            if (!input.row()) {
                return new Member(input.name(), null, input.attributes(), bytes, link);
            }
            ByteArrayOutputStream row = new ByteArrayOutputStream();
            bytes.accept(row);
            return new Member(input.name(), InputRow.of(row.toByteArray()), input.attributes(), row::writeTo, link);
        }
    }

    record File(int number, String name, List<Member> members, Parameters parameters) implements CallUnit {
        @Override
        public Object argument() {
            return Placeholders.guarded(name, true);
        }
    }

    record Row(int number, String name, String path, List<Member> members, InputRow row, Parameters parameters)
            implements CallUnit {
        @Override
        public Map<String, String> columns() {
            Map<String, String> all = new LinkedHashMap<>(row.columns());
            all.putAll(parameters.values());
            return all;
        }

        @Override
        public Object argument() {
            return Json.verbatim(row.json());
        }
    }

    /**
     * Its members are in the order of their names, or of their sample sheet.
     *
     * @param rows those of a sample sheet; else none
     * @param keyColumn the column whose value they share, or empty
     */
    record Group(
            int number, String name, List<Member> members, List<InputRow> rows, String keyColumn, Parameters parameters)
            implements CallUnit {
        @Override
        public Map<String, String> columns() {
            Map<String, String> all = new LinkedHashMap<>(parameters.values());
            if (!rows.isEmpty() && rows.get(0).columns().containsKey(keyColumn)) {
                all.put(keyColumn, rows.get(0).columns().get(keyColumn).strip());
            }
            return all;
        }

        @Override
        public Map<String, List<String>> lists() {
            Map<String, List<String>> lists = new HashMap<>();
            rows.forEach(row -> row.columns()
                    .forEach((column, value) -> lists.computeIfAbsent(column, none -> new ArrayList<>())
                            .add(value)));
            lists.remove(keyColumn);
            return lists;
        }

        @Override
        public Object argument() {
            return listed().stream()
                    .map(member -> member.row() == null
                            ? Placeholders.guarded(member.name(), true)
                            : Json.verbatim(member.row().json()))
                    .toList();
        }

        @Override
        public boolean isSeveral() {
            return true;
        }
    }
}
