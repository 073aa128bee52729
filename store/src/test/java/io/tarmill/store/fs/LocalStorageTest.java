package io.tarmill.store.fs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStorageTest extends StorageContract {
    @TempDir
    static Path folder;

    @Override
    Storage fresh(String name) throws IOException {
        return Storage.at(folder + "/./" + name + "/", Map.of());
    }

    @Test
    void aNameThatIsNotUtf8LeadsBackToItsFile() throws Exception {
        storage.create("x", new byte[0]);
        Programs.run(Path.of(storage.describe("")), "sh", "-c", "printf hi > \"$(printf 'z\\261')\"");
        String name = storage.list("").get(1).path();
        assertThat(RawNames.encode(name)).containsExactly('z', 0xB1);
        assertThat(storage.readAll(name)).asString(UTF_8).isEqualTo("hi");
    }

    @Test
    void sweepsWhatAKilledWriterLeft() throws IOException {
        try (Upload killed = storage.create("d/x")) {
            killed.write(1);
            storage.sweep("d");
            assertThat(storage.walk("d")).isEmpty();
            assertThatThrownBy(killed::commit).hasMessageStartingWith("cannot write");
        }
    }
}
