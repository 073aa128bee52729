package io.tarmill.ingest.share;

import static java.util.Objects.requireNonNull;

import io.tarmill.engine.Submitted;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.Stretch;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.WebClient;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The reader's dealings with a {@link ScanPool}: how much to order, how long to wait, and when to stop ordering. */
public final class Scans {
    /** The largest order, in units of the pool's smallest. */
    private static final int LARGEST = 32;

    /** The transcripts of all orders under way should hold about so many members. */
    private static final int MEMBERS_UNDER_WAY = 1_000_000;

    private static final int MOST_MEMBERS = 50_000;
    private static final int WEB_CONNECTIONS = 16;

    /** If an order that is due gets no slot in this time, the pool has other work, and the reader does it. */
    private static final long SLOT_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long POLL_MILLIS = 200;
    private static final int MISSES_BEFORE_PAUSES = 3;
    private static final long LONGEST_PAUSE_SECONDS = 64;
    private static final int MOST_MACHINES_TRIED = 3;

    final SourceReading reading;
    private final IngestContext context;
    private final @Nullable ScanPool pool;
    private final ScanOrder.Settings settings;
    private long gained;
    private int misses;
    private long pausedUntil = System.nanoTime();
    private volatile boolean ordered;

    /** An order, and its scan unless the machines are gone. */
    record Ticket(
            List<ScanOrder.File> files,
            @Nullable Stretch stretch,
            @Nullable Submitted<ScanResult> scan) {
        void cancel() {
            Optional.ofNullable(scan).ifPresent(Submitted::cancel);
        }
    }

    /** What is cut, opened further or left in place gives inputs that depend on those stored, so it is not shared. */
    public Scans(IngestContext context, @Nullable ScanPool pool) {
        this.context = context;
        reading = context.reading();
        ReadingOptions options = reading.options();
        this.pool = options.cutting() != null || options.inPlace() || reading.has(SourceOptions.Switch.NESTED)
                ? null
                : pool;
        SourceOptions reaching = reading.sourceOptions();
        settings = new ScanOrder.Settings(
                reading.source().kind(),
                context.stored().scope(),
                reaching.switches(),
                reaching.headers(),
                options.include(),
                options.exclude(),
                options.decompress(),
                options.maxFileSize(),
                2 * LARGEST * leastBytes(),
                options.zipNames());
    }

    /** Whether packs may have been written that the catalog does not have. */
    public boolean hasOrdered() {
        return ordered;
    }

    /** Opens an archive so that others read ahead in it, if that can be done. It takes {@code own} over. */
    public Members share(Part part, Archive archive, Members own) {
        boolean worthIt = pool != null
                && archive.divides()
                && !own.mark().copy().stamp().isEmpty()
                && archive.file().size() - own.reach.byteInFile() > 2 * leastBytes();
        return worthIt
                ? fileOf(part)
                        .<Members>map(file -> new SharedMembers(this, file, archive, own))
                        .orElse(own)
                : own;
    }

    boolean hasPool() {
        return pool != null;
    }

    long leastBytes() {
        return pool == null ? 0 : pool.leastBytes();
    }

    static Optional<ScanOrder.File> fileOf(Part part) {
        try {
            return part.file()
                    .handle()
                    .map(handle -> new ScanOrder.File(part.key(), part.name(), part.nth(), part.folder(), handle));
        } catch (SourceFailure leftToTheReader) {
            return Optional.empty();
        }
    }

    /** How many orders for such a file should be under way. */
    int window(SourceFile.Handle file) {
        int given = reading.sourceOptions().connections();
        int connections = given > 0 ? given : file instanceof WebClient.Address ? WEB_CONNECTIONS : Integer.MAX_VALUE;
        if (connections == 1 || System.nanoTime() - pausedUntil < 0) {
            return 0;
        }
        return Math.min(Math.min(2 * slots(), connections), misses < MISSES_BEFORE_PAUSES ? Integer.MAX_VALUE : 2);
    }

    /**
     * The size of the next order. The first are small, so that inputs keep coming, and so are the last, so that all
     * machines end together.
     */
    long bytes(long left, double bytesOfMember) {
        int slots = Math.max(slots(), 1);
        long bytes = Math.min(Math.max(Math.min(gained, left / 2) / slots, leastBytes()), LARGEST * leastBytes());
        double byMembers = bytesOfMember * Math.min(MEMBERS_UNDER_WAY / (2 * slots), MOST_MEMBERS);
        return Math.min(bytes, Math.max((long) byMembers, leastBytes() / 4));
    }

    int slots() {
        return requireNonNull(pool).slots();
    }

    Ticket order(List<ScanOrder.File> files, @Nullable Stretch stretch) {
        ordered = true;
        ScanOrder order = new ScanOrder(
                settings,
                context.workspace().storage().place(),
                context.packNames().next(),
                files,
                stretch);
        try {
            return new Ticket(files, stretch, requireNonNull(pool).submit(order));
        } catch (TarmillException leftToTheReader) {
            return new Ticket(files, stretch, null);
        }
    }

    /** Empty if the reader has to do it. A result must be passed to {@link #settle}. */
    Optional<ScanResult> await(Ticket first) throws IOException {
        Ticket ticket = first;
        for (int tries = 1; ; tries++) {
            ScanResult result = resultOf(ticket);
            if (result != null && result.reached() && arePresent(result.packs())) {
                return Optional.of(result);
            } else if (result != null) {
                requireNonNull(pool).credit(new ScanResult(result.machine(), false, 0, Map.of(), List.of()), 0);
            }
            if (result == null || tries == MOST_MACHINES_TRIED || slots() == 0) {
                miss();
                return Optional.empty();
            }
            ticket = order(ticket.files(), ticket.stretch());
        }
    }

    /** Says how many bytes of the source were taken from a result, if {@code any} were. */
    void settle(ScanResult result, boolean any, long bytes) throws IOException {
        requireNonNull(pool).credit(result, bytes);
        if (any) {
            misses = 0;
            gained += bytes;
            return;
        }
        miss();
        for (String pack : result.packs()) {
            context.workspace().storage().delete(pack);
        }
    }

    /** An order was of no use. After several, as in a tar of tars, the reader goes on alone for longer and longer. */
    void miss() {
        if (++misses >= MISSES_BEFORE_PAUSES) {
            gained = 0;
            long seconds = Math.min(1L << Math.min(misses - MISSES_BEFORE_PAUSES, Integer.SIZE), LONGEST_PAUSE_SECONDS);
            pausedUntil = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        }
    }

    /** Another machine may have another folder at the workspace's path. */
    private boolean arePresent(List<String> packs) throws IOException {
        for (String pack : packs) {
            if (context.workspace().storage().stat(pack).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    private @Nullable ScanResult resultOf(Ticket ticket) throws IOException {
        Submitted<ScanResult> scan = ticket.scan();
        try {
            for (long seenRunning = System.nanoTime();
                    scan != null && System.nanoTime() - seenRunning < SLOT_PATIENCE_NANOS; ) {
                reading.throwIfStopped();
                if (scan.await(POLL_MILLIS)) {
                    return scan.result();
                }
                seenRunning = scan.isRunning() ? System.nanoTime() : seenRunning;
            }
            return null;
        } catch (IOException | TarmillException failed) {
            if (Thread.currentThread().isInterrupted()) {
                throw failed;
            }
            return null;
        } finally {
            ticket.cancel();
        }
    }
}
