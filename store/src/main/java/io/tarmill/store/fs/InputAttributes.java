package io.tarmill.store.fs;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an input besides its name and bytes.
 *
 * @param modifiedMillis the time of its member or file, since 1970; -1 if the source has none
 * @param runnable whether its owner may execute it
 * @param counted present if it is such a piece
 */
public record InputAttributes(
        long modifiedMillis, boolean runnable, @Nullable CountedPiece counted) implements Serializable {
    public static final InputAttributes NONE = new InputAttributes(-1, false, null);

    /** A time before 1970 counts as its first moment. */
    public static InputAttributes of(long modifiedMillis, boolean runnable) {
        return new InputAttributes(Math.max(modifiedMillis, 0), runnable, null);
    }

    public boolean isKnown() {
        return modifiedMillis >= 0;
    }
}
