package io.tarmill.ingest.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.testkit.Programs;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a source gives of symbolic links, of times and run bits, and if it has nothing to give. */
class LinksAndEmptySourcesTest extends WorkTest {
    @ParameterizedTest
    @ValueSource(strings = {"in", "in/**"})
    void aLinkIsReadAsItsTargetUnlessThatIsAnInputItself(String source) throws Exception {
        sh("""
                mkdir -p in/v2 blobs/sub; echo 1 >blobs/x; echo 2 >blobs/sub/y; echo 3 >in/v2/z; cd in
                ln -s ../blobs/x a; ln -s ../blobs/x b; ln -s a to-a; ln -s ../blobs/sub staged; ln -s v2 latest
                ln -s v2/z to-z; ln -s .. up; ln -s . v2/here; ln -s ../../in ../blobs/sub/back
                ln -s nowhere dangling; ln -s self self
                """);
        Map<String, String> files = work.ingest(folder + "/" + source).files();
        assertThat(files.remove("dangling")).startsWith("!it is a symbolic link");
        assertThat(files.remove("self")).startsWith("!it is a symbolic link");
        assertThat(files).isEqualTo(Map.of("a", "1\n", "b", "1\n", "staged/y", "2\n", "v2/z", "3\n"));

        sh("echo 4 >blobs/x; echo 5 >blobs/new; ln -sf ../blobs/new in/dangling; rm in/self");
        assertThat(work.ingest(folder + "/" + source).files())
                .isEqualTo(Map.of("a", "4\n", "b", "4\n", "dangling", "5\n", "staged/y", "2\n", "v2/z", "3\n"));
    }

    @Test
    void aLinkToAFileThatIsLeftOutStandsForIt() throws Exception {
        sh("mkdir -p in/.git/annex; echo 1 >in/.git/annex/key; ln -s .git/annex/key in/a.txt");
        ReadingOptions options = Work.options(List.of(), List.of(".git/**"), Set.of(), 100, false);
        assertThat(work.ingest(Work.open(folder.resolve("in"), options)).files())
                .isEqualTo(Map.of("a.txt", "1\n"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"in", "in/*", "gnu.tar", "pax.tar", "in.zip"})
    void anInputHasItsTimeAndRunBit(String source) throws Exception {
        Programs.require("zip");
        sh("mkdir in; cd in; echo >a; echo >b; chmod +x b; touch -d @1000000001 a; touch -d @1500000000 b;"
                + " tar -cf ../gnu.tar a b; tar --format=pax -cf ../pax.tar a b; zip -q ../in.zip a b");
        assertThat(work.ingest(folder + "/" + source).catalog().inputs().map(Input::attributes))
                .containsExactly(
                        InputAttributes.of(1_000_000_001_000L, false), InputAttributes.of(1_500_000_000_000L, true));
    }

    @Test
    void aTouchGivesTheInputItsNewTimeAndARunBitMakesAnother() throws Exception {
        sh("mkdir in; echo 1 >in/a; echo 2 >in/b");
        work.ingest(folder.resolve("in"));
        sh("touch -d @5 in/a in/b; chmod +x in/b");
        assertThat(work.ingest(folder.resolve("in"))
                        .catalog()
                        .inputs()
                        .map(input -> List.of(input.number(), input.attributes())))
                .containsExactly(
                        List.of(1, InputAttributes.of(5000, false)), List.of(3, InputAttributes.of(5000, true)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"in", "in.tar", "*.tar"})
    void aSourceThatGivesNothingIsRefusedAndOtherOptionsAreThenTaken(String source) throws Exception {
        sh("mkdir in; echo 1 >in/a.txt; tar -cf in.tar in");
        ReadingOptions typo = Work.options(List.of("*.text"), List.of(), Set.of(), 100, false);
        assertThatThrownBy(() -> work.ingest(Work.open(folder + "/" + source, typo)))
                .matches(Work::isUsage)
                .hasMessageContainingAll("gives no input", "a.txt", "--include");
        assertThat(work.ingest(folder + "/" + source).files()).hasSize(1);
    }

    @Test
    void soIsAnEmptyPipe() {
        assertThatThrownBy(() -> work.ingest(new byte[0]))
                .matches(Work::isUsage)
                .hasMessageContaining("stdin is empty");
    }

    @Test
    void theLinesOfAListMayBeInQuotes() throws Exception {
        sh("echo 1 >'a, b'; echo 2 >c; echo 3 >d; printf '%s\\n' '\"a, b\"' \"'c'\" '\"d\",' >list");
        assertThat(work.ingest(folder.resolve("list"), SourceOptions.Switch.LIST)
                        .files())
                .containsOnlyKeys("a, b", "c", "d");
    }
}
