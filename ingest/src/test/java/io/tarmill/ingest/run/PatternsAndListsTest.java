package io.tarmill.ingest.run;

import static io.tarmill.source.listing.SourceOptions.Switch.AS_FILES;
import static io.tarmill.source.listing.SourceOptions.Switch.LIST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.TarmillException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which parts a pattern or a list has, and what their inputs are called. */
class PatternsAndListsTest extends WorkTest {
    @Test
    void aPartIsAnArchiveOrOneInput() throws IOException {
        byte[] zip = ZipTest.zip(Map.of("z", "3"));
        save("in/2023/a.csv.bz2", Tar.compress("bz2", "1"));
        save("in/2023/b.dat", Tar.compress("gz", new Tar().file("t", "2").end()));
        save("in/2023/c.zip", zip);
        save("in/2023/d/e.xlsx", zip);
        save("in/2023/zeros", new byte[1024]);
        save("in/.git/x", "hidden");
        assertThat(work.ingest(folder + "/in/**/*").files().keySet())
                .containsExactly("2023/a.csv", "b.dat/t", "c.zip/z", "2023/d/e.xlsx", "2023/zeros");
        assertThat(new Work(folder.resolve("w2"))
                        .ingest(folder + "/in/**/[bc].*", AS_FILES)
                        .files()
                        .keySet())
                .containsExactly("2023/b.dat", "2023/c.zip");
        assertThat(new Work(folder.resolve("w3"))
                        .ingest(folder + "/in/2023/a.csv.bz2", AS_FILES)
                        .files())
                .containsExactly(entry("a.csv", "1"));
    }

    @Test
    void aPatternLeavesOutTheWorkspace() throws IOException {
        save("a.json", "1");
        assertThat(work.ingest(folder + "/**").ingest(folder + "/**").files()).containsOnlyKeys("a.json");
    }

    @Test
    void aPartThatCannotBeReadIsNamedAndTheOthersGoOn() throws IOException {
        byte[] tar = Tar.of(Tar.files(3, 2000)).end();
        save("in/10.tar", Arrays.copyOf(tar, 3000));
        save("in/08.tar", "<html>");
        save("in/07.tar", tar);
        String braces = folder + "/in/{10..07}.tar";
        assertThatThrownBy(() -> work.ingest(braces))
                .matches(Work::isStorage)
                .hasMessageContaining("3 parts of the source could not be read");
        assertThat(work.notes)
                .satisfiesExactly(
                        note -> assertThat(note).contains("10.tar ends in the middle of a header"),
                        note -> assertThat(note).contains("09.tar does not exist"),
                        note -> assertThat(note).contains("08.tar is not a tar archive: this is a web page"));
        assertThat(work.files().keySet()).containsExactly("10.tar/f0", "07.tar/f0", "07.tar/f1", "07.tar/f2");
        assertThat(work.complete()).isFalse();
        for (String name : List.of("08", "09", "10")) {
            save("in/" + name + ".tar", tar);
        }
        assertThat(work.ingest(braces).catalog().size()).isEqualTo(12);

        assertThat(work.complete()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "gz", "utf-16"})
    void aListIsReadAsPeopleSaveIt(String form) throws IOException {
        save("data/x/b #1.txt", "1");
        save("data/y/a.txt", "2");
        save("data/c.tar", new Tar().file("m", "3").end());
        String text = "\uFEFF# files\r\n\r\n ../data/y/a.txt  # first\r\n" + folder + "/data/x/b #1.txt\r\n" + "file://"
                + folder + "/data/y/a.txt\r\n./../data/c.tar";
        byte[] bytes = text.getBytes(form.equals("utf-16") ? StandardCharsets.UTF_16LE : UTF_8);
        Path list = save("lists/all", form.equals("gz") ? Tar.compress("gz", bytes) : bytes);
        assertThat(work.ingest(list, LIST).files())
                .containsExactly(entry("y/a.txt", "2"), entry("x/b #1.txt", "1"), entry("c.tar/m", "3"));
    }

    @Test
    void namesFollowWhenTheSharedFolderWidens() throws IOException {
        save("2023/a", "1");
        save("a", "2");
        work.ingest(save("list", "2023/a"), LIST);
        save("2023/a", "3");
        assertThat(work.ingest(save("list", "a\n2023/a"), LIST).files())
                .containsExactly(entry("a", "2"), entry("2023/a", "3"));
    }

    @Test
    @Timeout(30)
    void whatIsPastALimitOrIsNoListIsRefused() throws IOException {
        Map<Path, String> lists = Map.of(
                save("many", Tar.compress("gz", "a\n".repeat(1_000_001))),
                "limit of 1,000,000 lines",
                save("long", "a".repeat(20_000)),
                "limit of 16,384 characters",
                save("tar", new Tar().file("a", "1").end()),
                "binary",
                save("latin", "gr\u00fcn"),
                "UTF-8",
                save("cut", Arrays.copyOf(Tar.compress("gz", "a\nb\n"), 20)),
                "cannot be decompressed",
                save("page", "<!doctype html>"),
                "web page",
                save("escapes", "http://127.0.0.1/a/b.txt\nhttp://127.0.0.1/a%2Fb.txt"),
                "given twice",
                folder,
                "not one file");
        lists.forEach((list, words) -> assertThatThrownBy(() -> work.ingest(list, LIST))
                .isInstanceOf(TarmillException.class)
                .hasMessageContaining(words));
        for (String braces : List.of("{0..1000000}", "{1..999999999999999999}", "{a,b}".repeat(64))) {
            assertThatThrownBy(() -> work.ingest(braces))
                    .matches(Work::isUsage)
                    .hasMessageContaining("limit of 1,000,000");
        }
    }

    @Test
    void aChoiceInBracesThatMatchesNothingGetsAWarning() throws IOException {
        save("in/2019/a", "1");
        assertThat(work.ingest(folder.resolve("in/{2019,2O20}/*")).files()).containsOnlyKeys("2019/a");
        assertThat(work.notes)
                .singleElement()
                .asString()
                .startsWith("warning: no file matches")
                .endsWith("in/2O20/*");
    }

    @ParameterizedTest
    @CsvSource({"hdfs://127.0.0.1:1/x, webhdfs://127.0.0.1:1/x", "http://127.0.0.1:1/a/b, http://127.0.0.1:1/a%2Fb"})
    void twoFilesWithOnePathAreNotTakenForOne(String first, String second) throws IOException {
        Path list = save("list", first + "\n" + second + "\n");
        assertThatThrownBy(() -> work.ingest(list, SourceOptions.Switch.LIST)).hasMessageContaining("is given twice");
    }
}
