package io.tarmill.aggregate.reducer;

import io.tarmill.aggregate.Reducer;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.exec.ship.UnpackedShipment;
import io.tarmill.exec.ship.UserClasses;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.workspace.StoredShipments;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The reducers' files on this machine. They are unpacked once in each JVM, and only when they are needed. */
public final class ReducerFiles {
    /** The name of the output that a launcher's stdout becomes. */
    private static final String STDOUT = "result";

    private static final Map<String, ReducerFiles> OPEN = new ConcurrentHashMap<>();

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(ReducerFiles::removeFolders, "tarmill-reducer-files"));
        } catch (IllegalStateException alreadyEnding) {
            // Nothing has been unpacked.
        }
    }

    private final ReducerSetup setup;
    private @Nullable Launcher launcher;
    private @Nullable URLClassLoader loader;
    private volatile @Nullable Path folder;

    private ReducerFiles(ReducerSetup setup) {
        this.setup = setup;
    }

    static ReducerFiles of(ReducerSetup setup) {
        return OPEN.computeIfAbsent(setup.instance(), absent -> new ReducerFiles(setup));
    }

    /** Ends the commands that run in this JVM, and removes the files. */
    public static void release(ReducerSetup setup) {
        ReducerFiles shipped = OPEN.remove(setup.instance());
        if (shipped != null) {
            shipped.close();
        }
    }

    /** Nobody tells an executor that aggregation is over. A launcher clears up after itself. */
    private static void removeFolders() {
        OPEN.values().forEach(ReducerFiles::removeFolder);
    }

    /** Runs each input as a shell script, among the shipped files. */
    synchronized Launcher shell() throws IOException {
        if (launcher == null) {
            Duration limit = setup.timeoutMillis() == 0 ? null : Duration.ofMillis(setup.timeoutMillis());
            Program program = Program.of(Recipe.Kind.COMMAND, "/bin/sh", "{}")
                    .withStdout(STDOUT)
                    .withLimits(1, limit, 0);
            try (InputStream in = open()) {
                launcher = new Launcher(program, in, setup.localScratch());
            }
        }
        return launcher;
    }

    /** Finds classes on the class path, then among the shipped sources, jars and folders. */
    synchronized ClassLoader classes() throws IOException {
        if (loader == null) {
            removeFolder();
            Path root = Files.createTempDirectory(setup.localScratch(), "tarmill-reducers-");
            folder = root;

            try (InputStream in = open()) {
                UnpackedShipment.unpack(in, root.resolve("shipped"));
            }
            try (Stream<Path> all = Files.walk(root)) {
                List<Path> files = all.filter(Files::isRegularFile).sorted().toList();
                loader = new UserClasses(Reducer.class, setup.classNames(), files).loader(root.resolve("compiled"));
            } catch (IllegalArgumentException e) {
                String said = String.valueOf(e.getMessage());
                String first = said.lines()
                        .filter(line -> line.contains("error"))
                        .findFirst()
                        .orElse(said);
                throw new ReducerFault(Reducers.CLASS + setup.classNames().get(0), "does not compile: " + first);
            }
        }
        return loader;
    }

    private InputStream open() throws IOException {
        return StoredShipments.open(setup.place().storage(), setup.shipment());
    }

    private synchronized void close() {
        if (launcher != null) {
            launcher.close();
        }
        IOUtils.closeQuietly(loader);
        removeFolder();
    }

    private void removeFolder() {
        Path root = folder;
        if (root != null) {
            FileUtils.deleteQuietly(root.toFile());
        }
    }
}
