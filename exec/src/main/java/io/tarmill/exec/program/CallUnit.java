package io.tarmill.exec.program;

import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.InputRow;
import io.tarmill.store.fs.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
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

    /** Those of a row; else none. */
    default Map<String, String> columns() {
        return Map.of();
    }

    @Override
    default List<CallUnit> units() {
        return List.of(this);
    }

    static CallUnit of(int number, String name, List<Member> members, boolean group) {
        InputRow row = members.get(0).row();
        if (group) {
            return new Group(number, name, members);
        }
        return row == null ? new File(number, name, members) : new Row(number, name, members, row);
    }

    static CallUnit ofFile(int number, String name, IOConsumer<OutputStream> bytes) {
        return new File(number, name, List.of(new Member(name, null, InputAttributes.NONE, bytes, "")));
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

    record File(int number, String name, List<Member> members) implements CallUnit {
        @Override
        public Object argument() {
            return Placeholders.guarded(name, true);
        }
    }

    record Row(int number, String name, List<Member> members, InputRow row) implements CallUnit {
        @Override
        public Map<String, String> columns() {
            return row.columns();
        }

        @Override
        public Object argument() {
            return Json.verbatim(row.json());
        }
    }

    /** Its members are in the order of their names. */
    record Group(int number, String name, List<Member> members) implements CallUnit {
        @Override
        public Object argument() {
            return members.stream()
                    .map(member ->
                            of(number, member.name(), List.of(member), false).argument())
                    .toList();
        }

        @Override
        public boolean isSeveral() {
            return true;
        }
    }
}
