package io.tarmill.ingest.run;

import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceReading;
import java.io.Closeable;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * What is left to do with one archive, given its mark. A copy that is not provably untouched is read up to the mark,
 * and must give the same digest.
 *
 * @param from where to go on
 * @param open the archive, if comparing it has left it open at {@code from}
 */
record ArchiveStep(
        Archive archive,
        Finding finding,
        ReadPosition from,
        @Nullable Members open,
        boolean salvage) implements Closeable {
    public enum Finding {
        UNTOUCHED,
        /** Another copy, which agrees with all that is stored. */
        AGREES,
        /** A whole copy of a damaged one that gave other files. */
        MENDS,

        /** It agrees, but some of its members would give other inputs now. */
        AGAIN,
        DIFFERS
    }

    /**
     * Throws {@link SourceDamage} if this copy is damaged where the stored one was whole.
     *
     * @param begun a pipe that has been read from already
     */
    public static ArchiveStep of(
            Archive archive, String key, @Nullable ReadPosition mark, @Nullable Members begun, SourceReading reading)
            throws IOException {
        ReadPosition start = archive.start(key, reading.options());
        if (mark == null || start.copy().isProvably(mark.copy())) {
            return new ArchiveStep(archive, Finding.UNTOUCHED, mark == null ? start : mark, begun, false);
        }
        Members members = begun == null ? archive.open(ReadPosition.start(start.copy(), mark.headersOnly())) : begun;
        boolean keptOpen = false;
        try {
            if (agrees(members, mark, reading)) {
                keptOpen = !members.done();
                return new ArchiveStep(archive, Finding.AGREES, members.mark(), keptOpen ? members : null, mark.done());
            }
            // Damage may have gone unnoticed for a while, or been skipped,
            // so a good copy need not begin as that one did.
            boolean mends = mark.damaged()
                    && !members.mark().damaged()
                    && start.copy().size() >= 0
                    && start.copy().size() == mark.copy().size()
                    && members.reach.first() == mark.reach().first();
            return new ArchiveStep(archive, mends ? Finding.MENDS : Finding.DIFFERS, start, null, false);
        } finally {
            if (!keptOpen) {
                members.close();
            }
        }
    }

    /** For a copy that is damaged where the stored one was whole, which is therefore kept. */
    static SourceFailure damagedCopy(Part part, SourceDamage damage) {
        return new SourceFailure(
                SourceFailure.Reason.UNREADABLE,
                part.file().shown() + " " + damage.getMessage() + ", where the stored one was whole");
    }

    /** The step that reads the same archive anew, although its bytes are those that are stored. */
    ArchiveStep again(String key, ReadingOptions options) {
        close();
        return new ArchiveStep(archive, Finding.AGAIN, archive.start(key, options), null, false);
    }

    /** Whether all that is stored of the archive is withdrawn. */
    public boolean startsOver() {
        return finding != Finding.UNTOUCHED && finding != Finding.AGREES;
    }

    public boolean hasNothingToDo() {
        return finding == Finding.UNTOUCHED && from.done();
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(open);
    }

    private static boolean agrees(Members members, ReadPosition mark, SourceReading reading) throws IOException {
        ReadPosition.Reach stored = mark.reach();
        boolean whole = mark.done() && !mark.damaged();
        while (!members.done() && members.reach.members() < stored.members() + (whole ? 1 : 0)) {
            reading.throwIfStopped();
            members.skip(mark.damaged());
            if (members.reach.members() > 0 && members.reach.first() != stored.first()) {
                return false;
            }
        }
        return members.reach.members() == stored.members() && members.reach.digest() == stored.digest();
    }
}
