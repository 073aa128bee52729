package io.tarmill.exec.program;

import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Json;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A unit as the program gets it.
 *
 * @param number the value of <code>{#}</code>
 * @param name the file's, or the group's key
 * @param files in the order of their names
 */
public record CallUnit(long number, String name, List<File> files, boolean group) {
    /**
     * One of its inputs.
     *
     * @param row its values, if it is a row of a table
     * @param bytes writes the whole input; it need not close the stream
     */
    public record File(
            String name,
            @Nullable Map<String, String> row,
            InputAttributes attributes,
            IOConsumer<OutputStream> bytes) {
        public static File stored(String name, Extent extent, boolean row, InputAttributes attributes, PackReader packs)
                throws IOException {
            return new File(
                    name, row ? Json.strings(packs.bytes(extent)) : null, attributes, out -> packs.copy(extent, out));
        }
    }

    public static CallUnit ofFile(long number, String name, IOConsumer<OutputStream> bytes) {
        return new CallUnit(number, name, List.of(new File(name, null, InputAttributes.NONE, bytes)), false);
    }

    /** Those of a unit that is one row; else none. */
    public Map<String, String> columns() {
        Map<String, String> row = group ? null : files.get(0).row();
        return row == null ? Map.of() : row;
    }
}
