package io.tarmill.store.fs;

import java.io.Serializable;
import java.util.Locale;

/**
 * A piece that was cut by a count of records, so that it is in step with the same piece of other files.
 *
 * @param index which of its file's pieces it is, from 1
 */
public record CountedPiece(long index, long records) implements Serializable {
    /** What stands in the name of a piece, before the extension. */
    public static String mark(long index) {
        return String.format(Locale.ROOT, ".%06d", index);
    }

    /** What the whole file would be called. */
    public String whole(String name) {
        int at = name.lastIndexOf(mark(index));
        return name.substring(0, at) + name.substring(at + mark(index).length());
    }
}
