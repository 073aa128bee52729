package io.tarmill.ingest.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.store.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cut and damaged archives, whole copies of them, and salvage. */
class DamageTest extends WorkTest {
    private static final Map<String, String> FILES = Tar.files(30, 20 * 512);
    private static final int ENTRY = 21 * 512;

    @Test
    void aCutNamesTheOffsetAndTheLastGoodMember() throws IOException {
        Path cut = save(
                "data.tar.bz2", Arrays.copyOf(Tar.compress("bz2", Tar.of(FILES).end()), 150_000));
        assertThatThrownBy(() -> work.ingest(cut))
                .matches(Work::isStorage)
                .hasMessageStartingWith(cut
                        + " ends in the middle of a block at byte 150,000 (after f8).\n"
                        + "The 9 files before that are kept. Fetch");
        assertThat(work.catalog().state().error()).contains("150,000");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100, 2 * ENTRY, 2 * ENTRY + 300, 2 * ENTRY + 512, 30 * ENTRY, 30 * ENTRY + 511})
    void aTarCutAtOrInAHeaderIsNeverComplete(int length) throws IOException {
        Path cut = save("a.tar", Arrays.copyOf(Tar.of(FILES).end(), length));
        assertThatThrownBy(() -> work.ingest(cut)).matches(Work::isStorage);
        assertThatThrownBy(() -> work.ingest(cut)).matches(Work::isStorage);
        assertThat(work.complete()).isFalse();
        assertThat(work.ingest(Work.open(cut, Work.SALVAGE)).complete()).isTrue();
        assertThatThrownBy(() -> work.ingest(cut)).matches(Work::isUsage).hasMessageContaining("Give --salvage again");
        assertThat(work.ingest(Work.open(cut, Work.SALVAGE)).files()).hasSize(length / ENTRY);
        assertThat(work.ingest(Tar.of(FILES).end()).files()).isEqualTo(FILES);
        assertThat(work.noted("damaged")).isZero();
    }

    @Test
    void oneZeroBlockIsMarkerEnough() throws IOException {
        assertThat(work.ingest(Arrays.copyOf(Tar.of(FILES).end(), 30 * ENTRY + 512))
                        .complete())
                .isTrue();
    }

    @Test
    void aSecondTarCutInItsFirstHeaderIsCut() throws IOException {
        byte[] tar = Tar.of(FILES).end();
        assertThatThrownBy(() -> work.ingest(Tar.join(tar, Arrays.copyOf(tar, 120))))
                .hasMessageContaining("in the middle of a header");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar", "bz2", "gz", "xz", "zst"})
    void aWholeCopyCompletesACutOrDamagedArchive(String suffix) throws IOException {
        byte[] whole = Tar.compress(suffix, Tar.of(FILES).end());
        assertThatThrownBy(() -> work.ingest(save("a", Arrays.copyOf(whole, 150_000))))
                .matches(Work::isStorage);
        assertThat(FILES).containsAllEntriesOf(work.files());
        assertThatThrownBy(() -> work.ingest(save("b", Tar.flip(whole, 25 * ENTRY + 1))))
                .matches(Work::isStorage);
        assertThat(work.ingest(save("c", whole)).files()).isEqualTo(FILES);
        assertThat(work.complete()).isTrue();
    }

    @Test
    void aDamagedHeaderChecksumIsNamedAndCanBeSkipped() throws IOException {
        Path bad = save("a.tar", Tar.flip(Tar.of(FILES).end(), 3 * ENTRY + 1));
        assertThatThrownBy(() -> work.ingest(bad))
                .hasMessageContaining("at byte 32,256: a header fails its checksum (after f2)");
        assertThat(work.ingest(Work.open(bad, Work.SALVAGE)).files())
                .hasSize(29)
                .doesNotContainKey("f3");
        assertThat(work.notes).singleElement().asString().endsWith("after f2 up to the member at byte 43,008");
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 29})
    void zerosInPlaceOfAHeaderAreNoEndMarker(int member) throws IOException {
        byte[] tar = Tar.of(FILES).end();
        Arrays.fill(tar, member * ENTRY, member * ENTRY + 4096, (byte) 0);
        assertThatThrownBy(() -> work.ingest(tar)).hasMessageContaining("zeros in place of a header");
    }

    @Test
    void salvageGoesOnAtTheNextGoodBlockAndAWholeCopyBringsTheRest() throws IOException {
        byte[] whole = Tar.compress("bz2", Tar.of(FILES).end());
        work.ingest(Work.open(save("a.tar.bz2", Tar.flip(whole, 150_000)), Work.SALVAGE));
        assertThat(work.files()).containsKeys("f0", "f8", "f20", "f29").doesNotContainKey("f14");
        assertThat(FILES).containsAllEntriesOf(work.files());
        assertThat(work.complete()).isTrue();
        assertThat(work.noted("damaged")).isEqualTo(1);
        assertThat(work.ingest(save("b.tar.bz2", whole)).files()).isEqualTo(FILES);
        assertThat(work.noted("damaged")).isZero();
    }

    @Test
    void aCutInsideABigMemberKeepsTheSmallOnesBeforeIt() throws IOException {
        byte[] first = Arrays.copyOf(Tar.of(FILES).end(), ENTRY);
        for (String name : List.of("plain", "packed.bz2")) {
            Work own = new Work(folder.resolve(name));
            byte[] cut = Tar.join(
                    first,
                    Tar.header(name, (byte) '0', 1L << 30),
                    Tar.repeat(Tar.compress("bz2", FILES.get("f1")), 200));
            assertThatThrownBy(() -> own.ingest(cut))
                    .hasMessageContaining("in the middle of a file")
                    .hasMessageContaining("The 1 file");
            assertThat(own.files()).containsOnlyKeys("f0");
            assertThat(own.workspace.storage().walk(Workspace.INPUTS)).hasSize(1);
        }
    }
}
