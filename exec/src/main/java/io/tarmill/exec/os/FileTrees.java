package io.tarmill.exec.os;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tarmill.store.fs.RawNames;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Lists, reads and removes folders that a program has had its hands on. */
public final class FileTrees {
    public static final Set<PosixFilePermission> PRIVATE = PosixFilePermissions.fromString("rwx------");

    /** Below this length, one more part still fits the limit on paths. */
    static final int SHORT_PATH = 700;

    private FileTrees() {}

    public static List<Path> list(Path folder) throws IOException {
        List<Path> children = new ArrayList<>();
        // The older API makes half the system calls, but is exact only for ASCII.
        String[] names = RawNames.isAscii(folder.toString()) ? folder.toFile().list() : null;
        String all = names == null ? "" : String.join("", names);
        if (names != null && RawNames.isAscii(all) && all.indexOf('?') < 0) {
            for (String name : names) {
                children.add(folder.resolve(name));
            }
            return children;
        }
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
            stream.forEach(children::add);
        } catch (DirectoryIteratorException e) {
            throw new IOException("cannot list " + folder, e);
        }
        return children;
    }

    /** Deletes a file, a link or an empty folder, where possible without the look that {@link Files#delete} takes. */
    public static void delete(Path path) throws IOException {
        long name = NativeBuffer.ofThisThread().addressOf(path);
        if (name == 0 || Libc.remove(name) != 0) {
            Files.delete(path);
        }
    }

    /** Opens a file of known size. A small one is read at once, which spares setting up a channel. */
    public static InputStream open(Path file, long size) throws IOException {
        NativeBuffer buffer = NativeBuffer.ofThisThread();
        long name = size <= NativeBuffer.DATA_SIZE ? buffer.addressOf(file) : 0;
        int fd = name == 0 ? -1 : Libc.open(name, Libc.NO_ACCESS_TIME);
        if (fd >= 0) {
            long count = Libc.pread(fd, buffer.dataAddress, size, 0);
            Libc.close(fd);
            if (count == size) {
                byte[] bytes = new byte[(int) size];
                buffer.data.get(0, bytes);
                return new ByteArrayInputStream(bytes);
            }
        }
        return Files.newInputStream(file);
    }

    public static boolean isLong(Path path) {
        String text = path.toString();
        return text.length() > SHORT_PATH / 3 && text.getBytes(UTF_8).length > SHORT_PATH;
    }

    /** Removes a file or a folder, even a read-only or a very deep one. Follows no link. */
    public static void remove(Path path) throws IOException {
        if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
            Files.setPosixFilePermissions(path, PRIVATE);
            empty(path);
        }
        Files.deleteIfExists(path);
    }

    public static void removeQuietly(Path path) {
        try {
            remove(path);
        } catch (IOException ignored) {
            // It lies in a scratch folder, which this run or the next removes as a whole.
        }
    }

    public static void empty(Path top) throws IOException {
        boolean again = true;
        while (again) {
            again = emptyShallow(top, top);
        }
    }

    /** Returns whether a folder too deep to name was moved up to the top, and is still to be removed. */
    private static boolean emptyShallow(Path top, Path folder) throws IOException {
        boolean moved = false;
        for (Path child : list(folder)) {
            if (Files.isDirectory(child, NOFOLLOW_LINKS)) {
                Files.setPosixFilePermissions(child, PRIVATE);
                if (!folder.equals(top) && isLong(child)) {
                    Files.move(
                            child,
                            top.resolve("deep" + ThreadLocalRandom.current().nextLong()));
                    moved = true;
                    continue;
                }
                moved |= emptyShallow(top, child);
            }
            Files.deleteIfExists(child);
        }
        return moved;
    }
}
