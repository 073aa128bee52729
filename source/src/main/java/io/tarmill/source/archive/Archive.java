package io.tarmill.source.archive;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFile;
import java.io.IOException;

/** A file whose members can be walked. */
public interface Archive {
    BufferedFile file();

    /** Opens it at a mark that was made on this very copy. */
    Members open(ReadPosition from) throws IOException;

    /** Whether it is compared by a directory, and not by the members' own bytes. */
    default boolean hasDirectory() {
        return false;
    }

    /** Whether {@link #cutter} can cut it. */
    default boolean divides() {
        return false;
    }

    default Stretch.Cutter cutter() throws IOException {
        return (reader, bytes) -> null;
    }

    /** Tells this copy from others. {@code key} is that of its part. */
    default ReadPosition.Copy copy(String key) {
        return copyOf(key, file().file());
    }

    static ReadPosition.Copy copyOf(String key, SourceFile file) {
        return new ReadPosition.Copy(key, file.stamp(), file.version().size());
    }
}
