package io.tarmill.ingest.share;

import static java.util.Objects.requireNonNull;

import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.archive.SourceNote;
import io.tarmill.source.archive.Stretch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The members of one archive: from the transcript of a stretch where that begins just where the walk stands, and from
 * the file everywhere else. So they are those of a straight read, whatever the scans have guessed.
 */
final class SharedMembers extends Members {
    private final Scans scans;
    private final ScanOrder.File file;
    private final Archive archive;
    private final Deque<Scans.Ticket> ordered = new ArrayDeque<>();
    private Stretch.@Nullable Cutter cutter;
    private long orderedBytes;
    private Members current;

    /** Present while {@link #current} walks a transcript. */
    private @Nullable Replayed replayed;

    /** The walk of a zip, which keeps its directory while transcripts are walked. */
    private @Nullable Members resting;

    /** After damage, the walk of the file stands further on than {@link #reach}. */
    private boolean recovering;

    private record Replayed(ScanResult result, long fromByte) {}

    SharedMembers(Scans scans, ScanOrder.File file, Archive archive, Members own) {
        super(own.mark());
        this.scans = scans;
        this.file = file;
        this.archive = archive;
        current = own;
    }

    @Override
    public @Nullable Member next() throws IOException {
        Replayed ending = replayed;
        if (ending != null) {
            Member member = current.next();
            if (member != null) {
                return member;
            }
            scans.settle(ending.result(), true, Math.max(reach.byteInFile() - ending.fromByte(), 0));
            archive.file().passTo(reach.byteInFile());
            replayed = null;
        }
        if ((recovering || !takeTranscript()) && ending != null) {
            current = resting != null ? resting : archive.open(mark());
            current.reach = reach;
            resting = null;
        }
        return current.next();
    }

    @Override
    public void finish(Member member) throws IOException {
        current.finish(member);
        reach = current.reach;
        recovering = false;
    }

    @Override
    public SourceNote recover(SourceDamage damage, @Nullable Member member) throws IOException {
        recovering = true;
        return current.recover(damage, member);
    }

    @Override
    public List<SourceNote> closingNotes() {
        return current.closingNotes();
    }

    @Override
    public void close() throws IOException {
        ordered.forEach(Scans.Ticket::cancel);
        IOUtils.close(cutter, resting, current);
    }

    private boolean takeTranscript() throws IOException {
        orderMore();
        Scans.Ticket due = dueTicket();
        ScanResult result = due == null ? null : scans.await(due).orElse(null);
        if (due == null || result == null) {
            return false;
        }
        Optional<Members> members = Optional.ofNullable(result.transcripts().get(0))
                .flatMap(transcript -> transcript.after(mark(), requireNonNull(due.stretch()), result.packs()));
        if (members.isEmpty()) {
            scans.settle(result, false, 0);
            return false;
        }
        if (archive.hasDirectory() && resting == null) {
            resting = current;
        } else {
            current.close();
        }
        current = members.get();
        replayed = new Replayed(result, reach.byteInFile());
        return true;
    }

    /** That of the stretch in which the walk stands, if it has just come there. One long member may pass many. */
    private Scans.@Nullable Ticket dueTicket() {
        boolean passed = false;
        Scans.Ticket due = null;
        while (due == null && !ordered.isEmpty()) {
            Stretch first = requireNonNull(ordered.getFirst().stretch());
            if (first.placeOf(reach) < first.from()) {
                break;
            } else if (first.placeOf(reach) < first.to()) {
                due = ordered.remove();
            } else {
                ordered.remove().cancel();
                passed = true;
            }
        }
        if (passed) {
            scans.miss();
        }
        return due;
    }

    private void orderMore() throws IOException {
        while (ordered.size() < scans.window(file.handle())) {
            cutter = cutter == null ? archive.cutter() : cutter;
            orderedBytes = Math.max(orderedBytes, reach.byteInFile());
            double bytesOfMember = (reach.byteInFile() + 1.0) / (reach.members() + 1);
            long bytes = scans.bytes(
                    archive.file().size() - orderedBytes,
                    reach.byteInFile() < scans.leastBytes() / 4 ? Double.MAX_VALUE : bytesOfMember);
            Stretch stretch = cutter.next(reach, bytes);
            if (stretch == null) {
                return;
            }
            orderedBytes += bytes;
            // The walk itself reads the stretch that it stands in, while the scans start.
            if (stretch.from() > stretch.placeOf(reach)) {
                ordered.add(scans.order(List.of(file), stretch));
            }
        }
    }
}
