package io.tarmill.ingest.share;

import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.ingest.write.IngestItem;
import io.tarmill.ingest.write.ScanPacks;
import io.tarmill.ingest.write.StoredBytes;
import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.SingleFile;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.archive.Stretch;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.RetryTimes;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.WebClient;
import io.tarmill.source.listing.FileAddresses;
import io.tarmill.source.listing.MemberFilter;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.workspace.Workspace;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one {@link ScanOrder}. It reports no trouble with the source: a stretch ends before it, and a whole file
 * is left out. The reader then meets the same trouble, and has the words for it.
 */
final class Scanner implements Closeable {
    /** Bounds the memory here, and that of the reader, which holds many transcripts. */
    private static final int MOST_MEMBERS = 200_000;

    private static final int STORED_FILES_AT_ONCE = 8;
    private static final long FETCHED_AHEAD = 1 << 18;

    /** The reader waits for this scan, and has more retryTimes when it tries for itself. */
    private static final RetryTimes PATIENCE = new RetryTimes(Duration.ofSeconds(10), Duration.ofMillis(50));

    private final ScanOrder order;
    private final ScanOrder.Settings settings;
    private final SourceReading reading;
    private final FileAddresses addresses;
    private final ExecutorService fetchers = Executors.newCachedThreadPool(Threads.named("ingest-fetcher"));
    private final Map<Integer, Walked> walked = new HashMap<>();
    private final Deque<CompletableFuture<BufferedFile>> ahead = new ArrayDeque<>();
    private boolean reached;
    private int members;

    /** A transcript whose members are not yet in their packs. */
    private record Walked(
            ReadPosition.Copy copy,
            Transcript.@Nullable Plain plain,
            ReadPosition.Reach start,
            Optional<Bzip2Position> uncheckedEnd,
            List<Transcript.Line> lines) {}

    Scanner(ScanOrder order, ReadingOptions options, BooleanSupplier stopped) {
        this.order = order;
        settings = order.settings();
        SourceOptions reaching = new SourceOptions(
                settings.switches(), "", "", Map.of(), settings.headers(), 0, System.getenv(), PATIENCE, 0, null, null);
        CodecPool codecs = new CodecPool(options.threads());
        Source source = Source.of(settings.kind(), "", "", List.of(), -1);
        reading = new SourceReading(
                source,
                reaching,
                options,
                new MemberFilter(options),
                codecs,
                new ArchiveFormats(options, codecs, stopped),
                stopped);
        addresses = new FileAddresses(reaching);
    }

    ScanResult scan(String machine) throws IOException {
        long begun = System.nanoTime();
        Storage storage = order.workspace().storage();
        if (Workspace.find(storage).isEmpty()) {
            return new ScanResult(machine, false, 0, Map.of(), List.of());
        }
        String attempt = PackNames.after(
                order.pack(), Workspace.INPUTS, ThreadLocalRandom.current().nextInt());
        AtomicInteger count = new AtomicInteger();
        List<StoredBytes> stored;
        try (ScanPacks packs = new ScanPacks(
                reading.options(),
                reading.codecs(),
                storage,
                () -> PackNames.after(attempt, Workspace.INPUTS, count.incrementAndGet()))) {
            scanFiles(packs);
            stored = packs.commit();
        }
        List<String> names = stored.stream()
                .map(StoredBytes::extent)
                .filter(Objects::nonNull)
                .map(Extent::pack)
                .distinct()
                .toList();
        Map<Integer, Transcript> transcripts = new HashMap<>();
        walked.forEach((index, file) -> transcripts.put(
                index,
                new Transcript(
                        file.copy().stamp(),
                        file.copy().size(),
                        file.plain(),
                        Transcript.encode(file.start(), file.uncheckedEnd(), file.lines(), stored, names))));
        return new ScanResult(
                machine, reached, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - begun), transcripts, names);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Closing does not fail.
    public void close() {
        ahead.forEach(file -> file.thenAccept(BufferedFile::close));
        fetchers.shutdownNow();
        IOUtils.closeQuietly(addresses, reading.codecs());
    }

    private void scanFiles(ScanPacks packs) throws IOException {
        List<ScanOrder.File> files = order.files();
        int atOnce = files.get(0).handle() instanceof WebClient.Address ? 1 : STORED_FILES_AT_ONCE;
        for (int index = 0; index < files.size() && members < MOST_MEMBERS; index++) {
            while (ahead.size() < atOnce && index + ahead.size() < files.size()) {
                SourceFile.Handle next = files.get(index + ahead.size()).handle();
                ahead.add(CompletableFuture.supplyAsync(() -> open(next), fetchers));
            }
            try (BufferedFile file = Threads.result(ahead.remove())) {
                reached = true;
                ScanOrder.File named = files.get(index);
                Part part = new Part(named.key(), named.name(), file.file(), false, named.nth(), named.folder());
                Stretch stretch = order.stretch();
                Walked result =
                        stretch == null ? walkWhole(part, file, packs) : walkStretch(part, file, stretch, packs);
                if (result != null) {
                    walked.put(index, result);
                }
            } catch (SourceFailure | SourceDamage trouble) {
                if (!reached && index >= STORED_FILES_AT_ONCE) {
                    return;
                }
            }
        }
    }

    private BufferedFile open(SourceFile.Handle handle) {
        BufferedFile file =
                new BufferedFile(addresses.open(handle), reading.options().scratch());
        if (order.stretch() == null) {
            file.fetch(FETCHED_AHEAD, () -> false);
        }
        // A web server must have shown that it has ranges before one is asked for.
        file.size();
        return file;
    }

    private @Nullable Walked walkStretch(Part part, BufferedFile file, Stretch stretch, ScanPacks packs)
            throws IOException {
        ReadPosition.Copy copy = Archive.copyOf(part.key(), part.file());
        try (Members walk = stretch.enter(file, reading.codecs(), reading.options())) {
            if (walk == null) {
                return null;
            }
            ReadPosition.Reach start = walk.reach;
            Function<String, MemberName> names = reading.memberNames(part, settings.scope());
            List<Transcript.Line> lines = new ArrayList<>();
            try {
                while (stretch.placeOf(walk.reach) < stretch.to() && members < MOST_MEMBERS) {
                    Member member = walk.next();
                    if (member == null || stretch.endsBefore(member)) {
                        break;
                    }
                    lines.add(take(walk, member, names, packs));
                }
            } catch (SourceDamage | SourceFailure trouble) {
                // The members before it are good.
            }
            return new Walked(copy, null, start, walk.uncheckedEnd(), lines);
        }
    }

    private @Nullable Walked walkWhole(Part part, BufferedFile file, ScanPacks packs) throws IOException {
        Archive archive = reading.asArchive(part, file).orElse(null);
        MemberName name = reading.name(part, settings.scope());
        if (archive == null
                ? !reading.filter().stores(name)
                : archive.divides() && file.size() > settings.largestWhole()) {
            return null;
        }
        ArchiveFormats.refuseLoginPage(file);
        Function<String, MemberName> names =
                archive == null ? path -> name : reading.memberNames(part, settings.scope());
        ReadPosition start = archive == null
                ? ReadPosition.start(new ReadPosition.Copy("", "", file.size()))
                : ReadPosition.start(archive.copy(part.key()));
        try (Members walk = (archive == null ? new SingleFile(file, part.name()) : archive).open(start)) {
            List<Transcript.Line> lines = new ArrayList<>();
            for (Member member = walk.next(); member != null; member = walk.next()) {
                if (members >= MOST_MEMBERS) {
                    return null;
                }
                lines.add(take(walk, member, names, packs));
            }
            Transcript.Plain plain = walk instanceof SingleFile.Walk single
                    ? new Transcript.Plain(part.file().hashedStamp(), single.content())
                    : null;
            return walk.closingNotes().isEmpty()
                    ? new Walked(start.copy(), plain, start.reach(), Optional.empty(), lines)
                    : null;
        }
    }

    private Transcript.Line take(Members walk, Member member, Function<String, MemberName> names, ScanPacks packs)
            throws IOException {
        reading.throwIfStopped();
        MemberName name = names.apply(member.path());
        IngestItem.Entry entry =
                member.kind() == Member.Kind.FILE && reading.filter().stores(name) ? packs.load(name, member) : null;
        walk.finish(member);
        members++;
        return new Transcript.Line(
                member.path(),
                member.kind(),
                member.size(),
                member.detail(),
                member.attributes(),
                entry == null ? -1 : packs.add(entry),
                walk.reach.offset(),
                walk.lastCrc(),
                walk.lastHeaderCrc(),
                walk.reach.block());
    }
}
