package io.tarmill.ingest.run;

import static io.tarmill.source.listing.SourceOptions.Switch.PRUNE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.workspace.Damage;
import io.tarmill.store.workspace.Workspace;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Going on after a stop or a kill, telling the source from others, and mending. */
class ResumeTest extends WorkTest {
    private static final Map<String, String> FILES = Tar.files(40, 20_000);

    @Test
    void whatCameBeforeAStallIsCommittedAndSurvivesAKill() throws Exception {
        byte[] whole = Tar.compress("bz2", Tar.of(FILES).end());
        Process process = Work.start("-", folder.resolve("work"), "256m");
        try {
            process.getOutputStream().write(whole, 0, whole.length / 2);
            process.getOutputStream().flush();
            await().atMost(Duration.ofSeconds(60)).until(() -> work.catalog().size() > 10);
        } finally {
            process.destroyForcibly().waitFor();
        }
        String stray = new PackNames(Workspace.INPUTS, 1).next();
        work.workspace.storage().create(stray, new byte[1]);
        assertThat(work.ingest(save("a.tar.bz2", whole)).files()).containsExactlyEntriesOf(FILES);
        assertThat(work.catalog().size()).isEqualTo(FILES.size());
        assertThat(work.workspace.storage().walk(Workspace.INPUTS))
                .extracting(Storage.Item::path)
                .containsExactlyElementsOf(work.catalog().packs());
    }

    @Test
    void stopReturnsWhileStdinIsBlocked() throws Exception {
        byte[] tar = Tar.of(FILES).end();
        try (PipedOutputStream source = new PipedOutputStream()) {
            InputStream stdin = new PipedInputStream(source, tar.length);
            source.write(tar, 0, 100_000);
            Ingest ingest = Work.pipe(stdin, Work.PLAIN);
            Future<Work> running = Threads.start("test", () -> work.ingest(ingest));
            await().atMost(Duration.ofSeconds(60)).until(() -> work.catalog().size() == 4);
            ingest.stop();
            assertThat(running.get().complete()).isFalse();
        }
        assertThat(work.ingest(tar).files()).containsExactlyEntriesOf(FILES);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar", "bz2", "gz", "xz", "zst"})
    void anUntouchedArchiveGoesOnFromTheMiddle(String suffix) throws IOException {
        byte[] whole = Tar.compress(
                suffix, Tar.of(FILES).file("f0", "later").link("link", "f1").end());
        Path archive = save("a", whole);
        assertThatThrownBy(() ->
                        work.ingest(Ingest.open(archive.toString(), SourceOptions.of(), Work.PLAIN, System.in, 25)))
                .matches(Work::isStorage);
        if (Set.of("tar", "bz2").contains(suffix)) {
            // Were the start read again, this would be found.
            work.spoilUnseen(archive, 6 * 20_992);
        }
        Map<String, String> expected = new HashMap<>(FILES);
        expected.putAll(Map.of("f0", "later", "link", FILES.get("f1")));
        assertThat(work.ingest(archive).files()).isEqualTo(expected);
        assertThat(work.catalog().size()).isEqualTo(42);
    }

    @Test
    void anArchiveThatIsRewrittenWithItsLengthAndTimeIsNoticedAndReplacesTheOldOnRequest() throws IOException {
        Map<String, String> files = new LinkedHashMap<>(FILES);
        Path archive = save("a.tar", Tar.of(files).end());
        FileTime time = Files.getLastModifiedTime(archive);
        work.ingest(archive);
        files.put("f20", files.get("f21"));
        Files.setLastModifiedTime(save("a.tar", Tar.of(files).end()), time);
        assertThatThrownBy(() -> work.ingest(archive))
                .matches(Work::isUsage)
                .hasMessageContainingAll("its content differs", "--add", "--prune");
        assertThat(work.ingest(archive, PRUNE).files()).containsExactlyEntriesOf(files);
        assertThat(work.ingest(save("a.tar", Tar.of(FILES).end())).files()).containsExactlyEntriesOf(FILES);
    }

    @Test
    void aMovedOrRecompressedArchiveIsTheSameSource() throws IOException {
        byte[] tar = Tar.of(FILES).end();
        work.ingest(save("a.tar", tar));
        Path other = save("b.tar.gz", Tar.compress("gz", tar));
        int sourceRecords =
                work.ingest(tar).ingest(other).catalog().sourceRecords().size();
        assertThat(work.ingest(other).catalog().sourceRecords()).hasSize(sourceRecords);
        assertThat(work.catalog().size()).isEqualTo(FILES.size());
        assertThat(work.complete()).isTrue();
    }

    @Test
    void anArchiveThatOnlyBeginsAlikeIsRefused() throws IOException {
        byte[] tar = Tar.of(FILES).end();
        byte[] differsInTheMiddle = Tar.flip(tar, 300_000);
        assertThatThrownBy(() -> work.ingest(save("a.tar", Arrays.copyOf(tar, 500_000))))
                .matches(Work::isStorage);
        assertThatThrownBy(() -> work.ingest(save("a.tar", differsInTheMiddle))).matches(Work::isUsage);
        List<String> sourceRecords = work.ingest(save("a.tar", tar)).catalog().sourceRecords();
        for (byte[] other : List.of(
                differsInTheMiddle,
                Tar.of(FILES).file("more", "").end(),
                Tar.of(Tar.files(39, 20_000)).end())) {
            assertThatThrownBy(() -> work.ingest(save("b.tar", other)))
                    .matches(Work::isUsage)
                    .hasMessageContaining("is not the source of");
            assertThatThrownBy(() -> work.ingest(other)).matches(Work::isUsage);
        }
        assertThat(work.catalog().sourceRecords()).isEqualTo(sourceRecords);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void inputsThatVerifyFoundDamagedAreStoredAgainUnderTheirNumbers(boolean piped) throws IOException {
        byte[] tar = Tar.of(FILES)
                .link("link", "f30")
                .file("f30", "later")
                .file("p.bz2", Tar.compress("bz2", "packed"))
                .end();
        Path archive = save("a.tar", tar);
        assertThatThrownBy(() ->
                        work.ingest(Ingest.open(archive.toString(), SourceOptions.of(), Work.PLAIN, System.in, 20)))
                .matches(Work::isStorage);
        Map<String, String> before = work.ingest(archive).files();
        String pack = work.catalog().get(31).extent().pack();
        work.workspace.storage().replace(pack, new byte[9]);
        work.workspace.report(new Damage(List.of(pack), false, false));
        work.ingest(piped ? Work.pipe(new ByteArrayInputStream(tar), Work.PLAIN) : Work.open(archive, Work.PLAIN));
        assertThat(work.files()).containsExactlyEntriesOf(before);
        assertThat(work.catalog().size()).isEqualTo(43);
        assertThat(work.workspace.damage()).isEqualTo(Damage.NONE);
        assertThat(work.workspace.storage().stat(pack)).isEmpty();
        assertThat(work.complete()).isTrue();
    }

    @Test
    void aDamagedCatalogIsMadeAgain() throws IOException {
        Path archive = save("a.tar", Tar.of(FILES).end());
        Storage storage = work.ingest(archive).workspace.storage();
        for (Storage.Item segment : storage.list("catalog")) {
            if (segment.path().endsWith(".log")) {
                storage.replace(segment.path(), Tar.flip(storage.readAll(segment.path()), (int) segment.size() / 2));
            }
        }
        work.workspace.report(new Damage(List.of(), true, false));
        assertThat(work.ingest(archive).files()).containsExactlyEntriesOf(FILES);
    }

    @Test
    void namesAreFoundAmongManyThatAreAlreadyCommitted() throws IOException {
        Map<String, String> many = Tar.files(5000, 1);
        byte[] tar = Tar.of(many).link("link", "f7").file("f8", "later").end();
        assertThatThrownBy(() -> work.ingest(Arrays.copyOf(tar, 3000 * 1024))).matches(Work::isStorage);
        assertThat(work.ingest(tar).files())
                .hasSize(5001)
                .containsEntry("link", many.get("f7"))
                .containsEntry("f8", "later");
    }
}
