package io.tarmill.ingest.read;

import io.tarmill.ingest.archive.Archive;
import io.tarmill.ingest.file.SourceFailure;
import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.member.ReadPosition;
import io.tarmill.ingest.member.SourceDamage;
import io.tarmill.ingest.share.Scans;
import io.tarmill.ingest.share.SharedParts;
import io.tarmill.ingest.source.Part;
import io.tarmill.ingest.source.SourceReading;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.MemberIntake;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.Threads;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;

/** Goes through a source that grows. A few parts are fetched at once, and each is read in its turn. */
public final class PartsReader {
    /** Most files of a folder are small, and on a remote storage each one is mostly waiting. */
    private static final int AT_ONCE_IF_LISTED = 32;

    private static final int AT_ONCE = 4;

    /** How often a file that changes is read, with pauses that grow by {@link #PAUSE_MILLIS}. */
    private static final int READINGS = 4;

    private static final long PAUSE_MILLIS = 100;

    private final IngestContext context;
    private final SourceReading reading;
    private final KnownParts known;
    private final ArchiveReader archives;
    private final PlainFileReader files;
    private final PartFetcher fetcher;
    private final ReadProgress progress;
    private final Scans scans;
    private final LongTable present = new LongTable();
    private final PartsOutcome outcome = new PartsOutcome();

    /** A part on its way. */
    private record Ahead(Part part, AtomicBoolean due, CompletableFuture<PartFetcher.Fetched> fetched) {}

    public PartsReader(
            IngestContext context,
            KnownParts known,
            MemberIntake intake,
            ArchiveReader archives,
            ReadProgress progress,
            Scans scans) {
        this.scans = scans;
        this.context = context;
        this.known = known;
        this.archives = archives;
        this.progress = progress;
        reading = context.reading();
        files = new PlainFileReader(context, known, intake, archives);
        fetcher = new PartFetcher(reading, known, context.stored().scope());
    }

    public PartsOutcome read() throws IOException {
        String workspace = context.workspace().storage().describe("x").replaceFirst("x$", "");
        Iterable<Part> keyed = known.keyed(reading.source());
        ExecutorService threads = Executors.newCachedThreadPool(Threads.named("ingest-fetcher"));
        Deque<Ahead> window = new ArrayDeque<>();
        Predicate<Part> inWorkspace =
                part -> part.file().isListed() && part.file().address().startsWith(workspace);
        try (SharedParts shared =
                new SharedParts(scans, keyed.iterator(), part -> isNew(part) && !inWorkspace.test(part))) {
            long index = 0;
            for (Iterator<Part> parts = keyed.iterator(); parts.hasNext(); index++) {
                Part part = parts.next();
                long key = Hashes.of(part.key());
                present.put(key, 1);
                if (fetcher.isListedUntouched(part, key) || inWorkspace.test(part)) {
                    progress.pass(part.file().version().size());
                    continue;
                }
                if (shared.isOrdered(index, part)) {
                    readAll(window);
                }
                Optional<SharedParts.Scanned> scanned = shared.take(index, part);
                if (scanned.isPresent()) {
                    readAll(window);
                    read(part, scanned.get());
                    continue;
                }
                AtomicBoolean due = new AtomicBoolean();
                window.add(new Ahead(
                        part,
                        due,
                        CompletableFuture.supplyAsync(
                                () -> Uncheck.get(() -> fetcher.fetch(part, due::get)), threads)));
                while (window.size() >= atOnce(part)) {
                    readInTurn(window.remove());
                }
            }
            readAll(window);
        } finally {
            window.forEach(PartsReader::abandon);
            threads.shutdownNow();
        }
        sweep();
        return outcome;
    }

    private boolean isNew(Part part) {
        return !part.special() && !known.has(part.key()) && !known.readByFirstRelease();
    }

    private void readAll(Deque<Ahead> window) throws IOException {
        while (!window.isEmpty()) {
            readInTurn(window.remove());
        }
    }

    private void read(Part part, SharedParts.Scanned scanned) throws IOException {
        reading.throwIfStopped();
        if (scanned.plain() == null) {
            archives.read(part, scanned.members());
        } else {
            files.read(part, scanned.members(), scanned.plain());
        }
        progress.pass(scanned.size());
    }

    private int atOnce(Part part) {
        int given = reading.sourceOptions().connections();
        return given > 0 ? given : part.file().isListed() ? AT_ONCE_IF_LISTED : AT_ONCE;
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
            ahead.due().set(true);
            readAgainWhileItChanges(ahead);
        } catch (SourceFailure failure) {
            failed(part, failure);
        } finally {
            abandon(ahead);
        }
        progress.pass(part.file().isListed() ? part.file().version().size() : -1);
    }

    private void readAgainWhileItChanges(Ahead ahead) throws IOException {
        for (int readings = 0; readings < READINGS; readings++) {
            Part part = readings == 0 ? ahead.part() : ahead.part().afresh();
            boolean archive = known.marks().containsKey(part.key());
            try (PartFetcher.Fetched fetched =
                    readings == 0 ? Threads.result(ahead.fetched()) : fetcher.fetch(part, () -> true)) {
                archive = fetched.archive() != null;
                read(part, fetched);
                return;
            } catch (SourceFailure failure) {
                if (failure.reason != SourceFailure.Reason.CHANGED || archive) {
                    throw failure;
                }
                Threads.sleep(readings * PAUSE_MILLIS);
            }
        }
        files.giveUp(ahead.part(), "it changed each time that it was read; something is still writing it");
    }

    private void read(Part part, PartFetcher.Fetched fetched) throws IOException {
        Archive archive = fetched.archive();
        boolean skipped = fetched.state() == PartFetcher.State.SKIPPED;
        progress.begin(fetched.file(), skipped ? -1 : fetched.file().size());
        if (archive != null) {
            ReadPosition mark = known.marks().get(part.key());
            try (ArchiveStep step = ArchiveStep.of(archive, part.key(), mark, null, reading)) {
                archives.read(part, step);
            } catch (SourceDamage damage) {
                throw new SourceFailure(
                        SourceFailure.Reason.UNREADABLE,
                        part.file().shown() + " " + damage.getMessage() + ", where the stored one was whole");
            }
        } else if (fetched.state() != PartFetcher.State.UNTOUCHED) {
            files.read(part, fetched);
        }
    }

    private void failed(Part part, SourceFailure failure) throws IOException {
        ReadPosition mark = known.marks().get(part.key());
        boolean missing = failure.reason == SourceFailure.Reason.MISSING && !archives.hasBegun(part.key());
        if (missing && known.has(part.key()) && (mark == null || mark.done() || reading.prunes())) {
            present.put(Hashes.of(part.key()), 0);
        } else if (missing && mark == null && part.file().isListed()) {
            files.giveUp(part, "it was removed after its folder was listed");
        } else {
            outcome.addFailure(failure, context.notes());
        }
    }

    /** Deals with the parts that have gone. */
    private void sweep() throws IOException {
        Map<Long, String> archiveKeys = new HashMap<>();
        known.marks().keySet().forEach(key -> archiveKeys.put(Hashes.of(key), key));
        for (long key : known.absent(each -> present.get(each) != 0)) {
            boolean halfCut = context.options().cutting() != null
                    && known.stamp(key) == KnownParts.NO_STAMP
                    && known.content(key) == 0;
            known.inputs(key).filter(input -> !halfCut).forEach(outcome::addGone);
            if (reading.prunes() || halfCut) {
                archives.forget(key, archiveKeys.get(key));
            }
        }
    }
}
