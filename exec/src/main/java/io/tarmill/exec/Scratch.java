package io.tarmill.exec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One launcher's folders: one on disk, and one in memory where the system has {@code /dev/shm}. Each is locked while
 * its owner lives, which is how the next launcher knows what a killed one left.
 */
final class Scratch implements AutoCloseable {
    private static final Path SHARED_MEMORY = Path.of("/dev/shm");
    private static final int LOCK_NOW = 2 | 4;
    private static final long FULL = 64 << 10;
    private static final long TIGHT = 1L << 30;

    /** Open MPI puts sockets some 60 bytes below {@code TMPDIR}, and a socket's path ends at 108. */
    private static final int SHORT_ENOUGH = 36;

    final Path disk;

    /** Another name for {@link #disk}, short enough for sockets. */
    final Path shortName;

    final @Nullable Path ram;

    private final Map<Path, Integer> locks = new LinkedHashMap<>();
    private final FileStore diskStore;
    private final @Nullable FileStore ramStore;
    private final long ramFloor;
    private volatile boolean ramAllowed;

    /** Without a folder from the user, it is the system's, and small attempts may run in memory. */
    static Scratch open(@Nullable Path chosen, Map<String, String> rawEnvironment) throws IOException {
        Path system = Path.of(System.getProperty("java.io.tmpdir"));
        Path named = RawPaths.resolve(system, Environment.text(rawEnvironment.getOrDefault("TMPDIR", "")));
        return new Scratch(chosen, Files.isDirectory(named) && Files.isWritable(named) ? named : system);
    }

    private Scratch(@Nullable Path chosen, Path systemTemp) throws IOException {
        try {
            disk = claim(Files.createDirectories(chosen == null ? systemTemp : chosen)
                    .toRealPath());
            diskStore = Files.getFileStore(disk);
            ram = tryClaim(SHARED_MEMORY);
            ramStore = ram == null ? null : Files.getFileStore(ram);
            long room = ramStore == null ? 0 : ramStore.getUsableSpace();
            ramFloor = room - Math.min(Math.min(room / 2, Capacity.memory() / 16), 1L << 30);
            ramAllowed = chosen == null && room >= 32 << 20;
            boolean tooLong = RawPaths.text(disk).getBytes(UTF_8).length > SHORT_ENOUGH;
            Path near = !tooLong ? null : ram != null ? ram : tryClaim(Path.of("/tmp"));
            shortName = near == null ? disk : Files.createSymbolicLink(near.resolve("d"), disk);
        } catch (IOException e) {
            close();
            throw MachineFault.ofScratch(e);
        }
    }

    /** The folder in memory if there is one, and else that on disk. */
    Path quick() {
        return ram == null ? disk : ram;
    }

    List<Path> folders() {
        return List.copyOf(locks.keySet());
    }

    boolean ramAllowed() {
        return ramAllowed;
    }

    void forbidRam() {
        ramAllowed = false;
    }

    /** Whether the attempts in memory have taken their share of it. If so, no more are run there. */
    boolean ramIsSpent() {
        boolean spent = ramStore == null || room(ramStore) < ramFloor;
        if (spent) {
            forbidRam();
        }
        return spent;
    }

    /** Throws if the disk is full, since a program may have ignored a failed write, or cleaned up after one. */
    void requireRoom(Ending ending) throws MachineFault {
        long room = room(diskStore);
        boolean failed = ending.failure != null;
        if (room < FULL
                || (failed && room < TIGHT && ending.mentions("No space left on device"))
                || (failed && ending.mentions("No space left on device", "Disk quota exceeded") && !canWrite())) {
            throw new MachineFault("the scratch disk is full (" + disk.getParent()
                    + "). Make room there, or give another with --scratch.");
        }
    }

    private boolean canWrite() {
        Path probe = disk.resolve("probe" + ThreadLocalRandom.current().nextLong());
        try {
            Files.write(probe, new byte[1 << 20]);
            return true;
        } catch (IOException e) {
            return false;
        } finally {
            Trees.removeQuietly(probe);
        }
    }

    private static long room(FileStore store) {
        try {
            long room = store.getUsableSpace();
            // Some file systems report no sizes at all.
            return room == 0 && store.getTotalSpace() == 0 ? Long.MAX_VALUE : room;
        } catch (IOException e) {
            return 0;
        }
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
                parent.resolve(prefix + unique), PosixFilePermissions.asFileAttribute(Trees.PRIVATE));
        // The lock gets its name only once it is held, or a launcher starting beside this one could take it.
        Path lock = Files.createFile(folder.resolve("locking"));
        int fd = Libc.open(Libc.string(RawPaths.text(lock)), 2);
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
        int fd = other.equals(own) ? -1 : Libc.open(Libc.string(RawPaths.text(other) + "/lock"), 2);
        if (fd < 0) {
            return;
        }
        try {
            if (Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(own)) && Libc.flock(fd, LOCK_NOW) == 0) {
                Trees.remove(other);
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
            Trees.removeQuietly(folder);
        });
        locks.clear();
    }
}
