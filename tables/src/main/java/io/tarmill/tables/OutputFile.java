package io.tarmill.tables;

import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One file's output, on its way to a reducer.
 *
 * @param row the values of its input as text, if that is a row of a table; else none
 * @param typedRow the same, if they have types
 * @param types those of the value that a function has returned; or empty
 */
public record OutputFile(
        int unit,
        String file,
        long size,
        InputStream bytes,
        Map<String, String> row,
        @Nullable TypedRow typedRow,
        String types) {
    /** An object, and what its JSON leaves unsaid. */
    public record TypedRow(String json, String types) {}

    public OutputFile(int unit, String file, long size, InputStream bytes, Map<String, String> row) {
        this(unit, file, size, bytes, row, null, "");
    }
}
