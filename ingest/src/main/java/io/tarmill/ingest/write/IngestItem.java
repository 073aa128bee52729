package io.tarmill.ingest.write;

import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.SourceNote;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.decode.LateCopy;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.Frame;
import io.tarmill.store.pack.PackWriter;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOSupplier;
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
    record Spooled(DraftInput draft, Spool frames, long size, int crc, boolean trailer) implements Entry {}

    /** A member that already lies in a pack: its own, or one of another machine. */
    record Placed(DraftInput draft, Extent extent, boolean trailer) implements Entry {}

    /** A member that stays in its source. */
    record Left(DraftInput draft, InPlace place) implements Entry {}

    /** The same, while the pool has yet to take its length and checksum. */
    record Unmeasured(Raw raw, InPlace place) implements Entry {
        @Override
        public DraftInput draft() {
            return raw.draft();
        }
    }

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

    record Note(MemberNotes.Kind kind, String example) implements IngestItem {
        public static Note of(SourceNote note) {
            return new Note(MemberNotes.Kind.valueOf(note.kind().name()), note.text());
        }
    }

    /** Writes what it holds to a pack, and passes on its items, with those that are written as {@link Placed}. */
    default void place(IOSupplier<PackWriter> pack, IOConsumer<IngestItem> placed) throws IOException {
        if (this instanceof Framed framed) {
            Iterator<Extent> extents = pack.get().append(framed.frame()).iterator();
            for (IngestItem inner : framed.items()) {
                if (inner instanceof InFrame member) {
                    placed.accept(new Placed(member.draft(), extents.next(), member.trailer()));
                } else {
                    inner.place(pack, placed);
                }
            }
        } else if (this instanceof Spooled member) {
            try (Spool frames = member.frames()) {
                Extent extent =
                        pack.get().addLarge(member.draft().packPath(), member.size(), member::crc, frames::writeTo);
                placed.accept(new Placed(member.draft(), extent, member.trailer()));
            }
        } else {
            placed.accept(this);
        }
    }
}
