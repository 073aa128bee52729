package io.tarmill.source.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.testkit.Programs;
import io.tarmill.text.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZstdFrameDecoderTest {
    @Test
    void aLongWindowIsReadOrRefusedWithTheMemoryThatItNeeds(@TempDir Path folder) throws Exception {
        Programs.require("zstd");
        Programs.run(
                folder, "sh", "-c", "head -c 200M /dev/zero | zstd -1 --long=31 >big; echo | zstd --long=31 >small");
        assertThat(length(folder.resolve("big"), 4L << 30)).isEqualTo(200 << 20);
        assertThat(length(folder.resolve("small"), 256 << 20)).isEqualTo(1);
        assertThatThrownBy(() -> length(folder.resolve("big"), 256 << 20))
                .hasMessageContaining("needs " + Words.size(2L << 30));
    }

    private static long length(Path file, long memory) throws IOException {
        try (InputStream in = new ZstdFrameDecoder(new ByteArrayInputStream(Files.readAllBytes(file)), () -> memory)) {
            return IOUtils.consume(in);
        }
    }
}
