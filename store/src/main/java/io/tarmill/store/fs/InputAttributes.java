package io.tarmill.store.fs;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an input besides its name and bytes.
 *
 * @param modifiedMillis the time of its member or file, since 1970; -1 if the source has none
 * @param runnable whether its owner may execute it
 * @param folder whether it is a tar that stands for a folder, which an earlier job of a chain has written
 * @param counted present if it is such a piece
 * @param sheetRow present if it is one
 */
public record InputAttributes(
        long modifiedMillis,
        boolean runnable,
        boolean folder,
        @Nullable CountedPiece counted,
        @Nullable SheetRow sheetRow)
        implements Serializable {
    public static final InputAttributes NONE = new InputAttributes(-1, false, false, null, null);
    public static final InputAttributes FOLDER = new InputAttributes(0, false, true, null, null);

    /** A time before 1970 counts as its first moment. */
    public static InputAttributes of(long modifiedMillis, boolean runnable) {
        return new InputAttributes(Math.max(modifiedMillis, 0), runnable, false, null, null);
    }

    public static InputAttributes of(SheetRow row) {
        return new InputAttributes(-1, false, false, null, row);
    }

    /** False of a row of a sample sheet whose values reach the program only as words. */
    public boolean isGivenAsFile() {
        return sheetRow == null || sheetRow.asFile();
    }

    public boolean isKnown() {
        return modifiedMillis >= 0;
    }
}
