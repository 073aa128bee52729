package io.tarmill.ingest.share;

import io.tarmill.source.archive.Members;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.listing.Part;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Has the new parts of a source scanned whole, some at a time, ahead of the reader. */
public final class SharedParts implements Closeable {
    private static final int MOST_IN_AN_ORDER = 2000;

    private final Scans scans;
    private final IntPredicate isNew;
    private final List<Part> parts;
    private final long count;
    private final Deque<Group> ordered = new ArrayDeque<>();

    /** The index of the next part that may be ordered. */
    private long cursor;

    private long scannedParts;
    private long scannedBytes;
    private @Nullable Group current;
    private @Nullable ScanResult result;

    /** The parts of one order, by their indexes in the source. */
    private record Group(List<Long> indexes, Scans.Ticket ticket) {}

    /** The members of a part. {@code plain} is present if it is no archive. */
    public record Scanned(Members members, Transcript.@Nullable Plain plain, long size) {}

    /** {@code parts} have their keys in the workspace. */
    public SharedParts(Scans scans, List<Part> parts, IntPredicate isNew) {
        this.scans = scans;
        this.parts = parts;
        this.isNew = isNew;
        count = parts.size();
    }

    /** Whether {@link #take} may have to wait for this part. The reader asks for each in turn that needs reading. */
    public boolean isOrdered(long index, Part part) {
        if (!scans.hasPool() || !isNew.test((int) index) || part.special()) {
            return false;
        }
        Scans.fileOf(part).ifPresent(file -> orderMore(index, file.handle()));
        while (!ordered.isEmpty() && ordered.getFirst().indexes().get(0) < index) {
            ordered.remove().ticket().cancel();
        }
        return !ordered.isEmpty() && ordered.getFirst().indexes().get(0) == index;
    }

    /** Empty if the reader has to read it. */
    public Optional<Scanned> take(long index, Part part) throws IOException {
        if (!ordered.isEmpty() && ordered.getFirst().indexes().get(0) == index) {
            current = ordered.remove();
            result = scans.await(current.ticket()).orElse(null);
            if (result != null) {
                long bytes = result.transcripts().values().stream()
                        .mapToLong(each -> Math.max(each.size(), 0))
                        .sum();
                scannedParts += result.transcripts().size();
                scannedBytes += bytes;
                scans.settle(result, !result.transcripts().isEmpty(), bytes);
            }
        }
        ScanResult found = result;
        return current == null || found == null
                ? Optional.empty()
                : Optional.ofNullable(found.transcripts().get(Collections.binarySearch(current.indexes(), index)))
                        .map(transcript -> new Scanned(
                                transcript.whole(part.key(), found.packs()), transcript.plain(), transcript.size()));
    }

    @Override
    public void close() {
        ordered.forEach(group -> group.ticket().cancel());
    }

    private void orderMore(long reader, SourceFile.Handle kind) {
        while (cursor < count && reader + 1 < count && ordered.size() < scans.window(kind)) {
            long usualSize = scannedParts == 0 ? scans.leastBytes() : scannedBytes / scannedParts + 1;
            long left = count - Math.max(cursor, reader);
            long wanted = scans.bytes(left * usualSize, Double.MAX_VALUE);
            long most = Math.min(Math.max(count / (4L * Math.max(scans.slots(), 1)), 1), MOST_IN_AN_ORDER);
            List<Long> indexes = new ArrayList<>();
            List<ScanOrder.File> files = new ArrayList<>();
            for (long bytes = 0; bytes < wanted && files.size() < most && cursor < count; cursor++) {
                Part part = parts.get((int) cursor);
                ScanOrder.File file = cursor > reader && isNew.test((int) cursor) && !part.special()
                        ? Scans.fileOf(part).orElse(null)
                        : null;
                if (file != null) {
                    indexes.add(cursor);
                    files.add(file);
                    bytes += part.file().isListed() ? part.file().version().size() : usualSize;
                }
            }
            if (!files.isEmpty()) {
                ordered.add(new Group(indexes, scans.order(files, null)));
            }
        }
    }
}
