package io.tarmill.source.archive;

import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.file.BufferedFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Some members of an archive, for another machine to read: those that begin at the places from {@link #from} up to
 * {@link #to}. What a place is depends on the kind of archive.
 */
public interface Stretch extends Serializable {
    /** Cuts one archive into stretches, from front to back. */
    interface Cutter extends Closeable {
        /** One of about so many bytes, after the last and not before the {@code reader}; null at the end. */
        @Nullable
        Stretch next(ReadPosition.Reach reader, long bytes) throws IOException;

        @Override
        default void close() {}
    }

    long from();

    long to();

    long placeOf(ReadPosition.Reach reach);

    /** Opens the archive before the first member, which may be a guess. Null if none seems to begin in the stretch. */
    @Nullable
    Members enter(BufferedFile file, CodecPool codecs, ReadingOptions options) throws IOException;

    /** Whether the stretch should end before this member. */
    default boolean endsBefore(Member member) {
        return false;
    }
}
