package io.tarmill.exec.workdir;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.os.FreeSpace;
import io.tarmill.exec.os.Libc;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.Environment;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.Spool;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One launcher's folder, and one in {@code /dev/shm} for Open MPI's segments, which it would put there anyway. Each is
 * locked while its owner lives, which is how the next launcher knows what a killed one left.
 */
public final class Scratch implements AutoCloseable {
    private static final int LOCK_NOW = 2 | 4;

    public final Path disk;
    public final Path sharedMemory;
    public final FreeSpace space;

    private final Map<Path, Integer> locks = new LinkedHashMap<>();

    /** Without a folder from the user, it is the system's. */
    public static Scratch open(@Nullable Path chosen, Map<String, String> rawEnvironment) throws IOException {
        Path system = Path.of(System.getProperty("java.io.tmpdir"));
        Path named = RawNames.resolve(system, Environment.text(rawEnvironment.getOrDefault("TMPDIR", "")));
        return new Scratch(chosen, Files.isDirectory(named) && Files.isWritable(named) ? named : system);
    }

    /** A folder that nobody removes. */
    public static Scratch lasting(Path folder) throws IOException {
        return new Scratch(folder.toRealPath());
    }

    private Scratch(Path folder) {
        disk = folder;
        sharedMemory = folder;
        space = new FreeSpace(folder);
    }

    private Scratch(@Nullable Path chosen, Path systemTemp) throws IOException {
        try {
            disk = claim(Files.createDirectories(chosen == null ? systemTemp : chosen)
                    .toRealPath());
            space = new FreeSpace(disk);
            sharedMemory = requireNonNullElse(tryClaim(Path.of("/dev/shm")), disk);
        } catch (IOException e) {
            close();
            throw MachineFault.ofScratch(e);
        }
    }

    /** Those that go when the owner does. */
    public List<Path> folders() {
        return List.copyOf(locks.keySet());
    }

    /** What the user should know if the disk is mounted noexec, on which no file passes for executable. */
    public Optional<String> noexecWarning() throws IOException {
        Path probe = Files.createTempFile(disk, "probe", "", PosixFilePermissions.asFileAttribute(FileTrees.PRIVATE));
        boolean executable = Files.isExecutable(probe);
        Files.delete(probe);
        return executable
                ? Optional.empty()
                : Optional.of("the scratch folder " + disk.getParent() + " is mounted noexec, so no program or library"
                        + " can be started from it, whether shipped or written there. If one must be, give another"
                        + " with --scratch.");
    }

    private @Nullable Path tryClaim(Path parent) {
        try {
            return claim(parent);
        } catch (IOException e) {
            return null;
        }
    }

    private Path claim(Path parent) throws IOException {
        // The name holds the host, because a lock on a shared disk may not reach other machines.
        byte[] host = new byte[256];
        Libc.gethostname(host, host.length - 1);
        String prefix = "tarmill-" + HexFormat.of().toHexDigits(Arrays.hashCode(host));
        String unique = HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
        Path folder = Files.createDirectory(
                parent.resolve(prefix + unique), PosixFilePermissions.asFileAttribute(FileTrees.PRIVATE));
        // The lock gets its name only once it is held, or a launcher starting beside this one could take it.
        Path lock = Files.createFile(folder.resolve("locking"));
        int fd = Libc.open(Libc.string(RawNames.text(lock)), 2);
        locks.put(folder, fd);
        if (Libc.flock(fd, LOCK_NOW) == 0) {
            Files.move(lock, folder.resolve("lock"));
        }
        try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, prefix + "????????")) {
            for (Path other : others) {
                removeIfAbandoned(other, folder);
            }
        } catch (IOException | DirectoryIteratorException ignored) {
            // A folder that cannot be listed can still be worked in.
        }
        return folder;
    }

    private static void removeIfAbandoned(Path other, Path own) {
        int fd = other.equals(own) ? -1 : Libc.open(Libc.string(RawNames.text(other) + "/lock"), 2);
        if (fd < 0) {
            return;
        }
        try {
            if (Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(own)) && Libc.flock(fd, LOCK_NOW) == 0) {
                FileTrees.remove(other);
            }
        } catch (IOException ignored) {
            // Its own watchdog is removing it too.
        } finally {
            Libc.close(fd);
        }
    }

    @Override
    public void close() {
        locks.forEach((folder, fd) -> {
            // On NFS an open file keeps its folder from being removed.
            Libc.close(fd);
            FileTrees.removeQuietly(folder);
        });
        locks.clear();
    }

    /** For bytes on their way to or from a program. A failed write is the machine's fault. */
    public static Spool spoolIn(Path folder) {
        return new Spool(folder, 1 << 20, MachineFault::ofScratch);
    }
}
