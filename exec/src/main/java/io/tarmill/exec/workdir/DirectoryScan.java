package io.tarmill.exec.workdir;

import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.ship.UnpackedShipment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One walk through a program's directory after an attempt. It finds the outputs, what can stay, and what must go. */
final class DirectoryScan {
    static final String PYTHON_CACHE = "__pycache__";

    /** The files that were not shipped, the input included, by their path from the program's directory. */
    final Map<String, AttemptOutput> files = new HashMap<>();
    /** The status of each of those. */
    final Map<String, FileStatus> statuses = new HashMap<>();

    /** What has to be removed, each folder before its content. */
    final List<Path> toRemove = new ArrayList<>();

    final KeptFiles left;
    /** The shipped files that have only another mode. */
    private final Set<String> withSameBytes = new HashSet<>();

    private final KeptFiles before;
    private final UnpackedShipment shipment;
    private final DeepFolderLinks deepLinks;
    private final FolderListings listings;

    DirectoryScan(KeptFiles before, UnpackedShipment shipment, DeepFolderLinks deepLinks, FolderListings listings) {
        this.listings = listings;
        listings.beginScan();
        this.before = before;
        this.shipment = shipment;
        this.deepLinks = deepLinks;
        left = new KeptFiles(before.folderMode);
    }

    /** Takes in a folder and all below it. {@code at} is its path from the root. */
    void walk(Path folder, String at, FileStatus status) throws IOException {
        if (!status.permits(FileStatus.OWNER_ALL)) {
            status.applyTo(folder, FileStatus.OWNER_ALL);
        }
        for (FolderListings.Entry child : listings.list(deepLinks.reach(folder), at, status)) {
            visit(child.path(), child.name(), child.key(), at);
        }
    }

    /** After the walk: the shipped files that were written to or removed. */
    List<String> changedShipped() throws IOException {
        List<String> keys = new ArrayList<>(shipment.changedShared());
        if (left.installed.size() < before.installed.size()) {
            before.installed.keySet().stream()
                    .filter(key -> !left.installed.containsKey(key) && !withSameBytes.contains(key))
                    .forEach(keys::add);
        }
        return keys.isEmpty()
                ? keys
                : keys.stream()
                        .filter(shipment::isInDirectory)
                        .map(shipment::relative)
                        .sorted()
                        .toList();
    }

    private void visit(Path entry, String name, String key, String at) throws IOException {
        FileStatus status = FileStatus.of(entry);
        // Python checks its compiled modules against their sources, so they can stay.
        if (name.equals(PYTHON_CACHE)
                && status.isFolder()
                && shipment.holdsPython(at)
                && !before.emptyFolders.containsKey(key)
                && FileTrees.list(entry).stream().allMatch(file -> shipment.isCompiledFrom(at, file))) {
            return;
        }
        FileStatus shipped = before.installed.get(key);
        if (shipped != null && status.isLike(shipped)) {
            left.installed.put(key, shipped);
        } else if (shipped != null && shipped.isFolder() && status.isFolder()) {
            shipped.applyTo(entry, 0);
            left.installed.put(key, shipped);
        } else if (before.emptyFolders.containsKey(key) && status.mode() == before.folderMode && left.holds(at)) {
            left.emptyFolders.put(key, entry);
        } else {
            toRemove.add(entry);
            if (shipped != null && !status.isRewrittenSince(shipped)) {
                withSameBytes.add(key);
            }
        }
        if (status.isFolder()) {
            walk(entry, key, status);
        } else if (shipped == null && shipment.isInDirectory(key)) {
            offer(shipment.relative(key), entry, status);
        }
    }

    private void offer(String relative, Path file, FileStatus status) throws IOException {
        if (status.isFile() && !status.permits(FileStatus.OWNER_READ)) {
            status.applyTo(file, FileStatus.OWNER_READ);
        }
        if (status.isFile() || (status.isLink() && Files.isRegularFile(file))) {
            long size = status.isFile() ? status.size() : Files.size(file);
            statuses.put(relative, status);
            files.put(relative, new AttemptOutput(relative, relative, size, () -> FileTrees.open(file, size)));
        }
    }
}
