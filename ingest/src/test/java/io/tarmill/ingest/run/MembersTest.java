package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.ingest.history.SourceHistory;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.pack.PackReader;
import io.tarmill.testkit.Programs;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of each kind of member. */
class MembersTest extends WorkTest {
    @Test
    void namesAreTidiedAndOtherwiseKept() throws IOException {
        String odd = "-a b\n:%*'\"/_\u65e5\u672c\ud83d\ude00";
        work.ingest(new Tar()
                .file("./a//b/./c", "1")
                .file("/abs", "2")
                .file(odd, "3")
                .file(".bz2", "4")
                .end());
        assertThat(work.files())
                .containsExactly(entry("a/b/c", "1"), entry("abs", "2"), entry(odd, "3"), entry(".bz2", "4"));
    }

    @Test
    void bytesThatAreNotUtf8AreEscapedAndStayApartFromTheirSpelling() throws IOException {
        work.ingest(new Tar("ISO-8859-1", TarArchiveOutputStream.LONGFILE_GNU)
                .file("\u00e4.txt", "raw")
                .file("%E4.txt", "spelt")
                .end());
        assertThat(work.files()).containsExactly(entry("%E4.txt", "raw"), entry("%E4~2.txt", "spelt"));
    }

    @Test
    void badNamesFailAloneAndOverlongOnesAreStored() throws IOException {
        String longPart = "x".repeat(256);
        String longName = "folder/".repeat(600) + "x";
        work.ingest(new Tar()
                .file("a/../../b", "1")
                .file(longPart, "2")
                .file(longName, "3")
                .file("y".repeat(255), "4")
                .file("z/".repeat(9_000) + "z", "5")
                .end());
        List<Input> inputs = work.catalog().inputs().toList();
        assertThat(inputs).extracting(Input::size).containsExactly(0L, 1L, 1L, 1L, 1L);
        assertThat(inputs.get(0).problem()).contains("'..'");
        assertThat(inputs.get(1).problem()).contains("255 bytes");
        assertThat(inputs.get(2).problem()).contains("4,096 bytes");
        assertThat(inputs.get(3).problem()).isEmpty();
        assertThat(inputs.get(4).name()).hasSizeBetween(4097, 4200);
    }

    @Test
    void ofTwoMembersWithOnePathTheLaterWinsAndOthersAreRenamed() throws IOException {
        work.ingest(new Tar()
                .file("a.txt", "old")
                .file("a.txt.bz2", Tar.compress("bz2", "packed"))
                .file("./a.txt", "new")
                .file("a.txt.BZ2", Tar.compress("bz2", "upper"))
                .file("a.txt.bz2", Tar.compress("bz2", "again"))
                .file("a~2.txt", "literal")
                .end());
        assertThat(work.files())
                .containsExactly(
                        entry("a.txt", "new"),
                        entry("a~3.txt", "upper"),
                        entry("a~2.txt", "again"),
                        entry("a~2~2.txt", "literal"));
        assertThat(work.noted("duplicate")).isEqualTo(2);
        assertThat(work.noted("renamed")).isEqualTo(3);
    }

    @Test
    void aLaterSymbolicLinkWithdrawsAFile() throws IOException {
        work.ingest(new Tar()
                .file("a", "1")
                .file("a", "2")
                .special("a", TarConstants.LF_SYMLINK, "b")
                .file("b", "3")
                .end());
        assertThat(work.files()).containsExactly(entry("b", "3"));
    }

    @Test
    void hardLinksHaveTheBytesThatTheirTargetHadAtTheTime() throws IOException {
        work.ingest(new Tar()
                .file("a", "first")
                .link("b", "./a")
                .link("a", "a")
                .link("c", "b")
                .file("b", "second")
                .file("p.bz2", Tar.compress("bz2", "packed"))
                .link("q.bz2", "p.bz2")
                .link("dangling", "nothing")
                .link("self", "self")
                .end());
        assertThat(work.files())
                .containsAllEntriesOf(Map.of("a", "first", "b", "second", "c", "first", "p", "packed", "q", "packed"))
                .hasSize(7);
        assertThat(work.files().get("dangling")).startsWith("!it is a hard link to nothing");
        assertThat(work.files().get("self")).startsWith("!");
    }

    @Test
    void otherKindsAreSkippedAndCounted() throws IOException {
        work.ingest(new Tar()
                .file("d/._a", "fork")
                .file("d/a", "1")
                .special("s", TarConstants.LF_SYMLINK, "d/a")
                .special("null", TarConstants.LF_CHR, "")
                .special("d/", TarConstants.LF_DIR, "")
                .end());
        assertThat(work.files()).containsOnlyKeys("d/a");
        assertThat(List.of(work.noted("macOS"), work.noted("symbolic"), work.noted("devices")))
                .containsOnly(1L);
    }

    @Test
    void includeAndExcludeChoose() throws IOException {
        byte[] tar = new Tar()
                .file("a.json", "1")
                .file("b.json.bz2", Tar.compress("bz2", "2"))
                .file("old/c.json", "3")
                .file("d.txt", "4")
                .end();
        work.ingest(tar, Work.options(List.of("*.json"), List.of("old"), Set.of("bz2"), 100, false));
        assertThat(work.files()).containsOnlyKeys("a.json", "b.json");
        assertThat(work.noted("left out")).isEqualTo(2);
        assertThatThrownBy(() -> work.ingest(tar))
                .matches(Work::isUsage)
                .hasMessageContaining("--include '*.json' --exclude 'old' --decompress bz2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bz2", "gz", "xz", "zst"})
    void compressedMembersOfEverySizeAreDecodedAndDamagedOnesFailAlone(String suffix) throws IOException {
        String unit = Tar.noise(1, 90_000);
        byte[] stream = Tar.compress(suffix, unit);
        byte[] large = Tar.repeat(stream, 110);
        Tar tar = new Tar()
                .file("small." + suffix, stream)
                .file("medium." + suffix, Tar.repeat(stream, 20))
                .file("large." + suffix, large)
                .file("bad-large." + suffix, Tar.flip(large, 40_000))
                .file("cut." + suffix, Arrays.copyOf(stream, 5000))
                .file("last", "x");
        work.ingest(tar.end(), Work.options(List.of(), List.of(), Set.of(suffix), 1L << 40, false));
        Map<String, String> files = work.files();
        assertThat(files)
                .containsAllEntriesOf(
                        Map.of("small", unit, "medium", unit.repeat(20), "large", unit.repeat(110), "last", "x"));
        assertThat(List.of(files.get("bad-large"), files.get("cut"))).allMatch(content -> content.startsWith("!it "));
        assertThat(work.complete()).isTrue();
    }

    @Test
    void membersThatSpanBlocksAreWholeAlsoAmongSkippedOnesAndAfterABigOneFailed() throws IOException {
        Tar tar = new Tar();
        Map<String, String> wanted = new HashMap<>();
        // So many blocks lie between these that the decoder stops lending before their batch is full.
        for (int i = 0; i < 30; i++) {
            wanted.put("small" + i, Tar.noise(i, 1000));
            tar.file("small" + i, wanted.get("small" + i)).file("skipped" + i, Tar.noise(-i, 110_000));
        }
        byte[] streams = Tar.repeat(Tar.compress("bz2", Tar.noise(1, 90_000)), 70);
        tar.file("cut.bz2", Arrays.copyOf(streams, streams.length - 1000));
        for (int size : new int[] {4_500_000, 1_500_000, 250_000}) {
            wanted.put("of" + size, Tar.noise(size, size));
            tar.file("of" + size, wanted.get("of" + size));
        }

        byte[] plain = tar.end();
        ReadingOptions options = Work.options(List.of(), List.of("skipped*"), Set.of("bz2"), 1L << 40, false);

        work.ingest(Tar.compress("bz2", plain), options);

        Map<String, String> files = work.files();
        assertThat(files.remove("cut")).startsWith("!it ");
        assertThat(files).isEqualTo(wanted);
        assertThat(digest(work)).isEqualTo(digest(new Work(folder.resolve("other")).ingest(plain, options)));
    }

    private static long digest(Work ingested) throws IOException {
        return SourceHistory.of(ingested.catalog()).marks("").get("").reach().digest();
    }

    @Test
    void withNothingToDecompressMembersKeepTheirSuffix() throws IOException {
        work.ingest(
                new Tar().file("a.bz2", "as it is").end(), Work.options(List.of(), List.of(), Set.of(), 100, false));
        assertThat(work.files()).containsExactly(entry("a.bz2", "as it is"));
    }

    @Test
    void aMemberOverTheLimitFailsAlone() throws IOException {
        byte[] tar = new Tar()
                .file("plain", new byte[1001])
                .file("packed.bz2", Tar.compress("bz2", new byte[1001]))
                .file("fits.bz2", Tar.compress("bz2", new byte[1000]))
                .end();
        work.ingest(tar, Work.options(List.of(), List.of(), Set.of("bz2"), 1000, false));
        assertThat(work.catalog().inputs().map(input -> input.problem().contains("--max-file-size")))
                .containsExactly(true, true, false);
    }

    @Test
    void theLimitsOnInputsAndHeadersAreNamed() throws IOException {
        InputStream four = new ByteArrayInputStream(Tar.of(Tar.files(4, 1)).end());
        assertThatThrownBy(() -> work.ingest(Ingest.open("-", SourceOptions.of(), Work.PLAIN, four, 3)))
                .hasMessageContaining("more than 3 files");
        assertThat(work.files()).hasSize(3);
        assertThatThrownBy(
                        () -> new Work(folder.resolve("other")).ingest(Tar.header("pax", (byte) 'x', (16 << 20) + 1)))
                .hasMessageContaining("the limit is 16 MiB");
    }

    @Test
    void aMemberOver8GibInBlocksThatExpandFiftyFoldNeedsLittleHeap() throws Exception {
        int block = 512 * 80_000;
        ByteArrayOutputStream zeros = new ByteArrayOutputStream();
        try (OutputStream out = new BZip2CompressorOutputStream(zeros)) {
            out.write(new byte[block]);
        }
        byte[] bombs = new Tar()
                .file("bomb.bz2", Tar.repeat(zeros.toByteArray(), 5))
                .file("after", "x")
                .end();
        Path archive = save(
                "big.tar.bz2",
                Tar.join(
                        Tar.compress("bz2", Tar.header("big", TarConstants.LF_NORMAL, 210L * block)),
                        Tar.repeat(zeros.toByteArray(), 210),
                        Tar.compress("bz2", bombs)));
        Process process = Work.start(archive.toString(), folder.resolve("work"), "192m");
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(printed).isZero();
        assertThat(work.catalog().inputs().map(Input::size)).containsExactly(210L * block, 5L * block, 1L);
        new PackReader(work.workspace.storage()).copy(work.catalog().get(2).extent(), OutputStream.nullOutputStream());
    }

    @Test
    void gnuTarUnpacksThePacks() throws Exception {
        Programs.require("zstd");
        String large = Tar.noise(1, 5 << 20);
        work.ingest(new Tar()
                .file("d/a.bz2", Tar.compress("bz2", "1"))
                .file("large", large)
                .link("b.bz2", "d/a.bz2")
                .file("x".repeat(300), "2")
                .end());
        Path out = Files.createDirectory(folder.resolve("out"));
        for (String pack : work.catalog().packs()) {
            Programs.run(out, "tar", "-xf", work.workspace.storage().describe(pack));
        }
        assertThat(out.resolve("b")).hasContent("1");
        assertThat(Files.readString(out.resolve("large"), ISO_8859_1)).isEqualTo(large);
    }
}
