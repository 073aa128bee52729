package io.tarmill.source.listing;

import static java.util.Objects.requireNonNull;

import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.StoredFile;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads the symbolic links in a listing as what they lead to. Only a disk has any. */
final class SymbolicLinks {
    private final Storage storage;

    /** The paths of the links that lead to something. */
    private final Set<String> followed = new HashSet<>();

    /** By its path, why a link leads nowhere. */
    private final Map<String, String> dangling = new HashMap<>();

    private final Map<String, Path> realFolders = new HashMap<>();
    private final Set<Path> entered = new HashSet<>();

    SymbolicLinks(Storage storage) {
        this.storage = storage;
    }

    /** All below a folder, through links too, sorted by path. What is no file in the end keeps its kind. */
    List<Storage.Item> list(String folder) throws IOException {
        List<Storage.Item> listed = storage.list(folder);
        if (listed.stream().allMatch(item -> item.kind() == Storage.Kind.FILE)) {
            return listed;
        }
        List<Storage.Item> items = new ArrayList<>();
        addAll(listed, List.of(), items);
        items.sort(Comparator.comparing(Storage.Item::path));
        return items;
    }

    /** What an item leads to, under the item's own path. */
    Storage.Item target(Storage.Item item) {
        if (item.kind() != Storage.Kind.OTHER || !Files.isSymbolicLink(pathOf(item.path()))) {
            return item;
        }
        String why = "it does not exist";
        try {
            Optional<Storage.Item> target = storage.stat(item.path());
            if (target.isPresent()) {
                followed.add(item.path());
                return target.get();
            }
        } catch (IOException e) {
            why = StringUtils.substringAfterLast(e.getMessage(), ": ");
        }
        dangling.put(item.path(), "it is a symbolic link whose target cannot be read: " + why);
        return item;
    }

    boolean dangles(Storage.Item item) {
        return dangling.containsKey(item.path());
    }

    /** Messages call it by {@code folderShown} and its path. */
    SourceFile file(Storage.Item item, String folderShown) {
        return StoredFile.listed(storage, item, folderShown).spoiltBy(dangling.getOrDefault(item.path(), ""));
    }

    /** The same items; but one that is only another way to a file which is an input itself is no file any more. */
    List<Storage.Item> withoutRepeats(List<Storage.Item> items, Predicate<String> isInput) throws IOException {
        if (followed.isEmpty()) {
            return items;
        }
        Set<Path> inputs = new HashSet<>();
        for (Storage.Item item : items) {
            if (item.kind() == Storage.Kind.FILE && !liesBehindLink(item.path()) && isInput.test(item.path())) {
                inputs.add(placeOf(item.path()));
            }
        }
        List<Storage.Item> kept = new ArrayList<>();
        for (Storage.Item item : items) {
            kept.add(
                    item.kind() == Storage.Kind.FILE && leadsTo(inputs, item.path())
                            ? new Storage.Item(item.path(), Storage.Kind.OTHER, 0, 0, 0, 0, false)
                            : item);
        }
        return kept;
    }

    /** {@code through} has the real folders that hold the links by which these were reached. */
    private void addAll(List<Storage.Item> listed, List<Path> through, List<Storage.Item> items) throws IOException {
        for (Storage.Item item : listed) {
            Storage.Item target = target(item);
            if (target.kind() != Storage.Kind.FOLDER) {
                items.add(target);
                continue;
            }
            Path real = realFolder(item.path());
            List<Path> further = Stream.concat(through.stream(), Stream.of(realFolder(SlashPaths.parent(item.path()))))
                    .toList();
            boolean loops = further.stream().anyMatch(folder -> folder.startsWith(real));
            // Folders that all link to each other could be walked in countless orders.
            boolean again = !entered.add(real) && !through.isEmpty();
            if (loops || again) {
                items.add(item);
            } else {
                addAll(storage.list(item.path()), further, items);
            }
        }
    }

    private boolean leadsTo(Set<Path> inputs, String path) throws IOException {
        boolean behindLink = liesBehindLink(path);
        if (!behindLink && !followed.contains(path)) {
            return false;
        }
        Path place = placeOf(path);
        boolean found = behindLink && inputs.contains(place);
        while (!found && Files.isSymbolicLink(place)) {
            Path next = place.resolveSibling(Files.readSymbolicLink(place));
            place = requireNonNull(next.getParent()).toRealPath().resolve(next.getFileName());
            found = inputs.contains(place);
        }
        return found;
    }

    private boolean liesBehindLink(String path) {
        String folder = SlashPaths.parent(path);
        return !folder.isEmpty() && (followed.contains(folder) || liesBehindLink(folder));
    }

    /** Where an item itself lies, be it a link or not. */
    private Path placeOf(String path) throws IOException {
        return RawNames.resolve(realFolder(SlashPaths.parent(path)), SlashPaths.base(path));
    }

    private Path realFolder(String folder) throws IOException {
        Path real = realFolders.get(folder);
        if (real == null) {
            real = pathOf(folder).toRealPath();
            realFolders.put(folder, real);
        }
        return real;
    }

    private Path pathOf(String path) {
        return RawNames.resolve(Path.of("/"), storage.describe(path));
    }
}
