package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.testkit.Programs;
import io.tarmill.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What may stand before, between and after compressed streams. */
class StreamEndsTest extends WorkTest {
    private static final ReadingOptions ALL =
            Work.options(List.of(), List.of(), Set.of("bz2", "gz", "xz", "zst"), 1L << 40, false);
    private static final byte[] SIGNATURE = "signed by nobody\n".getBytes(UTF_8);

    @ParameterizedTest
    @ValueSource(strings = {"bz2", "gz", "xz", "zst"})
    void theWarningNamesTheOffsetOfTheOtherBytes(String suffix) throws IOException {
        Map<String, String> files = Tar.files(3, 100_000);
        byte[] whole = Tar.compress(suffix, Tar.of(files).end());
        assertThat(work.ingest(Tar.join(whole, new byte[] {'\n'})).files()).isEqualTo(files);
        assertThat(work.notes).singleElement().asString().contains("from byte " + Words.number(whole.length) + " on");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bz2", "gz", "xz", "zst"})
    void aMemberWithOtherBytesAfterItIsReadAndCounted(String suffix) throws IOException {
        byte[] one = Tar.compress(suffix, "1");
        work.ingest(
                new Tar()
                        .file("padded." + suffix, Tar.join(one, new byte[8]))
                        .file("small." + suffix, Tar.join(one, one, SIGNATURE))
                        .file("big." + suffix, Tar.join(one, Tar.repeat(SIGNATURE, 300_000)))
                        .end(),
                ALL);
        assertThat(work.files()).containsExactly(entry("padded", "1"), entry("small", "11"), entry("big", "1"));
        assertThat(work.noted("compressed files with other bytes")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "xz", "zst"})
    void aSecondStreamThatIsCutOrDamagedIsNoTrailer(String suffix) throws IOException {
        byte[] one = Tar.compress(suffix, "1");
        Tar tar = new Tar();
        for (int length = 1; length < one.length; length++) {
            tar.file("cut" + length + "." + suffix, Tar.join(one, Arrays.copyOf(one, length)));
        }
        for (int at = 0; at < 3; at++) {
            tar.file("flipped" + at + "." + suffix, Tar.join(one, Tar.flip(one, at)));
        }
        assertThat(work.ingest(tar.end(), ALL).files())
                .hasSize(one.length + 2)
                .allSatisfy((name, content) -> assertThat(content).as(name).startsWith("!it cannot be decompressed"));
    }

    @Test
    void aGzipExtraFieldMayHoldAnyBytes() throws Exception {
        byte[] plain = Tar.compress("gz", new Tar().file("a", "1").end());
        byte[] header = Arrays.copyOf(plain, 10);
        header[3] = 4 | 8;
        byte[] odd =
                Tar.join(header, "\11\0free-formname\0".getBytes(UTF_8), Arrays.copyOfRange(plain, 10, plain.length));
        Programs.run(folder, "gzip", "-t", save("a.tar.gz", Tar.join(odd, odd)).toString());
        assertThat(work.ingest(folder.resolve("a.tar.gz")).files()).containsExactly(entry("a", "1"));
        assertThat(work.noted("duplicate")).isEqualTo(1);
    }

    @Test
    void everyKindOfFrameThatZstdWritesIsFollowedToItsEnd() throws Exception {
        Programs.require("zstd");
        Programs.require("pzstd");
        String large = Tar.noise(1, 300_000) + "\0".repeat(400_000) + "text ".repeat(50_000);
        Map<String, String> contents = Map.of("e", "", "s", "small", "m", "medium ".repeat(99), "l", large);
        for (Map.Entry<String, String> content : contents.entrySet()) {
            save(content.getKey(), content.getValue().getBytes(ISO_8859_1));
        }
        Programs.run(
                folder, "sh", "-c", "for f in e s m l; do zstd -c $f; zstd --no-check <$f; pzstd -qc $f; done >all");
        work.ingest(
                new Tar()
                        .file("a.zst", Tar.join(Files.readAllBytes(folder.resolve("all")), SIGNATURE))
                        .end(),
                ALL);
        assertThat(work.files().get("a"))
                .isEqualTo("small".repeat(3) + contents.get("m").repeat(3) + large.repeat(3));
        assertThat(work.noted("other bytes")).isEqualTo(1);
    }
}
