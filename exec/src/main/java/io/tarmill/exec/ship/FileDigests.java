package io.tarmill.exec.ship;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Dependencies;
import io.tarmill.store.workspace.Workspace;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** What a file or folder of this machine holds, for the version of a program that reads it where it lies. */
public final class FileDigests {
    private static final Dependencies.File ABSENT = new Dependencies.File("", "", 0, "", Dependencies.Use.READ, 0);

    private final Storage storage;
    private final List<Storage.Item> files = new ArrayList<>();

    /** Looks at the files without reading them. What is no regular file counts as absent, but for a wanted folder. */
    public FileDigests(String path, boolean mayBeFolder) throws IOException {
        storage = Storage.at(path, Map.of());
        Storage.Item item = lookAt("").orElse(null);
        if (item != null && item.kind() == Storage.Kind.FILE) {
            files.add(item);
        } else if (item != null && item.kind() == Storage.Kind.FOLDER && mayBeFolder) {
            addFolder("", Set.of(item.identity()));
        }
    }

    /** Stays the same for as long as they are untouched. Empty if there are none. */
    public String stamp() {
        long hash = 0;
        for (Storage.Item file : files) {
            hash = Hashes.then(hash, Hashes.of(file.path() + "\0" + file.size() + " " + file.tag()));
        }
        return files.isEmpty() ? "" : HexFormat.of().toHexDigits(hash);
    }

    /** As it is now, given how it was. It is read only if it has been touched. */
    public Dependencies.File after(Dependencies.@Nullable File before) throws IOException {
        Dependencies.File known = requireNonNullElse(before, ABSENT);
        String stamp = stamp();
        String digest = stamp.equals(known.stamp()) ? known.digest() : digest(Storage.TO_END);
        long size = files.stream().mapToLong(Storage.Item::size).sum();
        return new Dependencies.File(
                before == null ? digest : known.first(), digest, size, stamp, known.use(), known.changesInUse());
    }

    /** Whether it is a file that is empty or absent, or has all that it had and maybe more, as a log would. */
    public boolean couldBeLogOf(Dependencies.File before) throws IOException {
        return files.isEmpty()
                || files.get(0).size() == 0
                || before.size() == 0
                || digest(before.size()).equals(before.digest());
    }

    /** How many lines a file has beyond a length. */
    public long linesAfter(long size) throws IOException {
        long lines = 0;
        try (InputStream in = new BufferedInputStream(storage.read("", size, Storage.TO_END))) {
            for (int next = in.read(); next >= 0; next = in.read()) {
                lines += next == '\n' ? 1 : 0;
            }
        }
        return lines;
    }

    private Path pathOf(Storage.Item file) {
        return RawNames.resolve(Path.of("/"), storage.describe(file.path()));
    }

    private String digest(long length) throws IOException {
        MessageDigest digest = DigestUtils.getSha256Digest();
        for (Storage.Item file : files) {
            file.awaitNextTick();
            digest.update(RawNames.encode(file.path() + "\0"));
            Path path = pathOf(file);
            digest.update((byte) (Files.isExecutable(path) ? 1 : 0));
            if (Files.isReadable(path)) {
                try (InputStream in = storage.read(file.path(), 0, length)) {
                    digest.update(DigestUtils.sha256(new BufferedInputStream(in, 1 << 16)));
                }
            }
        }
        return files.isEmpty() ? "" : HexFormat.of().formatHex(digest.digest(), 0, 16);
    }

    /** Leaves out caches, version control and workspaces, as shipping does. {@code above} has the folders' inodes. */
    private void addFolder(String folder, Set<Long> above) throws IOException {
        for (Storage.Item child : storage.children(folder)) {
            Storage.Item item =
                    child.kind() == Storage.Kind.OTHER ? lookAt(child.path()).orElse(child) : child;
            if (item.kind() == Storage.Kind.FILE) {
                files.add(item);
            } else if (item.kind() == Storage.Kind.FOLDER
                    && !above.contains(item.identity())
                    && !Set.of("__pycache__", ".git").contains(SlashPaths.base(item.path()))
                    && lookAt(item.path() + "/" + Workspace.MARKER).isEmpty()) {
                Set<Long> longer = new HashSet<>(above);
                longer.add(item.identity());
                addFolder(item.path(), longer);
            }
        }
    }

    /** A word need be no path at all, and what cannot be looked at is out of the program's reach too. */
    private Optional<Storage.Item> lookAt(String path) {
        try {
            return storage.stat(path);
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
