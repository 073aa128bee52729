package io.tarmill.ingest.run;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.SingleFile;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.StoredFile;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Files that change after their folder was listed. */
class ChangingFolderTest extends WorkTest {
    private static final String LARGE = Tar.noise(1, 5 << 20);

    @Test
    void aFileThatChangedSinceTheListingIsStoredAsItIsNow() throws IOException {
        Map<String, String> before =
                Map.of("grown", "k 12", "shrunk", "k 12", "empty", "", "big", LARGE, "now big", "k");
        Map<String, String> after =
                Map.of("grown", "k 123456", "shrunk", "k", "empty", "k 1", "big", LARGE + "k", "now big", LARGE);
        for (String name : before.keySet()) {
            write(name, before.get(name));
        }
        Ingest listed = Work.open(folder.resolve("in"), Work.PLAIN);
        for (String name : after.keySet()) {
            write(name, after.get(name));
        }
        assertThat(work.ingest(listed).files()).isEqualTo(after);
        assertThat(listed.progress()).isEqualTo(new Ingest.Progress(LARGE.length() + 9, LARGE.length() + 9));
        assertThat(work.ingest(folder.resolve("in")).catalog().size()).isEqualTo(after.size());
    }

    @Test
    void aRemovedFileFailsAloneAndTheFolderIsStillTheSource() throws IOException {
        Path removed = write("a", "1");
        write("b", "2");
        Ingest listed = Work.open(folder.resolve("in"), Work.PLAIN);
        Files.delete(removed);
        assertThat(work.ingest(listed).files())
                .containsExactly(entry("a", "!it was removed after its folder was listed"), entry("b", "2"));
        assertThat(work.ingest(folder.resolve("in")).files()).containsExactly(entry("b", "2"));
    }

    @Test
    void theLastBytesOfAFileThatWasRewrittenMeanwhileAreWithheld() throws IOException {
        write("a", "0" + LARGE);
        Storage storage = Storage.at(folder.resolve("in").toString(), Map.of());
        SourceFile listed = StoredFile.listed(storage, storage.stat("a").orElseThrow(), "in/");
        try (BufferedFile file = new BufferedFile(listed, folder);
                Members members = new SingleFile(file, "a").open(ReadPosition.UNMARKED)) {
            InputStream body = members.next().body();
            assertThat(body.read()).isEqualTo('0');
            write("a", "1" + LARGE);
            assertThatThrownBy(() -> body.readNBytes(LARGE.length()))
                    .hasMessage("in/a changed while it was being read");
        }
    }

    private Path write(String name, String content) throws IOException {
        return save("in/" + name, content);
    }
}
