package io.tarmill.ingest.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tarmill.engine.Engine;
import io.tarmill.engine.FutureSubmitted;
import io.tarmill.engine.Submitted;
import io.tarmill.ingest.history.SourceHistory;
import io.tarmill.ingest.share.ScanOrder;
import io.tarmill.ingest.share.ScanPool;
import io.tarmill.ingest.share.ScanResult;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.StoredFile;
import io.tarmill.source.listing.FileAddresses;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.workspace.Workspace;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans run on threads here, and travel as bytes. The pool of real executors is met in PoolIngestIT. */
class SharedReadingTest {
    private static final int[] SIZES = {0, 1, 512, 513, 3000, 3000, 30_000, 30_000, 150_000};

    @TempDir
    Path folder;

    /** Every {@code failEvery}th scan dies after it has written its packs. */
    private static final class ThreadPool implements ScanPool {
        final AtomicLong taken = new AtomicLong();
        final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("scan"));
        private final long leastBytes;
        private final int failEvery;
        private int scans;

        ThreadPool(long leastBytes, int failEvery) {
            this.leastBytes = leastBytes;
            this.failEvery = failEvery;
        }

        @Override
        public int slots() {
            return 3;
        }

        @Override
        public long leastBytes() {
            return leastBytes;
        }

        @Override
        public void credit(ScanResult result, long bytes) {
            taken.addAndGet(bytes);
        }

        @Override
        public Submitted<ScanResult> submit(ScanOrder order) {
            boolean dies = ++scans % failEvery == 0;
            Future<ScanResult> result = threads.submit(() -> {
                ScanResult made = SerializationUtils.roundtrip(order)
                        .carryOut("here", 1, ReadingOptions.defaults().scratch(), () -> false);
                if (dies) {
                    throw new IOException("the machine is gone");
                }
                return SerializationUtils.roundtrip(made);
            });

            return new FutureSubmitted<>(result, Engine.Lane.INGEST) {
                @Override
                protected ScanResult resultOf(ScanResult made) {
                    return made;
                }

                @Override
                public boolean isRunning() {
                    return true;
                }
            };
        }
    }

    @Property(tries = 40, seed = "18", shrinking = ShrinkingMode.OFF)
    void anyTarInAnyRangesGivesTheCatalogOfAStraightRead(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        byte[] tar = tar(random, 20 + random.nextInt(60), true);
        byte[] bytes =
                switch (random.nextInt(3)) {
                    case 0 -> tar;
                    case 1 -> Tar.compress("bz2", tar);
                    default -> inStreams(tar, 1 + random.nextInt(tar.length));
                };
        int at = 600 + random.nextInt(bytes.length - 600);
        bytes = switch (random.nextInt(6)) {
            case 0 -> Tar.flip(bytes, at);
            case 1 -> Arrays.copyOf(bytes, at);
            case 2 -> Tar.join(Arrays.copyOf(bytes, at), new byte[3000], Arrays.copyOfRange(bytes, at, bytes.length));
            default -> bytes;
        };
        ReadingOptions options = Work.options(
                List.of(),
                random.nextBoolean() ? List.of() : List.of("*1*"),
                Set.of("bz2"),
                100_000,
                random.nextBoolean());
        Path scratch = Files.createTempDirectory("tarmill-test");
        try {
            compare(
                    scratch,
                    Files.write(scratch.resolve("a"), bytes),
                    options,
                    new ThreadPool(1000 + random.nextInt(bytes.length / 4), 2 + random.nextInt(20)));
        } finally {
            PathUtils.deleteDirectory(scratch);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar", "bz2", "streams", "zip"})
    void scansDoMostOfTheWork(String kind) throws Exception {
        byte[] tar = tar(new Random(1), 400, false);
        byte[] bytes =
                switch (kind) {
                    case "zip" -> zip(400);
                    case "streams" -> inStreams(tar, 700_000);
                    default -> Tar.compress(kind, tar);
                };
        ThreadPool pool = new ThreadPool(bytes.length / 12, Integer.MAX_VALUE);
        Work shared = compare(folder, Files.write(folder.resolve("a"), bytes), Work.PLAIN, pool);
        assertThat(pool.taken.get()).isGreaterThan(bytes.length * 3L / 4);
        assertThat(shared.workspace.storage().list(Workspace.INPUTS))
                .map(Storage.Item::path)
                .containsExactlyInAnyOrderElementsOf(shared.catalog().packs());
    }

    @Test
    void aWrongCrcOfTheWholeStreamIsFoundAlthoughNoScanSawAllOfIt() throws Exception {
        byte[] first = Tar.compress("bz2", tar(new Random(2), 150, false));
        byte[] bytes = Tar.join(
                Tar.flip(first, first.length - 3),
                Tar.compress("bz2", Tar.of(Tar.files(100, 10_000)).end()));
        ThreadPool pool = new ThreadPool(bytes.length / 7, Integer.MAX_VALUE);
        Work shared = compare(folder, Files.write(folder.resolve("a"), bytes), Work.PLAIN, pool);
        assertThat(shared.catalog().state().error()).contains("combined CRC");
        assertThat(pool.taken.get()).isPositive();
    }

    @Test
    void partsAreSharedWholeAndAreKnownToTheNextRun() throws Exception {
        Random random = new Random(3);
        Path parts = Files.createDirectory(folder.resolve("parts"));
        for (int i = 0; i < 40; i++) {
            String suffix = List.of("tar", "gz", "bz2", "zst").get(i % 4);
            Files.write(
                    parts.resolve("%02d.tar%s".formatted(i, suffix.equals("tar") ? "" : "." + suffix)),
                    Tar.compress(suffix, tar(random, 5, true)));
            Files.write(
                    parts.resolve("%02d.txt.bz2".formatted(i)),
                    i == 7 ? new byte[9] : Tar.compress("bz2", "line " + i));
        }
        Files.write(parts.resolve("20.zip"), zip(10));
        ThreadPool pool = new ThreadPool(200_000, 9);
        Work shared = compare(folder, parts + "/*", Work.PLAIN, pool);
        assertThat(pool.taken.get()).isGreaterThan(PathUtils.sizeOfDirectory(parts) / 2);
        int batches = shared.catalog().sourceRecords().size();
        assertThat(shared.ingest(parts + "/*").catalog().sourceRecords()).hasSize(batches);

        Files.write(parts.resolve("21.tar"), Arrays.copyOf(tar(random, 9, false), 4000));
        compare(folder.resolve("cut"), parts + "/*", Work.PLAIN, new ThreadPool(200_000, 9));
        compare(folder.resolve("folder"), parts, Work.PLAIN, new ThreadPool(200_000, 9));
    }

    @Test
    void anotherFileAtTheSamePathIsNotTakenForTheSource() throws Exception {
        Path file = Files.writeString(folder.resolve("a"), "ours");
        Storage storage = Storage.at(folder.toString(), Map.of());
        SourceFile.Handle handle =
                StoredFile.named(() -> storage, "a", "").handle().orElseThrow();
        try (FileAddresses addresses = new FileAddresses(SourceOptions.of())) {
            assertThat(addresses.open(handle).read(0, 9)).hasContent("ours");
            Files.setLastModifiedTime(Files.writeString(file, "else"), FileTime.fromMillis(5000));
            assertThatThrownBy(() -> addresses.open(handle)).isInstanceOf(SourceFailure.class);
        }
    }

    private static Work compare(Path folder, Object source, ReadingOptions options, ThreadPool pool) throws Exception {
        Work straight = new Work(folder.resolve("straight"));
        Work shared = new Work(folder.resolve("shared"));
        Ingest sharing = Work.open(source, options);
        sharing.shareWith(pool);
        TarmillException expected =
                catchThrowableOfType(TarmillException.class, () -> straight.ingest(Work.open(source, options)));
        TarmillException thrown = catchThrowableOfType(TarmillException.class, () -> shared.ingest(sharing));
        // A scan that was cancelled may still be cleaning up.
        pool.threads.shutdown();
        assertThat(pool.threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        assertThat(String.valueOf(thrown)).isEqualTo(String.valueOf(expected));
        assertThat(described(shared)).isEqualTo(described(straight));
        assertThat(shared.files()).isEqualTo(straight.files());
        assertThat(shared.notes).isEqualTo(straight.notes);
        assertThat(shared.catalog().state()).isEqualTo(straight.catalog().state());
        assertThat(SourceHistory.of(shared.catalog()).marks(""))
                .isEqualTo(SourceHistory.of(straight.catalog()).marks(""));
        return shared;
    }

    /** Whether an input counts does not depend on where the commits fell, but which record says so does. */
    private static List<List<Object>> described(Work work) throws IOException {
        Catalog catalog = work.catalog();
        return IntStream.rangeClosed(1, catalog.size())
                .mapToObj(catalog::get)
                .map(input -> List.<Object>of(
                        input.name(), input.member(), input.problem(), input.row(), catalog.counts(input.number())))
                .toList();
    }

    /** With long names, duplicates, clashes, links and bad members; and tars, if it is {@code nesting}. */
    private static byte[] tar(Random random, int members, boolean nesting) throws IOException {
        Tar tar = new Tar(
                "UTF-8",
                random.nextBoolean() ? TarArchiveOutputStream.LONGFILE_GNU : TarArchiveOutputStream.LONGFILE_POSIX);
        for (int i = 0; i < members; i++) {
            String name = name(random, members);
            String content = Tar.noise(random.nextLong(), SIZES[random.nextInt(SIZES.length - (nesting ? 0 : 1))]);
            switch (random.nextInt(12)) {
                case 0 ->
                    tar.file(name + ".bz2", Tar.join(Tar.compress("bz2", content), new byte[] {(byte) random.nextInt(2)
                    }));
                case 1 -> tar.file(name + ".bz2", content);
                case 2 -> tar.link(name, name(random, members));
                case 3 -> tar.special(name, TarConstants.LF_SYMLINK, "elsewhere");
                case 4 -> tar.file(name + ".tar", nesting ? tar(random, 8, false) : new byte[0]);
                case 5 -> tar.file(random.nextBoolean() ? "../" + name : "._" + name, content);
                default -> tar.file(name, content);
            }
        }
        return tar.end();
    }

    private static String name(Random random, int different) {
        int number = random.nextInt(different);
        return (number % 3 == 0 ? "long".repeat(30) + "/" : "") + "f" + number;
    }

    private static byte[] inStreams(byte[] tar, int each) throws IOException {
        ByteArrayOutputStream streams = new ByteArrayOutputStream();
        for (int at = 0; at < tar.length; at += each) {
            streams.write(Tar.compress("bz2", Arrays.copyOfRange(tar, at, Math.min(at + each, tar.length))));
        }
        return streams.toByteArray();
    }

    private static byte[] zip(int members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (int i = 0; i < members; i++) {
                zip.putNextEntry(new ZipEntry(i % 10 == 0 ? "d" + i + "/" : "f" + i));
                zip.write(Tar.noise(i, i % 10 == 0 ? 0 : 9000).getBytes(StandardCharsets.ISO_8859_1));
            }
        }
        return bytes.toByteArray();
    }
}
