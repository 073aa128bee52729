package io.tarmill.exec.workdir;

import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.os.FileTrees;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Spares listing a folder again that has not changed, such as those above the input's own.
 *
 * <p>A file system's clock is coarse, so a folder may change and keep its time. A listing is therefore used again only
 * if that clock had passed the folder's time before the listing was made. The clock is read off folders that were seen
 * to change, so a file system that never changes a folder's time has all of them listed.
 */
final class FolderListings {
    /** Something in a folder. Its {@code key} is its path from the root. */
    record Entry(Path path, String name, String key) {}

    private record Listing(FileStatus status, Path folder, boolean reusable, List<Entry> children) {}

    private Map<String, Listing> ofLastScan = new HashMap<>();
    private Map<String, Listing> ofThisScan = new HashMap<>();
    private long clock;

    void beginScan() {
        ofLastScan = ofThisScan;
        ofThisScan = new HashMap<>();
    }

    /** The key and the status are the folder's, as it is now. */
    List<Entry> list(Path folder, String key, FileStatus status) throws IOException {
        long changed = status.changed();
        Listing listing = ofLastScan.get(key);
        if (listing != null
                && (listing.status().inode() != status.inode()
                        || !listing.folder().equals(folder))) {
            listing = null;
        } else if (listing != null && listing.status().changed() != changed) {
            clock = changed;
            listing = null;
        }
        if (listing == null || !listing.reusable()) {
            List<Entry> children = new ArrayList<>();
            for (Path child : FileTrees.list(folder)) {
                String name = SlashPaths.base(RawNames.text(child));
                children.add(new Entry(child, name, SlashPaths.join(key, name)));
            }
            listing = new Listing(status, folder, changed != 0 && changed < clock, children);
        }
        ofThisScan.put(key, listing);
        return listing.children();
    }
}
