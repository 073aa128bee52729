package io.tarmill.ingest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder with an empty workspace in it. */
@Timeout(120)
abstract class WorkTest {
    @TempDir
    Path folder;

    Work work;

    @BeforeEach
    void makeWorkspace() throws IOException {
        work = new Work(folder.resolve("work"));
    }

    Path save(String name, byte[] bytes) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), bytes);
    }
}
