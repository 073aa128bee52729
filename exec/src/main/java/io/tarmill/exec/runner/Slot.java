package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.ContainerShell;
import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.os.Spawner;
import io.tarmill.exec.program.Environment;
import io.tarmill.exec.workdir.Scratch;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.Spool;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Stream;

/** One of the places in which files are run one after another, and what it keeps between them. */
final class Slot implements AutoCloseable {
    /** Open MPI puts sockets some 60 bytes below {@code TMPDIR}, and a socket's path ends at 108. */
    private static final int SHORT_ENOUGH_FOR_MPI = 44;

    final LauncherContext shared;

    /** The value of <code>{%}</code>. */
    final int number;

    /** Holds the work directory, spilled streams and the folders below. */
    final Path folder;

    final ChildProcess.Context processes;
    final Runner runner;

    /** As {@link Libc#rawEnvironment} gives it. */
    final Map<String, String> rawEnvironment;

    private final Spawner fresh;
    private final Spawner resuming;
    private final Path temp;
    private final Path sharedMemory;
    private final Path slotDir;
    private final List<Path> kept = new ArrayList<>();
    private final List<Spool> spools = new ArrayList<>();

    /** {@code index} is its place among the launcher's slots, from 1. */
    Slot(LauncherContext shared, int index, int number, Function<Slot, Runner> runners) throws IOException {
        this.shared = shared;

        this.number = number;
        folder = shared.scratch.disk.resolve(Integer.toString(index));
        temp = Files.createDirectories(folder.resolve("t"));
        slotDir = Files.createDirectories(folder.resolve("kept"));
        sharedMemory = Files.createDirectories(shared.scratch.sharedMemory.resolve(index + "/mpi"));
        Map<String, String> own = new HashMap<>();
        for (String key : List.of("TMPDIR", "TMP", "TEMP")) {
            own.put(key, RawNames.text(temp));
        }
        if (RawNames.text(temp).getBytes(UTF_8).length > SHORT_ENOUGH_FOR_MPI) {
            own.put("OMPI_MCA_orte_tmpdir_base", RawNames.text(sharedMemory));
            own.put("PRTE_MCA_prte_tmpdir_base", RawNames.text(sharedMemory));
        }
        // Killed ranks leave their segments behind, so these go where they will be removed.
        own.put("OMPI_MCA_btl_vader_backing_directory", RawNames.text(sharedMemory));
        own.put("OMPI_MCA_btl_sm_backing_directory", RawNames.text(sharedMemory));
        own.put("MCR_CACHE_ROOT", keep("matlab/cache"));
        // MATLAB's default job storage is this sibling of its preferences.
        own.put("MATLAB_PREFDIR", keep("matlab/prefs"));
        own.put("TARMILL_MATLAB_JOBS", keep("matlab/local_cluster_jobs"));
        if (shared.program.gpusPerFile() > 0) {
            own.putAll(shared.gpus.ofSlot(index - 1, shared.program.gpusPerFile()));
        }
        own.put("TARMILL_SLOT", Integer.toString(number));
        own.put("TARMILL_SLOT_DIR", RawNames.text(slotDir));
        shared.watchdog.note(index, 0);
        rawEnvironment = Environment.ofSlot(shared.rawEnvironment, shared.program, own);
        fresh = new Spawner(rawEnvironment);
        own.put("TARMILL_RESUMED", "1");
        resuming = new Spawner(Environment.ofSlot(shared.rawEnvironment, shared.program, own));
        processes = new ChildProcess.Context(shared.executables, fresh, shared.watchdog, index);
        if (shared.container != null) {
            // Its name tells this slot's shell from every other process.
            Path pipes = Files.createTempDirectory(folder, "pipes");
            processes.container = new ContainerShell(
                    shared.container.context(index),
                    shared.container.shell(shared.gpus, false),
                    shared.container.exports(rawEnvironment, slotDir),
                    pipes);
        }
        runner = runners.apply(this);
    }

    private String keep(String name) throws IOException {
        Path made = Files.createDirectories(folder.resolve(name));
        kept.add(made);
        return RawNames.text(made);
    }

    /** Has its environment say whether it finds a checkpoint in place, and give it its seed. */
    void tellNextProcess(boolean resumed, OptionalInt seed) {
        processes.spawner = resumed ? resuming : fresh;
        List<String> seeded = seed.isPresent() && !rawEnvironment.containsKey(Environment.SEED)
                ? List.of(Environment.SEED + "=" + seed.getAsInt())
                : List.of();
        seeded.forEach(processes.spawner::setLast);
        if (processes.container != null) {
            processes.container.nextVariables = Stream.concat(
                            seeded.stream(), Stream.of("TARMILL_RESUMED=1").filter(variable -> resumed))
                    .toList();
        }
    }

    /** A spool that lasts until the attempt is closed. */
    synchronized Spool spool() {
        Spool spool = Scratch.spoolIn(folder);
        spools.add(spool);
        return spool;
    }

    /** Tidies up after a process tree. One that was killed may have left locks and half-written caches. */
    void sweep(boolean killed) throws IOException {
        renew(temp);
        // systemd empties a user's part of /dev/shm at logout.
        if (killed || !sharedMemory.toFile().exists()) {
            renew(sharedMemory);
        }
        if (killed) {
            for (Path cache : kept) {
                renew(cache);
            }
        }
    }

    /** Drops all that the slot has kept: after a full disk, any of it may have been cut short, or be what fills it. */
    void reset() {
        runner.close();
        clear();
        try {
            renew(slotDir);
            sweep(true);
        } catch (IOException e) {
            // The disk is still full, which the next attempt finds out.
        }
    }

    private static void renew(Path folder) throws IOException {
        // A program may have removed its TMPDIR, or put a link to something precious in its place.
        if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
            try {
                FileTrees.empty(folder);
                return;
            } catch (AccessDeniedException ignored) {
                // Removing it restores the permissions.
            }
        }
        FileTrees.remove(folder);
        Files.createDirectories(folder);
    }

    /** Removes what the last attempt left. */
    void clear() {
        synchronized (this) {
            spools.forEach(Spool::close);
            spools.clear();
        }
        runner.clear();
    }

    /** Lets what stays up begin to end, so that all slots do so at once. */
    void windDown() {
        runner.windDown();
        if (processes.container != null) {
            processes.container.windDown();
        }
    }

    @Override
    public void close() {
        runner.close();
        if (processes.container != null) {
            processes.container.close();
        }
    }
}
