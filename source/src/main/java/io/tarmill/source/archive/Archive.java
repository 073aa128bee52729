package io.tarmill.source.archive;

import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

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

    /** Why its members cannot be read where they lie, beginning with "it"; or empty. */
    default String whyNotInPlace() {
        return file().file().whyNotInPlace();
    }

    /** Whether a walk for inputs in place can pass over their bytes. */
    default boolean hasBodiesToPass() {
        return false;
    }

    /** Where a first reading begins. */
    default ReadPosition start(String key, ReadingOptions options) {
        return ReadPosition.start(copy(key), options.inPlace() && hasBodiesToPass());
    }

    /** As {@link #whyNotInPlace}, for a file that is one compressed stream. */
    static String whyNotInPlace(BufferedFile file, @Nullable Compression compression) {
        return compression == null || compression == Compression.BZIP2
                ? file.file().whyNotInPlace()
                : "it is compressed as ." + compression.suffix + ", which cannot be entered in the middle";
    }

    /** Tells this copy from others. {@code key} is that of its part. */
    default ReadPosition.Copy copy(String key) {
        return copyOf(key, file().file());
    }

    static ReadPosition.Copy copyOf(String key, SourceFile file) {
        return new ReadPosition.Copy(key, file.stamp(), file.version().size());
    }
}
