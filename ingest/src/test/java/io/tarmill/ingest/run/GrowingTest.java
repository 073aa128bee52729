package io.tarmill.ingest.run;

import static io.tarmill.source.listing.SourceOptions.Switch.ADD;
import static io.tarmill.source.listing.SourceOptions.Switch.KEEP_GONE;
import static io.tarmill.source.listing.SourceOptions.Switch.PRUNE;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.file.RetryTimes;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.workspace.Damage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources that change between runs, and workspaces with several. */
class GrowingTest extends WorkTest {
    @ParameterizedTest
    @ValueSource(strings = {"in", "in/**/*"})
    void onlyWhatIsNewOrHasChangedIsTakenIn(String source) throws IOException {
        Path in = folder.resolve(source);
        for (String name : List.of("same", "touched", "changed", "gone")) {
            save("in/" + name, "1");
        }
        int sourceRecords = work.ingest(in).catalog().sourceRecords().size();
        assertThat(work.ingest(in).catalog().sourceRecords()).hasSize(sourceRecords);
        save("in/touched", "1");
        save("in/changed", "2");
        save("in/d/new", "3");
        Files.delete(folder.resolve("in/gone"));
        assertThatThrownBy(() -> work.ingest(in))
                .matches(Work::isUsage)
                .hasMessageContainingAll("has gone", "--prune", "--keep-gone");
        assertThat(work.catalog().sourceRecords()).hasSize(sourceRecords);
        assertThat(work.ingest(in, KEEP_GONE).ingest(in).files())
                .containsExactly(
                        entry("changed", "2"),
                        entry("d/new", "3"),
                        entry("gone", "1"),
                        entry("same", "1"),
                        entry("touched", "1"));
        assertThat(work.catalog().size()).isEqualTo(6);
        assertThat(List.of(work.noted("has gone"), work.noted("changed"), work.noted("duplicate")))
                .containsExactly(1L, 1L, 0L);
        assertThat(work.ingest(in, PRUNE).files()).hasSize(4).doesNotContainKey("gone");
        assertThat(work.noted("has gone")).isZero();
        save("in/gone", "1");
        assertThat(work.ingest(in).files()).containsEntry("gone", "1");
    }

    @Test
    void theAnswerHoldsForOneAddress() throws IOException {
        List.of("a", "b", "c", "d").forEach(name -> Uncheck.run(() -> save("in/" + name, name)));
        work.ingest(folder.resolve("in"), PRUNE);
        Files.delete(folder.resolve("in/a"));
        assertThat(work.ingest(folder.resolve("in")).files()).containsOnlyKeys("b", "c", "d");
        Files.delete(folder.resolve("in/b"));
        Path moved = Files.move(folder.resolve("in"), folder.resolve("moved"));
        assertThatThrownBy(() -> work.ingest(moved)).matches(Work::isUsage).hasMessageContaining("has gone");
    }

    @Test
    void aFileThatIsKeptKeepsItsNameFromANewOne() throws IOException {
        save("1/s.tar", new Tar().file("x", "1").end());
        work.ingest(folder + "/*/s.tar");
        Files.delete(folder.resolve("1/s.tar"));
        save("2/s.tar", new Tar().file("x", "2").end());
        assertThat(work.ingest(folder + "/*/s.tar", KEEP_GONE).files())
                .containsExactly(entry("s.tar/x", "1"), entry("2/s.tar/x", "2"));
        assertThat(work.ingest(folder + "/*/s.tar", PRUNE).files()).containsExactly(entry("s.tar/x", "2"));
    }

    @Test
    void aNewFileWithTheLengthAndChecksumOfOneThatHasGoneIsNoRename() throws IOException {
        Path old = save("in/old", "139901716284\n");
        int checksum = work.ingest(old.getParent()).catalog().get(1).extent().crc();
        Files.delete(old);
        save("in/new", "842152537809\n");
        assertThatThrownBy(() -> work.ingest(old.getParent())).hasMessageContaining("has gone");
        assertThat(work.ingest(old.getParent(), PRUNE).files()).containsExactly(entry("new", "842152537809\n"));
        assertThat(work.catalog().get(2).extent().crc()).isEqualTo(checksum);
    }

    @Test
    void addTakesNoFolderForItsNamesakeBecauseTheirBytesMeet() throws IOException {
        work.ingest(save("2023/logs/jan", "1").getParent(), ADD);
        Path next = save("2024/logs/feb", "1").getParent();
        assertThatThrownBy(() -> work.ingest(next, ADD)).hasMessageContaining("--name");
        assertThat(work.ingest(Work.open(next, named("2024"))).files()).containsOnlyKeys("logs/jan", "2024/feb");
    }

    @Test
    void aRenamedFileIsNotStoredAgainAndItsPackCanBeMended() throws IOException {
        Path file = save("in/a", "1");
        work.ingest(file.getParent());
        Files.move(file, file.resolveSibling("b"));
        assertThat(work.ingest(file.getParent()).catalog().packs()).hasSize(1);
        work.losePacks();
        assertThat(work.ingest(file.getParent()).files()).containsExactly(entry("b", "1"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"in", "in/a.tar", "in/*.tar"})
    void anotherSizeLimitHoldsForWhatIsStored(String source) throws IOException {
        save("in/a.tar", new Tar().file("big", "12345").file("small", "1").end());
        int round = 0;
        for (long limit : new long[] {3, 1 << 20, 4, 3}) {
            ReadingOptions options = Work.options(List.of(), List.of(), Set.of(), limit, false);
            assertThat(work.ingest(Work.open(folder.resolve(source), options)).files())
                    .containsExactlyEntriesOf(new Work(folder.resolve("fresh" + round++))
                            .ingest(Work.open(folder.resolve(source), options))
                            .files());
        }
    }

    @Test
    void aMovedFolderIsTheSameSourceAndAnotherIsNot() throws IOException {
        for (String name : List.of("a", "b", "c", "README")) {
            save("one/" + name, "1");
            save("moved/" + name, name.equals("a") ? "2" : "1");
            save("other/" + name, name.equals("README") ? "1" : "2");
            save("apart/" + name + "2", "3");
        }
        work.ingest(folder.resolve("one"));
        for (String stranger : List.of("other", "apart", "one/*")) {
            assertThatThrownBy(() -> work.ingest(folder.resolve(stranger)))
                    .matches(Work::isUsage)
                    .hasMessageContaining("is not the source of");
        }
        assertThat(work.ingest(folder.resolve("moved")).files()).hasSize(4).containsEntry("a", "2");
        assertThat(work.catalog().size()).isEqualTo(5);
    }

    @Test
    void addedSourcesHaveTheirOwnNamesAndAreNeverTakenTwice() throws IOException {
        Path first = save("first/day2/x", "1").getParent().getParent();
        Path day2 = save("day2/x", "2").getParent();
        byte[] tar = new Tar().file("x", "3").end();
        work.ingest(first).ingest(day2, ADD).ingest(save("b.tar", tar), ADD);
        Path namesake = save("2024/b.tar", new Tar().file("x", "4").end());
        assertThatThrownBy(() -> work.ingest(namesake, ADD))
                .matches(Work::isUsage)
                .hasMessageContaining("--name");
        work.ingest(Work.open(namesake, named("b.tar~2")));
        for (Path known : List.of(first, day2, namesake)) {
            assertThatThrownBy(() -> work.ingest(Work.open(known, named("again"))))
                    .matches(Work::isUsage)
                    .hasMessageContaining("would count twice");
        }
        work.ingest(save("copy/b.tar", tar), ADD)
                .ingest(first, ADD)
                .ingest(day2)
                .ingest(first, PRUNE);
        assertThat(work.files())
                .containsExactly(
                        entry("day2/x", "1"), entry("day2/x~2", "2"), entry("b.tar/x", "3"), entry("b.tar~2/x", "4"));
        assertThat(work.catalog().size()).isEqualTo(4);

        Files.move(day2.resolve("x"), day2.resolve("y"));
        assertThat(work.ingest(day2, PRUNE).files())
                .containsExactly(
                        entry("day2/x", "1"), entry("day2/y", "2"), entry("b.tar/x", "3"), entry("b.tar~2/x", "4"));
    }

    private static SourceOptions named(String name) {
        return new SourceOptions(
                Set.of(ADD),
                "",
                name,
                Map.of(),
                List.of(),
                0,
                Map.of(),
                RetryTimes.USUAL,
                Integer.MAX_VALUE,
                null,
                null);
    }

    @Test
    void aWorkspaceIsCompleteOnlyWhenAllItsSourcesAre() throws IOException {
        Path first = save("a.tar", new Tar().file("x", "1").end());
        Path second = save("b.tar", Tar.of(Tar.files(5, 1)).end());
        work.ingest(first).ingestOnly(3, second, ADD);
        assertThatThrownBy(() -> work.ingest(first))
                .matches(Work::isStorage)
                .hasMessageContaining("b.tar, has not been read");
        assertThat(work.complete()).isFalse();
        assertThat(work.ingest(second, ADD).files()).hasSize(6);
        assertThat(work.complete()).isTrue();
    }

    @Test
    void aStoredArchiveIsNotGivenUpForACutCopy() throws IOException {
        byte[] tar = Tar.of(Tar.files(5, 1000)).end();
        save("in/a.tar", tar);
        work.ingest(folder + "/in/*");
        save("in/a.tar", Arrays.copyOf(tar, 3000));
        assertThatThrownBy(() -> work.ingest(folder + "/in/*")).hasMessageContaining("where the stored one was whole");
        assertThat(work.files()).hasSize(5);
    }

    @Test
    void lostPacksAreMendedFromWhatIsStillThere() throws IOException {
        Path in = folder.resolve("in/*");
        save("in/a.tar", new Tar().file("x", "1").end());
        for (String name : List.of("changed", "gone", "same")) {
            save("in/" + name, "1");
        }
        work.ingest(in).losePacks();
        save("in/changed", "2");
        Files.delete(folder.resolve("in/gone"));
        assertThatThrownBy(() -> work.ingest(in, KEEP_GONE))
                .hasMessageStartingWith("gone is damaged")
                .hasMessageContaining("--prune");
        assertThat(work.ingest(in, PRUNE).files())
                .containsExactly(entry("a.tar/x", "1"), entry("changed", "2"), entry("same", "1"));
        assertThat(work.workspace.damage()).isEqualTo(Damage.NONE);
    }
}
