package io.tarmill.exec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A slot's private directory. The shipped files stay in it from one attempt to the next. After each attempt one walk
 * finds the outputs, what to remove, and any shipped file that was changed and must be put back.
 */
final class WorkDir {
    private static final String PYTHON_CACHE = "__pycache__";

    private final Path home;
    private final Path root;
    private final Cargo cargo;
    private final String path;

    /** The shipped entries that are in place and untouched, by their path from the root. */
    private final Map<String, Cargo.Stamp> installed = new HashMap<>();

    /** What the last survey found to remove, each folder before its content. */
    private final List<Path> litter = new ArrayList<>();

    /** The empty folders made for the last input and its outputs. The next input mostly needs the same ones. */
    private final NavigableMap<String, Path> scaffold = new TreeMap<>();

    private Set<PosixFilePermission> folderPermissions = Set.of();
    private final List<Path> shortcuts = new ArrayList<>();
    private State state = State.UNKNOWN;

    private enum State {
        CLEAN,
        SURVEYED,
        IN_USE,
        UNKNOWN
    }

    WorkDir(Path home, Cargo cargo) {
        this.home = home;
        this.root = home.resolve("root");
        this.cargo = cargo;
        this.path = RawPaths.text(root.resolve(cargo.prefix()));
    }

    /** Where the program runs. */
    String path() {
        return path;
    }

    /** Makes it hold the shipped files and nothing else. */
    void furnish() throws IOException {
        if (state != State.CLEAN) {
            Trees.remove(home);
            installed.clear();
            shortcuts.clear();
            scaffold.clear();
            folderPermissions = attributes(Files.createDirectories(root)).permissions();
        }
        state = State.IN_USE;
        cargo.install(root, installed);
    }

    /** Puts the input in place and makes the outputs' folders. Returns why that cannot be done, or null. */
    @Nullable
    String prepare(String name, Spool input, List<String> folders) throws IOException {
        String problem = problemWith(name, false);
        for (String folder : folders) {
            if (problem == null && (folder + "/").startsWith(name + "/")) {
                problem = "its name is that of an output's folder, " + folder;
            }
            problem = problem != null ? problem : problemWith(folder, true);
        }
        if (problem != null) {
            return problem;
        }
        if (name.contains(PYTHON_CACHE) || folders.stream().anyMatch(folder -> folder.contains(PYTHON_CACHE))) {
            // The cache that was kept may be in the way.
            state = State.UNKNOWN;
        }
        furnish();
        String placed = RawPaths.join(cargo.prefix(), name);
        Map<String, Path> made = new HashMap<>();
        made.put("", root);
        Path inputFolder = makeFolder(RawPaths.parent(placed), made);
        for (String folder : folders) {
            makeFolder(RawPaths.join(cargo.prefix(), folder), made);
        }
        for (String folder : List.copyOf(scaffold.descendingKeySet())) {
            if (!made.containsKey(folder)) {
                Trees.delete(Objects.requireNonNull(scaffold.remove(folder)));
            }
        }
        input.saveAs(RawPaths.resolve(inputFolder, RawPaths.base(placed)));
        return null;
    }

    private @Nullable String problemWith(String relative, boolean isFolder) {
        if (!RawPaths.staysInside(relative) || !RawPaths.tidy(relative).equals(relative)) {
            return "'" + relative + "' is not a plain path inside the program's directory";
        }
        if (relative.length() > 255 / 3) {
            boolean longPart =
                    Arrays.stream(relative.split("/", -1)).anyMatch(part -> part.getBytes(UTF_8).length > 255);
            if (longPart || relative.getBytes(UTF_8).length > 4096) {
                return "its name passes the limit of 4,096 bytes, or of 255 bytes for one part";
            }
        }
        String clash = cargo.clashWith(relative, isFolder);
        return clash == null
                ? null
                : "its path clashes with the shipped " + clash + "; move that into another folder or rename it";
    }

    private Path makeFolder(String folder, Map<String, Path> made) throws IOException {
        Path known = made.get(folder);
        if (known != null) {
            return known;
        }
        Path fresh = RawPaths.resolve(makeFolder(RawPaths.parent(folder), made), RawPaths.base(folder));
        boolean absent = !installed.containsKey(folder) && !scaffold.containsKey(folder);
        if (absent) {
            Files.createDirectory(fresh);
        }
        Path reachable = shorten(fresh);
        if (absent && shortcuts.isEmpty()) {
            scaffold.put(folder, fresh);
        }
        made.put(folder, reachable);
        return reachable;
    }

    /** A name may be as long as the system allows a whole path to be, so a deep folder is reached through a link. */
    private Path shorten(Path folder) throws IOException {
        if (!Trees.isLong(folder)) {
            return folder;
        }
        Path link = Files.createSymbolicLink(home.resolve("deep" + shortcuts.size()), folder);
        shortcuts.add(link);
        return link;
    }

    /** The files in the program's directory that were not shipped, the input included, by relative path. */
    Map<String, Attempt.Output> survey() throws IOException {
        Map<String, Attempt.Output> files = new HashMap<>();
        Before before = new Before(new HashMap<>(installed), new HashSet<>(scaffold.keySet()));
        installed.clear();
        scaffold.clear();
        litter.clear();
        // A program may remove its own directory. Then it wrote nothing, and the next attempt gets a new one.
        PosixFileAttributes top;
        try {
            top = attributes(root);
        } catch (NoSuchFileException e) {
            return files;
        }
        if (enter(root, top)) {
            walk(root, "", before, files);
            state = top.permissions().equals(folderPermissions) ? State.SURVEYED : State.IN_USE;
        }
        return files;
    }

    /** What was in place when the attempt began. */
    private record Before(Map<String, Cargo.Stamp> installed, Set<String> scaffold) {}

    private void walk(Path folder, String at, Before before, Map<String, Attempt.Output> files) throws IOException {
        for (Path child : Trees.list(folder)) {
            String name = RawPaths.text(child.getFileName());
            String key = RawPaths.join(at, name);
            PosixFileAttributes attributes = attributes(child);
            Cargo.Stamp stamp = before.installed.get(key);
            // Python checks its compiled modules against their sources, so they can stay.
            if (name.equals(PYTHON_CACHE)
                    && attributes.isDirectory()
                    && cargo.holdsPython(at)
                    && !before.scaffold.contains(key)
                    && Trees.list(child).stream().allMatch(file -> cargo.isCompiledFrom(at, file))) {
                continue;
            }
            if (stamp != null && stamp.equals(Cargo.Stamp.of(attributes))) {
                installed.put(key, stamp);
            } else if (stamp != null && stamp.directory() && attributes.isDirectory()) {
                Files.setPosixFilePermissions(child, stamp.permissions());
                installed.put(key, stamp);
            } else if (before.scaffold.contains(key) && isReusable(at, attributes)) {
                scaffold.put(key, child);
            } else {
                litter.add(child);
            }
            if (enter(child, attributes)) {
                walk(shorten(child), key, before, files);
            } else if (stamp == null && cargo.isInDirectory(key)) {
                offer(cargo.relative(key), child, attributes, files);
            }
        }
    }

    private boolean isReusable(String parent, PosixFileAttributes folder) {
        return folder.isDirectory()
                && folder.permissions().equals(folderPermissions)
                && (parent.isEmpty() || installed.containsKey(parent) || scaffold.containsKey(parent));
    }

    private static void offer(String relative, Path file, PosixFileAttributes own, Map<String, Attempt.Output> files)
            throws IOException {
        if (own.isRegularFile() && !own.permissions().contains(PosixFilePermission.OWNER_READ)) {
            Files.setPosixFilePermissions(file, Trees.PRIVATE);
        }
        if (own.isRegularFile() || (own.isSymbolicLink() && Files.isRegularFile(file))) {
            long size = own.isRegularFile() ? own.size() : Files.size(file);
            files.put(relative, new Stored(relative, relative, size, () -> Files.newInputStream(file)));
        }
    }

    /** Whether this is a folder; if so, it is made fit to be listed and emptied. */
    private static boolean enter(Path path, PosixFileAttributes attributes) throws IOException {
        if (attributes.isDirectory() && !attributes.permissions().containsAll(Trees.PRIVATE)) {
            Set<PosixFilePermission> permissions = new HashSet<>(attributes.permissions());
            permissions.addAll(Trees.PRIVATE);
            Files.setPosixFilePermissions(path, permissions);
        }
        return attributes.isDirectory();
    }

    private static PosixFileAttributes attributes(Path path) throws IOException {
        return Files.readAttributes(path, PosixFileAttributes.class, NOFOLLOW_LINKS);
    }

    /** Removes what the last attempt left. Should that fail, the next one tries again from nothing. */
    void clear() {
        if (state == State.IN_USE) {
            state = State.UNKNOWN;
            Trees.removeQuietly(home);
        } else if (state == State.SURVEYED) {
            state = State.UNKNOWN;
            try {
                for (int i = litter.size() - 1; i >= 0; i--) {
                    Trees.delete(litter.get(i));
                }
                for (Path shortcut : shortcuts) {
                    Files.delete(shortcut);
                }
                shortcuts.clear();
                state = State.CLEAN;
            } catch (IOException e) {
                Trees.removeQuietly(home);
            }
        }
    }
}
