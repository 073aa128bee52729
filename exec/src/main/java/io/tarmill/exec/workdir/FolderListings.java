package io.tarmill.exec.workdir;

import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.os.FileTrees;
import java.io.IOException;
import java.nio.file.Path;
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
    private record Listing(FileStatus status, boolean reusable, List<Path> children) {}

    private Map<Path, Listing> ofLastScan = new HashMap<>();
    private Map<Path, Listing> ofThisScan = new HashMap<>();
    private long clock;

    void beginScan() {
        ofLastScan = ofThisScan;
        ofThisScan = new HashMap<>();
    }

    /** The status is the folder's, as it is now. */
    List<Path> list(Path folder, FileStatus status) throws IOException {
        long changed = status.changed();
        Listing listing = ofLastScan.get(folder);
        if (listing != null && listing.status().inode() != status.inode()) {
            listing = null;
        } else if (listing != null && listing.status().changed() != changed) {
            clock = changed;
            listing = null;
        }
        if (listing == null || !listing.reusable()) {
            listing = new Listing(status, changed != 0 && changed < clock, FileTrees.list(folder));
        }
        ofThisScan.put(folder, listing);
        return listing.children();
    }
}
