package io.tarmill.process.protocol;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The files by which a worker and its executor, two processes on one machine, tell each other how things stand. */
public record WorkerFiles(Path folder) {
    /** Names the folder, in the environment of a worker's executors. */
    public static final String VARIABLE = "TARMILL_INTERNAL_WORKER";

    /** An executor that runs slices shows that several times in this time. */
    private static final long BUSY_MILLIS = 3000;

    /** Those of this executor's worker, if it has one of tarmill's own. */
    public static Optional<WorkerFiles> ofThisExecutor() {
        return Optional.ofNullable(System.getenv(VARIABLE)).map(Path::of).map(WorkerFiles::new);
    }

    /** For the worker, before its executor starts. */
    public void create() throws IOException {
        Files.createFile(folder.resolve("busy")).toFile().setLastModified(0);
    }

    public void showBusy() {
        folder.resolve("busy").toFile().setLastModified(System.currentTimeMillis());
    }

    /** In milliseconds since 1970; 0 if never. */
    public long lastBusy() {
        return folder.resolve("busy").toFile().lastModified();
    }

    /** Asks the executor to end its running files. If even that fails, it hears of the end from Spark. */
    public void askToLeave(Steering.Halt how) {
        folder.resolve(how.name()).toFile().mkdir();
    }

    public Steering.Halt asked() {
        return Stream.of(Steering.Halt.AT_ONCE, Steering.Halt.GENTLY)
                .filter(how -> Files.exists(folder.resolve(how.name())))
                .findFirst()
                .orElse(Steering.Halt.NO);
    }

    /** Says that the executor has handed back all its work. */
    public void showLeft() {
        folder.resolve("left").toFile().mkdir();
    }

    /** Whether the executor still has unfinished work, as far as it shows. */
    public boolean isAtWork() {
        return !Files.exists(folder.resolve("left")) && System.currentTimeMillis() - lastBusy() < BUSY_MILLIS;
    }
}
