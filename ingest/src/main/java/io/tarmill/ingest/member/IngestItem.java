package io.tarmill.ingest.member;

import io.tarmill.ingest.decode.Compression;
import io.tarmill.ingest.decode.LateCopy;
import io.tarmill.store.catalog.InputAttributes;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.Frame;
import io.tarmill.store.pack.PackWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What travels from the thread that reads the source to the one that writes packs. */
public sealed interface IngestItem {
    /** An item that becomes an input. */
    sealed interface Entry extends IngestItem {
        DraftInput draft();
    }

    /** A member's bytes as the source has them. */
    record Raw(DraftInput draft, LateCopy bytes, @Nullable Compression compression, Member.@Nullable Encoding encoding)
            implements Entry {
        /** Still compressed, if its suffix says so. */
        public InputStream open() {
            return encoding == null ? bytes.open() : encoding.decode(bytes.open());
        }
    }

    /** A bigger member of a zip, whose stored bytes wait in a spool for the pool to expand them. */
    record Zipped(DraftInput draft, Spool stored, InputStream expanded) implements Entry {}

    /** The next member of the {@link Framed} that holds this item; {@code trailer} if other bytes followed it. */
    record InFrame(DraftInput draft, boolean trailer) implements Entry {}

    /** A member that is compressed into frames of its own. */
    record Spooled(DraftInput draft, Spool frames, long size, int crc, boolean trailer) implements Entry {
        public Extent moveTo(PackWriter pack) throws IOException {
            try (frames) {
                return pack.addLarge(draft.packPath(), size, this::crc, frames::writeTo);
            }
        }
    }

    /** A member that already lies in a pack: its own, or one of another machine. */
    record Placed(DraftInput draft, Extent extent, boolean trailer) implements Entry {}

    /** A member whose bytes cannot be had. */
    record Failed(DraftInput draft, String problem) implements Entry {}

    record Link(DraftInput draft, DraftInput target) implements Entry {}

    /** A frame, and the items that came while it was filled. */
    record Framed(Frame frame, List<IngestItem> items) implements IngestItem {}

    /** An input whose file has another time. */
    record Touched(int number, InputAttributes attributes) implements IngestItem {}

    /** An input that stops counting although no other takes its place. */
    record Withdrawn(int number) implements IngestItem {}

    /**
     * A part that is no archive has been dealt with; or, if the stamp is 0, it is to be forgotten.
     *
     * @param key the hash of its key
     * @param stamp see {@code SourceFile.hashedStamp}
     * @param content stands for its bytes; 0 if they were not read
     */
    record FileSeen(long key, long stamp, long content) implements IngestItem {}

    /** What the names of a part's inputs were made from, if it gives several. Both are hashes. */
    record FileNamed(long key, long name) implements IngestItem {}

    /** Inputs that go to the end of the order, one after the other. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Moved(int[] numbers) implements IngestItem {}

    record Note(MemberNotes.Kind kind, String example) implements IngestItem {}
}
