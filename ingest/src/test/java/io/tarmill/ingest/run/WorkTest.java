package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder with an empty workspace in it. */
@Timeout(120)
abstract class WorkTest {
    @TempDir
    Path folder;

    Work work;
    private int writes;

    @BeforeEach
    void makeWorkspace() throws IOException {
        work = new Work(folder.resolve("work"));
    }

    /** Each call gives a later time, as a writer that takes its time would. */
    Path save(String name, String text) throws IOException {
        return Files.setLastModifiedTime(
                save(name, text.getBytes(ISO_8859_1)), FileTime.from(++writes, TimeUnit.MINUTES));
    }

    /** Runs a script in the folder, and returns what it printed. */
    String sh(String script) throws IOException, InterruptedException {
        return Programs.run(folder, "bash", "-ec", "export LC_ALL=C.UTF-8; " + script);
    }

    Path save(String name, byte[] bytes) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.write(folder.resolve(name), bytes);
    }
}
