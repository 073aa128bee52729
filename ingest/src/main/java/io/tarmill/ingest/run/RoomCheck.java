package io.tarmill.ingest.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.pack.Codec;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Refuses a copy of the source that plainly will not fit in the workspace. */
final class RoomCheck {
    private static final int LOOKS = 24;
    private static final int LOOK_BYTES = 1 << 18;

    /** The looks may have met the worst of the source, so only an estimate this far beyond the room counts. */
    private static final double MARGIN = 1.1;

    private RoomCheck() {}

    /** What is left to copy of one file. */
    record Stretch(SourceFile file, long from, long length) {}

    /** Only what is known without asking a server counts, and no archive of which the filter may take little. */
    static void require(SourceReading reading, @Nullable Archive archive, @Nullable IngestPlan plan, Storage workspace)
            throws IOException {
        ReadingOptions options = reading.options();
        boolean filtered = !options.include().isEmpty() || !options.exclude().isEmpty();
        long free = options.inPlace() ? Long.MAX_VALUE : workspace.freeBytes();
        long most = archive == null ? reading.source().bytes() : archive.file().size();
        if (free == Long.MAX_VALUE || (most >= 0 && most <= free) || (filtered && archive != null)) {
            return;
        }
        List<Stretch> stretches = archive != null ? ofArchive(archive, plan) : ofParts(reading, plan, filtered);
        long bytes = stretches.stream().mapToLong(Stretch::length).sum();
        long needed = bytes <= free ? bytes : (long) (bytes * packedShare(stretches, bytes));
        if (needed > MARGIN * free) {
            throw TarmillException.usage("a copy of " + reading.source().given() + " would take "
                    + Words.size(needed) + " or so, and " + workspace.describe("") + " has " + Words.size(free)
                    + " free. Add --no-copy to read the files in place, or name a workspace with more room.");
        }
    }

    private static List<Stretch> ofArchive(Archive archive, @Nullable IngestPlan plan) {
        ReadPosition from = plan == null
                ? ReadPosition.UNMARKED
                : requireNonNull(plan.step()).from();
        long start = from.reach().byteInFile();
        SourceFile file = archive.file().file();
        // Only these tell how far into the file a mark is.
        boolean known = from.atStart() || (!from.done() && archive.divides());
        return known && file.seeks()
                ? List.of(new Stretch(file, start, archive.file().size() - start))
                : List.of();
    }

    private static List<Stretch> ofParts(SourceReading reading, @Nullable IngestPlan plan, boolean filtered) {
        if (reading.source().parts().stream().noneMatch(part -> part.file().isListed() || isOnDisk(part.file()))) {
            return List.of();
        }
        SourceChanges changes = plan == null ? null : plan.changes();
        NamedParts parts = changes != null ? changes.parts : new NamedParts(reading, "", name -> false).sampled(true);
        List<Stretch> stretches = new ArrayList<>();
        for (int index = 0; index < parts.files().size(); index++) {
            boolean isRead = changes == null
                    || (changes.needsReading(index)
                            && !changes.changes.kind(index).hasStoredBytes());
            if (isRead && parts.files().fileNames()[index] != 0 && !parts.isUnsampled(index)) {
                Part part = parts.get(index);
                long size = parts.size(index) >= 0 ? parts.size(index) : sizeOnDisk(part.file());
                boolean opened = reading.mayOpen(part) && ArchiveFormats.isCalledLikeOne(part.name());
                if (size > 0
                        && (opened
                                ? !filtered
                                : size <= reading.options().maxFileSize()
                                        || reading.options().cutting() != null)) {
                    stretches.add(new Stretch(part.file(), 0, size));
                }
            }
        }
        return stretches;
    }

    private static boolean isOnDisk(SourceFile file) {
        return !file.shown().contains("://");
    }

    private static long sizeOnDisk(SourceFile file) {
        try {
            return isOnDisk(file) ? file.version().size() : -1;
        } catch (SourceFailure leftToTheReader) {
            return -1;
        }
    }

    /** What packing leaves of the bytes at some evenly spaced places. Compressed ones stay at least as they are. */
    private static double packedShare(List<Stretch> stretches, long bytes) throws IOException {
        double sum = 0;
        long passed = 0;
        int look = 0;
        for (Stretch stretch : stretches) {
            for (long at = bytes / LOOKS * look;
                    look < LOOKS && at < passed + stretch.length();
                    at = bytes / LOOKS * ++look) {
                try (InputStream in = stretch.file().read(stretch.from() + at - passed, LOOK_BYTES)) {
                    byte[] some = in.readAllBytes();
                    sum += Math.min((double) Codec.compress(some).length / Math.max(some.length, 1), 1);
                } catch (SourceFailure leftToTheReader) {
                    // It takes no room either.
                }
            }
            passed += stretch.length();
        }
        return sum / LOOKS;
    }
}
