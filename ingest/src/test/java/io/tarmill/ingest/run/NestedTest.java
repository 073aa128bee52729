package io.tarmill.ingest.run;

import static io.tarmill.source.listing.SourceOptions.Switch.NESTED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.listing.SourceOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Archives in archives. */
class NestedTest extends WorkTest {
    private static final Map<String, String> FILES = Tar.files(20, 5000);

    @Test
    void membersThatAreCalledLikeArchivesAreOpened() throws IOException {
        byte[] tar = new Tar()
                .file("x.bz2", Tar.compress("bz2", "1"))
                .link("y.bz2", "x.bz2")
                .end();
        byte[] zip = ZipTest.zip(Map.of("deep.tar.bz2", new String(Tar.compress("bz2", tar), ISO_8859_1)));
        Path outer = save(
                "a.tar",
                new Tar()
                        .file("d/in.tar", tar)
                        .file("in.zip", zip)
                        .file("2301.1.gz", Tar.compress("gz", tar))
                        .file("2301.2.gz", Tar.compress("gz", "tex"))
                        .file("book.xlsx", zip)
                        .file("._in.tar", "fork")
                        .end());
        assertThat(work.ingest(outer, NESTED).files().keySet())
                .containsExactly(
                        "d/in.tar/x",
                        "d/in.tar/y",
                        "in.zip/deep.tar.bz2/x",
                        "in.zip/deep.tar.bz2/y",
                        "2301.1.gz/x",
                        "2301.1.gz/y",
                        "2301.2.gz",
                        "book.xlsx");
        assertThat(work.files())
                .containsEntry("in.zip/deep.tar.bz2/y", "1")
                .containsEntry("2301.2.gz", new String(Tar.compress("gz", "tex"), ISO_8859_1));
        assertThatThrownBy(() -> work.ingest(outer)).hasMessageContaining("was made with --nested");
        Map<String, String> before = work.files();
        work.losePacks();
        assertThat(work.ingest(outer, NESTED).files()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar", "bz2", "gz", "xz", "zst", "zip"})
    void aDamagedInnerArchiveFailsAloneEvenIfOnlyItsMembersAreIncluded(String suffix) throws IOException {
        byte[] inner = suffix.equals("zip")
                ? ZipTest.zip(FILES)
                : Tar.compress(suffix, Tar.of(FILES).end());
        String name = "in." + (suffix.matches("tar|zip") ? "" : "tar.") + suffix;
        Path outer = save(
                "a.tar",
                new Tar()
                        .file("cut/" + name, Arrays.copyOf(inner, inner.length * 3 / 4))
                        .file("text.tar", "no tar at all")
                        .file(name, inner)
                        .end());
        ReadingOptions included = Work.options(List.of("f?"), List.of(), Set.of(), 1L << 40, false);
        work.ingest(Ingest.open(outer.toString(), SourceOptions.of(NESTED), included));
        assertThat(work.files()).hasSize(12).containsEntry(name + "/f9", FILES.get("f9"));
        assertThat(work.files().get("cut/" + name)).matches("!it (is cut|ends) .*");
        assertThat(work.files().get("text.tar")).startsWith("!it is not a tar archive");
        assertThat(work.complete()).isTrue();
    }

    @Test
    void aCutInTheOuterArchiveIsNotBlamedOnTheInnerOne() throws IOException {
        byte[] outer = new Tar().file("in.tar", Tar.of(FILES).end()).end();
        assertThatThrownBy(() -> work.ingest(save("a.tar", Arrays.copyOf(outer, 50_000)), NESTED))
                .hasMessageContaining("a.tar ends in the middle of a file");
        assertThat(work.files()).doesNotContainKey("in.tar");
        assertThat(work.ingest(save("a.tar", outer), NESTED).files().values())
                .containsExactlyElementsOf(FILES.values());
    }

    @ParameterizedTest
    @ValueSource(strings = {"in", "in/a.tar", "in/*"})
    void itResumesInsideAnInnerArchiveWithNothingStoredTwice(String source) throws IOException {
        byte[] inner = Tar.of(FILES).end();
        save(
                "in/a.tar",
                new Tar()
                        .file("1.tar", inner)
                        .file("2.tgz", Tar.compress("gz", inner))
                        .end());
        for (int inputs : new int[] {7, 20, 33}) {
            work.ingestOnly(inputs, folder.resolve(source), NESTED);
        }
        assertThat(work.ingest(folder.resolve(source), NESTED).files()).hasSize(40);
        Files.setLastModifiedTime(folder.resolve("in/a.tar"), FileTime.fromMillis(0));
        assertThat(work.ingest(folder.resolve(source), NESTED).catalog().size()).isEqualTo(40);
    }

    @Test
    void ofTwoInnerArchivesWithOnePathTheLaterCounts() throws IOException {
        byte[] outer = new Tar()
                .file("in.tar", new Tar().file("a", "1").file("b", "1").end())
                .file("in.tar", new Tar().file("a", "2").end())
                .end();
        assertThat(work.ingest(save("a.tar", outer), NESTED).files()).containsExactly(entry("in.tar/a", "2"));
    }

    @Test
    void theNinthIsTooDeep() throws IOException {
        byte[] tar = new Tar().file("x", "1").end();
        for (int depth = 0; depth < 9; depth++) {
            tar = new Tar().file("x", "1").file("t.tar", tar).end();
        }
        assertThat(work.ingest(save("a.tar", tar), NESTED).files())
                .hasSize(10)
                .containsEntry("t.tar/".repeat(8) + "x", "1")
                .containsEntry("t.tar/".repeat(8) + "t.tar", "!it is nested deeper than the limit of 8 archives");
    }
}
