package io.tarmill.ingest.run;

import io.tarmill.ingest.compare.Changes;
import io.tarmill.ingest.compare.PresentFiles;
import io.tarmill.ingest.share.Scans;
import io.tarmill.ingest.share.SharedParts;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.IngestItem;
import io.tarmill.ingest.write.MemberIntake;
import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Threads;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/**
 * Carries out the changes of a source that grows. What leaves is withdrawn first. Then a few parts are fetched at once,
 * and each is read in its turn.
 */
final class PartsReader {
    /** How often a file that changes is read, with pauses that grow by {@link #PAUSE_MILLIS}. */
    private static final int READINGS = 4;

    private static final long PAUSE_MILLIS = 100;

    private final IngestContext context;
    private final SourceReading reading;
    private final SourceChanges changes;
    private final MemberIntake intake;
    private final ArchiveReader archives;
    private final PlainFileReader files;
    private final PartFetcher fetcher;
    private final ReadProgress progress;
    private final Scans scans;
    private final PartsOutcome outcome = new PartsOutcome();

    /** The parts before this one that a sample leaves out have been entered. */
    private int entered;

    /** A part on its way. */
    private record Ahead(int index, Part part, AtomicBoolean due, CompletableFuture<PartFetcher.Fetched> fetched) {}

    public PartsReader(
            IngestContext context, SourceChanges changes, MemberIntake intake, ReadProgress progress, Scans scans) {
        this.context = context;
        this.changes = changes;
        this.intake = intake;
        this.progress = progress;
        this.scans = scans;
        reading = context.reading();
        archives = new ArchiveReader(context, () -> changes.known, intake, scans);
        files = new PlainFileReader(context, changes, intake, archives);
        fetcher = new PartFetcher(reading, context.stored().scope());
    }

    public ArchiveReader archives() {
        return archives;
    }

    public PartsOutcome read() throws IOException {
        withdraw();
        boolean packsAreWhole = context.workspace().damage().packs().isEmpty();
        ExecutorService threads = Executors.newCachedThreadPool(Threads.named("ingest-fetcher"));
        Deque<Ahead> window = new ArrayDeque<>();
        try (SharedParts shared = new SharedParts(scans, changes.parts.all(), this::isNew)) {
            for (int index = 0; index < changes.changes.size(); index++) {
                if (!changes.needsReading(index)) {
                    keep(index);
                    continue;
                } else if (changes.parts.isUnsampled(index)) {
                    continue;
                }
                Part part = changes.parts.get(index);
                Changes.Kind kind = changes.changes.kind(index);
                boolean moved = kind == Changes.Kind.MOVED || kind == Changes.Kind.RENAMED;
                if (moved && packsAreWhole && files.carryOver(index, part)) {
                    pass(part);
                    continue;
                }

                if (shared.isOrdered(index, part)) {
                    readAll(window);
                }
                Optional<SharedParts.Scanned> scanned = shared.take(index, part);
                if (scanned.isPresent()) {
                    readAll(window);
                    read(index, part, scanned.get());
                    continue;
                }
                window.add(fetchAhead(index, part, threads));
                while (window.size() >= PartFetcher.atOnce(reading, part)) {
                    readInTurn(window.remove());
                }
            }
            readAll(window);
            enterUnsampledBefore(changes.changes.size());
        } finally {
            window.forEach(PartsReader::abandon);
            threads.shutdownNow();
        }
        if (changes.parts.anyUnsampled() && !archives.keys().isEmpty()) {
            throw UnsampledParts.misled(Collections.min(archives.keys()));
        }
        changes.known.useArchives(archives.keys());
        return outcome;
    }

    private void withdraw() throws IOException {
        for (int index = 0; index < changes.changes.size(); index++) {
            if (changes.changes.kind(index) == Changes.Kind.CHANGED
                    && changes.known.files().archives().get(changes.changes.storedAs(index))) {
                context.notes()
                        .accept(changes.parts.get(index).file().shown() + " has changed since its files were stored;"
                                + " they are dropped, and it is read from the start");
            }
        }
        for (int part : changes.leaving().stream().toArray()) {
            archives.forget(part);
        }
    }

    /** Notes how a file looks now whose inputs stay. */
    private void keep(int index) throws IOException {
        int stored = changes.changes.storedAs(index);
        Changes.Kind kind = changes.changes.kind(index);
        if (kind == Changes.Kind.UNREADABLE) {
            outcome.addFailure(changes.probe.failure(index), context.notes());
        } else if (kind == Changes.Kind.TOUCHED && changes.known.mark(stored) != null) {
            archives.move(named(index), changes.probe.mark(index).orElseThrow());
        } else if (kind == Changes.Kind.TOUCHED) {
            IngestItem.FileSeen seen = changes.probe.seen(index, stored);
            if (seen.stamp() != changes.known.files().stamps()[stored]) {
                intake.send(
                        Stream.concat(Stream.of(seen), touched(index, stored)).toList(), null);
            }
        }
        progress.pass(changes.parts.size(index));
    }

    /** Gives an input the time that its file has now. */
    private Stream<IngestItem> touched(int index, int stored) {
        if (reading.options().cutting() != null) {
            return Stream.empty();
        }
        InputAttributes now = changes.parts.get(index).file().attributes();
        return changes.known
                .inputs(stored)
                .filter(input -> !input.attributes().equals(now))
                .map(input -> new IngestItem.Touched(input.number(), now));
    }

    /** They keep their places in the order, and take none in the window of fetches. */
    private void enterUnsampledBefore(int index) throws IOException {
        for (; entered < index; entered++) {
            if (changes.parts.isUnsampled(entered) && changes.needsReading(entered)) {
                files.leaveUnfetched(entered, changes.parts.get(entered));
                progress.pass(changes.parts.size(entered));
            }
        }
    }

    private List<IngestItem> named(int archive) {
        PresentFiles present = changes.parts.files();
        return List.of(new IngestItem.FileNamed(present.keys()[archive], present.archiveNames()[archive]));
    }

    /** Whether another machine may read it whole. */
    private boolean isNew(int index) {
        return (changes.changes.kind(index) == Changes.Kind.NEW
                        || changes.known.isUnfetched(changes.changes.storedAs(index)))
                && !changes.parts.isUnsampled(index)
                && !changes.known.readByFirstRelease();
    }

    private Ahead fetchAhead(int index, Part part, ExecutorService threads) {
        AtomicBoolean due = new AtomicBoolean();
        boolean begun = archives.mark(part.key()) != null;
        return new Ahead(
                index,
                part,
                due,
                CompletableFuture.supplyAsync(() -> Uncheck.get(() -> fetcher.fetch(part, begun, due::get)), threads));
    }

    private void readAll(Deque<Ahead> window) throws IOException {
        while (!window.isEmpty()) {
            readInTurn(window.remove());
        }
    }

    private void read(int index, Part part, SharedParts.Scanned scanned) throws IOException {
        reading.throwIfStopped();
        enterUnsampledBefore(index);
        if (scanned.plain() == null) {
            intake.send(named(index), null);
            archives.read(part, scanned.members());
        } else {
            files.read(index, part, scanned.members(), scanned.plain());
        }
        progress.pass(scanned.size());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing does not fail.
    private static void abandon(Ahead ahead) {
        ahead.due().set(true);
        ahead.fetched().thenAccept(PartFetcher.Fetched::close);
    }

    private void readInTurn(Ahead ahead) throws IOException {
        Part part = ahead.part();
        try {
            reading.throwIfStopped();
            enterUnsampledBefore(ahead.index());
            ahead.due().set(true);
            readAgainWhileItChanges(ahead);
        } catch (SourceFailure failure) {
            if (failure.reason == SourceFailure.Reason.MISSING
                    && archives.mark(part.key()) == null
                    && part.file().isListed()) {
                files.giveUp(ahead.index(), part, "it was removed after its folder was listed");
            } else if (failure.reason == SourceFailure.Reason.MISSING
                    && reading.source().isSheet()) {
                files.giveUp(ahead.index(), part, String.valueOf(failure.getMessage()));
            } else {
                outcome.addFailure(failure, context.notes());
            }
        } finally {
            abandon(ahead);
        }
        pass(part);
    }

    private void pass(Part part) {
        progress.pass(part.file().isListed() ? part.file().version().size() : -1);
    }

    private void readAgainWhileItChanges(Ahead ahead) throws IOException {
        for (int readings = 0; readings < READINGS; readings++) {
            Part part = readings == 0 ? ahead.part() : ahead.part().afresh();
            boolean archive = archives.mark(part.key()) != null;
            try (PartFetcher.Fetched fetched =
                    readings == 0 ? Threads.result(ahead.fetched()) : fetcher.fetch(part, archive, () -> true)) {
                archive = fetched.archive() != null;
                read(ahead.index(), part, fetched);
                return;
            } catch (SourceFailure failure) {
                if (failure.reason != SourceFailure.Reason.CHANGED || archive) {
                    throw failure;
                }
                Threads.sleep(readings * PAUSE_MILLIS);
            }
        }
        files.giveUp(
                ahead.index(), ahead.part(), "it changed each time that it was read; something is still writing it");
    }

    private void read(int index, Part part, PartFetcher.Fetched fetched) throws IOException {
        Archive archive = fetched.archive();
        progress.begin(fetched.file(), fetched.wanted() ? fetched.file().size() : -1);
        if (archive == null) {
            files.read(index, part, fetched);
            return;
        }
        ReadPosition mark = archives.mark(part.key());
        int stored = changes.known.indexOf(Hashes.of(part.key()));
        if (mark == null && stored >= 0) {
            // It was no archive when it was last read.
            archives.forget(stored);
        }
        intake.send(named(index), null);
        try (ArchiveStep step = ArchiveStep.of(archive, part.key(), mark, null, reading)) {
            archives.read(part, step);
        } catch (SourceDamage damage) {
            throw ArchiveStep.damagedCopy(part, damage);
        }
    }
}
