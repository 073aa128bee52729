package io.tarmill.exec.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.exec.runner.Fixture;
import io.tarmill.store.fs.RawNames;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class FileStatusTests extends Fixture {
    /** A name that is not ASCII takes the portable way. */
    @Test
    void bothWaysOfLookingAgree() throws Exception {
        Path plain = write("plain", "12345");
        Path other = Files.createLink(RawNames.resolve(home, "été"), plain);
        assertThat(FileStatus.of(plain))
                .usingRecursiveComparison()
                .ignoringFields("changed", "inode")
                .isEqualTo(FileStatus.of(other));
        assertThat(FileStatus.of(other).changed()).isZero();
        assertThat(FileStatus.of(plain).size()).isEqualTo(5);
        assertThat(FileStatus.of(plain).isFile()).isTrue();
        assertThat(FileStatus.of(home).isFolder()).isTrue();
        assertThat(FileStatus.of(Files.createSymbolicLink(home.resolve("link"), home))
                        .isLink())
                .isTrue();
        assertThatThrownBy(() -> FileStatus.of(home.resolve("absent"))).isInstanceOf(NoSuchFileException.class);
    }
}
