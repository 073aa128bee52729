package io.tarmill.exec.workdir;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.ship.UnpackedShipment;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.io.function.IOBiConsumer;
import org.jspecify.annotations.Nullable;

/** A slot's private directory. Each attempt finds in it the shipped files, its inputs, and folders for its outputs. */
public final class WorkDir {
    private final Path home;
    private final Path root;
    private final UnpackedShipment shipment;
    private final String path;

    private final DeepFolderLinks deepLinks;
    private final FolderListings listings = new FolderListings();
    private KeptFiles kept = new KeptFiles(0);
    private List<Path> toRemove = List.of();
    private State state = State.UNKNOWN;
    private PlacedInputs placed = new PlacedInputs();
    private Map<String, FileStatus> scanned = Map.of();
    private List<String> changedShipped = List.of();

    private enum State {
        CLEAN,
        SCANNED,
        IN_USE,
        UNKNOWN
    }

    public WorkDir(Path home, UnpackedShipment shipment) {
        this.home = home;
        this.root = home.resolve("root");
        this.shipment = shipment;
        deepLinks = new DeepFolderLinks(home);
        this.path = RawNames.text(root.resolve(shipment.prefix()));
    }

    /** Where the program runs. */
    public String path() {
        return path;
    }

    /** Makes it hold the shipped files and nothing else. */
    public void installShipped() throws IOException {
        if (state != State.CLEAN) {
            FileTrees.remove(home);
            deepLinks.remove();
            kept = new KeptFiles(FileStatus.of(Files.createDirectories(root)).mode());
        }
        state = State.IN_USE;
        shipment.install(root, kept.installed);
    }

    /** Puts the inputs in place and makes the outputs' folders. Returns why that cannot be done, or null. */
    public @Nullable String prepare(
            List<CallUnit.Member> inputs, IOBiConsumer<CallUnit.Member, Path> save, List<String> folders)
            throws IOException {
        List<String> names = new ArrayList<>();
        inputs.forEach(input -> names.add(input.name()));
        String problem = problemWith(names, folders);
        if (problem != null) {
            return problem;
        }
        if (anyInPythonCache(names) || anyInPythonCache(folders)) {
            // The cache that was kept may be in the way.
            state = State.UNKNOWN;
        }
        installShipped();
        Map<String, Path> made = new HashMap<>();
        made.put("", root);
        List<Path> places = new ArrayList<>();
        for (String name : names) {
            String placed = SlashPaths.join(shipment.prefix(), name);
            places.add(RawNames.resolve(makeFolder(SlashPaths.parent(placed), made), SlashPaths.base(placed)));
        }
        for (String folder : folders) {
            makeFolder(SlashPaths.join(shipment.prefix(), folder), made);
        }
        removeEmptyFoldersBut(made.keySet());
        placed = new PlacedInputs();
        for (int i = 0; i < inputs.size(); i++) {
            save.accept(inputs.get(i), places.get(i));
            placed.add(inputs.get(i), places.get(i));
        }
        return null;
    }

    private static boolean anyInPythonCache(List<String> paths) {
        return String.join("/", paths).contains(DirectoryScan.PYTHON_CACHE);
    }

    private @Nullable String problemWith(List<String> names, List<String> folders) {
        Set<String> files = new HashSet<>(names);
        for (String name : names) {
            String problem = problemWith(name, false);
            String file = names.size() == 1 ? "" : fileOnPath(SlashPaths.parent(name), files);
            if (problem != null || !file.isEmpty()) {
                return problem != null ? problem : file + " is a file, and also the folder of " + name;
            }
        }
        for (String folder : folders) {
            String problem = fileOnPath(folder, files).isEmpty()
                    ? problemWith(folder, true)
                    : "its name is that of an output's folder, " + folder;
            if (problem != null) {
                return problem;
            }
        }
        return null;
    }

    /** The file that stands where this folder or one above it should be, or empty. */
    private static String fileOnPath(String folder, Set<String> files) {
        String path = folder;
        while (!path.isEmpty() && !files.contains(path)) {
            path = SlashPaths.parent(path);
        }
        return path;
    }

    private @Nullable String problemWith(String relative, boolean isFolder) {
        if (!SlashPaths.staysInside(relative) || !SlashPaths.tidy(relative).equals(relative)) {
            return "'" + relative + "' is not a plain path inside the program's directory";
        }
        if (relative.getBytes(UTF_8).length > 255) {
            boolean longPart =
                    Arrays.stream(relative.split("/", -1)).anyMatch(part -> part.getBytes(UTF_8).length > 255);
            if (longPart || relative.getBytes(UTF_8).length > 4096) {
                return "its name passes the limit of 4,096 bytes, or of 255 bytes for one part";
            }
        }
        String clash = shipment.clashWith(relative, isFolder);
        return clash == null
                ? null
                : "its path clashes with the shipped " + clash + "; move that into another folder or rename it";
    }

    private Path makeFolder(String folder, Map<String, Path> made) throws IOException {
        Path known = made.get(folder);
        if (known != null) {
            return known;
        }
        Path fresh = RawNames.resolve(makeFolder(SlashPaths.parent(folder), made), SlashPaths.base(folder));
        boolean absent = !kept.holds(folder);
        if (absent) {
            Files.createDirectory(fresh);
        }
        Path reachable = deepLinks.reach(fresh);
        if (absent && deepLinks.isEmpty()) {
            kept.emptyFolders.put(folder, fresh);
        }
        made.put(folder, reachable);
        return reachable;
    }

    private void removeEmptyFoldersBut(Set<String> needed) throws IOException {
        if (needed.containsAll(kept.emptyFolders.keySet())) {
            return;
        }
        for (String folder : new TreeSet<>(kept.emptyFolders.keySet()).descendingSet()) {
            if (!needed.contains(folder)) {
                FileTrees.delete(Objects.requireNonNull(kept.emptyFolders.remove(folder)));
            }
        }
    }

    /** The files in the program's directory that were not shipped, the input included, by relative path. */
    public Map<String, AttemptOutput> scan() throws IOException {
        scanned = Map.of();
        changedShipped = List.of();
        FileStatus top;
        try {
            top = FileStatus.of(root);
        } catch (NoSuchFileException e) {
            // A program may remove its own directory. Then it wrote nothing, and the next attempt gets a new one.
            return Map.of();
        }
        DirectoryScan scan = new DirectoryScan(kept, shipment, deepLinks, listings);
        if (top.isFolder()) {
            scan.walk(root, "", top);
        }
        state = top.mode() == kept.folderMode ? State.SCANNED : State.IN_USE;
        changedShipped = scan.changedShipped();
        kept = scan.left;
        toRemove = scan.toRemove;
        scanned = scan.statuses;
        return scan.files;
    }

    /** After a {@link #scan}, the names of the inputs that the program has written anew. */
    public Set<String> changedInputs() throws IOException {
        return placed.changed(scanned);
    }

    /** Whether Python would store a shipped module's compiled form at this relative path. */
    boolean isCompiledShipped(String relative) {
        String cache = SlashPaths.parent(SlashPaths.join(shipment.prefix(), relative));
        return SlashPaths.base(cache).equals(DirectoryScan.PYTHON_CACHE)
                && shipment.isCompiledFrom(SlashPaths.parent(cache), RawNames.resolve(root, relative));
    }

    /** The paths of the files in those of its inputs that are folders. */
    List<String> filesOfInputFolders() {
        return placed.inFolders();
    }

    /** The folder at a relative path; null if there is none, or a link leads there. */
    @Nullable
    Path folderAt(String relative) throws IOException {
        Path folder = RawNames.resolve(root, SlashPaths.join(shipment.prefix(), relative));
        return SlashPaths.staysInside(relative)
                        && Files.isDirectory(folder)
                        && folder.toRealPath().equals(folder)
                ? folder
                : null;
    }

    /** After a {@link #scan}, the paths of the shipped files that it has written to or removed. */
    public List<String> changedShipped() {
        return changedShipped;
    }

    /** Removes what the last attempt left. Should that fail, the next one tries again from nothing. */
    public void clear() {
        if (state == State.IN_USE) {
            state = State.UNKNOWN;
            FileTrees.removeQuietly(home);
        } else if (state == State.SCANNED) {
            state = State.UNKNOWN;
            try {
                for (int i = toRemove.size() - 1; i >= 0; i--) {
                    FileTrees.delete(toRemove.get(i));
                }
                deepLinks.remove();
                state = State.CLEAN;
            } catch (IOException e) {
                FileTrees.removeQuietly(home);
            }
        }
    }
}
