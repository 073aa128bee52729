package io.tarmill.process.driver;

import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Pacing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A workspace for each test, and a folder in which its programs leave their traces. */
@Timeout(120)
abstract class StageTestBase {
    @TempDir
    Path folder;

    StageRuns runs;

    @BeforeEach
    void makeWorkspace() throws IOException {
        runs = new StageRuns(folder);
    }

    @AfterEach
    void release() throws IOException {
        runs.close();
    }

    void limit(int attempts, long timeoutMillis, int batch, Pacing pacing) {
        runs.limits =
                new JobSpec.Limits(attempts, timeoutMillis, 1, 0, "100%", batch, null, null, null, 0, false, pacing);
    }

    List<String> lines(String name) throws IOException {
        Path file = folder.resolve(name);
        return Files.exists(file) ? Files.readAllLines(file) : List.of();
    }

    /** Such as "f3 exit", for each failed file. */
    List<String> failures() throws IOException {
        return runs.job()
                .failures()
                .map(file -> file.name() + " " + file.cause().label())
                .toList();
    }

    /** A line for each number up to this one, but for some. */
    static String numbers(int count, Integer... but) {
        return IntStream.rangeClosed(1, count)
                .filter(number -> !List.of(but).contains(number))
                .mapToObj(number -> number + "\n")
                .collect(Collectors.joining());
    }
}
