package io.tarmill.process.protocol;

import io.tarmill.store.fs.StampedFile;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Why a machine could not do its slice.
 *
 * @param ofStorage whether the workspace or the source failed, which is seldom one machine's doing
 * @param changed the file of the source that this machine finds changed or gone
 */
public record SliceFault(
        String message, boolean ofStorage, @Nullable StampedFile changed) implements Serializable {
    public SliceFault(String message, boolean ofStorage) {
        this(message, ofStorage, null);
    }

    /** The same, with the file that it was met at. */
    public SliceFault at(String name) {
        return new SliceFault("at " + name + ": " + message, ofStorage, changed);
    }
}
