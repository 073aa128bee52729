package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of source, and what is refused as none. */
class SourcesTest extends WorkTest {
    @ParameterizedTest
    @ValueSource(strings = {"tar", "bz2", "gz", "xz", "zst"})
    void aSecondStreamAndASecondTarAreRead(String suffix) throws IOException {
        byte[] first = Tar.compress(suffix, new Tar().file("BZh91AY&SY", "1").end());
        byte[] second = Tar.compress(
                suffix, new Tar().file("b.bz2", Tar.compress("bz2", "2")).end());
        work.ingest(save("told-by-its-bytes.zip", Tar.join(first, second)));
        assertThat(work.files()).containsExactly(entry("BZh91AY&SY", "1"), entry("b", "2"));
        assertThat(work.complete()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar", "bz2", "gz", "xz", "zst"})
    void zeroPaddingAfterTheLastStreamIsHarmless(String suffix) throws IOException {
        work.ingest(Tar.join(Tar.compress(suffix, new Tar().file("a", "1").end()), new byte[10_000]));
        assertThat(work.complete()).isTrue();
        assertThat(work.notes).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar", "bz2", "gz", "xz", "zst"})
    void otherBytesAfterTheEndGetAWarning(String suffix) throws IOException {
        work.ingest(Tar.join(
                Tar.compress(suffix, new Tar().file("a", "1").end()),
                "signature\n".repeat(99).getBytes(UTF_8)));
        assertThat(work.complete()).isTrue();
        assertThat(work.notes).singleElement().asString().contains("other bytes after its end");
    }

    @Test
    void whatIsNoTarIsRefusedByName() throws IOException {
        Map<String, Object> refusals = Map.of(
                "this is a RAR archive", save("a.tar", "Rar!\032\7\0".getBytes(UTF_8)),
                "inside its compression, this is plain text", save("b.tar.bz2", Tar.compress("bz2", "hello\n")),
                "a web page", save("c.tar.gz", "<!DOCTYPE html>404".getBytes(UTF_8)),
                "does not exist", folder.resolve("missing.tar"),
                "no file matches", folder + "/*.tgz");
        refusals.forEach((words, source) -> assertThatThrownBy(() -> Work.open(source, Work.PLAIN))
                .matches(Work::isUsage)
                .hasMessageContaining(words));
    }

    @Test
    void aFolderGivesItsFilesButNotTheWorkspaceInsideIt() throws IOException {
        String large = Tar.noise(1, 5 << 20);
        save("b/x.txt.bz2", Tar.compress("bz2", "packed"));
        save("a [1]", new byte[0]);
        save("large", large.getBytes(ISO_8859_1));
        Files.createSymbolicLink(folder.resolve("link"), folder);
        work.ingest(folder).ingest(folder);
        assertThat(work.files()).containsExactly(entry("a [1]", ""), entry("b/x.txt", "packed"), entry("large", large));
        Files.setLastModifiedTime(folder.resolve("large"), FileTime.fromMillis(0));
        assertThat(work.ingest(folder).catalog().size()).isEqualTo(3);
        save("a [1]", new byte[1]);
        assertThat(work.ingest(folder).files()).hasSize(3).containsEntry("a [1]", "\0");
        assertThat(work.noted("links")).isEqualTo(1);
    }

    @Test
    void aGlobReadsArchivesInOrderAndAddsNewMatchesLater() throws IOException {
        save(
                "in/c.tar.gz",
                Tar.compress("gz", new Tar().file("x", "c").link("y", "x").end()));
        save("in/b.tar", new Tar().file("x", "b").end());
        save("in/.partial.tar", new byte[1]);
        Path glob = folder.resolve("in/*.tar*");
        assertThat(work.ingest(glob).files())
                .containsExactly(entry("b.tar/x", "b"), entry("c.tar.gz/x", "c"), entry("c.tar.gz/y", "c"));
        save("in/a.tar", new Tar().file("x", "a").end());
        assertThat(work.ingest(glob).files().keySet())
                .containsExactly("a.tar/x", "b.tar/x", "c.tar.gz/x", "c.tar.gz/y");
        assertThat(work.complete()).isTrue();
        save("in/b.tar", new Tar().file("x", "B").end());
        assertThat(work.ingest(glob).files()).hasSize(4).containsEntry("b.tar/x", "B");
        save("else/z.tar", new Tar().end());
        assertThatThrownBy(() -> work.ingest(folder.resolve("else/*.tar"))).matches(Work::isUsage);
        assertThatThrownBy(() -> work.ingest(folder.resolve("in/a.tar"))).matches(Work::isUsage);
    }

    @Test
    void archivesOfOneNameInTwoFoldersAreBothKept() throws IOException {
        save("in/1/a.tar", new Tar().file("x", "1").end());
        save("in/2/a.tar", new Tar().file("x", "2").end());
        assertThat(work.ingest(folder.resolve("in/*/a.tar")).files())
                .containsExactly(entry("1/a.tar/x", "1"), entry("2/a.tar/x", "2"));
    }

    @Test
    void progressEndsAtTheSourcesLength() throws IOException {
        byte[] tar = Tar.compress("bz2", Tar.of(Tar.files(3, 1000)).end());
        for (int run = 0; run < 2; run++) {
            Ingest ingest = Work.open(run == 0 ? save("a.tar.bz2", tar) : folder.resolve("a.tar.bz2"), Work.PLAIN);
            work.ingest(ingest);
            assertThat(ingest.progress()).isEqualTo(new Ingest.Progress(tar.length, tar.length));
        }
    }
}
