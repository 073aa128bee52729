package io.tarmill.exec.workdir;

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
    private record Listing(long changed, boolean reusable, List<Path> children) {}

    private Map<Path, Listing> ofLastScan = new HashMap<>();
    private Map<Path, Listing> ofThisScan = new HashMap<>();
    private long clock;

    void beginScan() {
        ofLastScan = ofThisScan;
        ofThisScan = new HashMap<>();
    }

    /** {@code changed} is the folder's {@link FileStatus#changed}, as it is now. */
    List<Path> list(Path folder, long changed) throws IOException {
        Listing listing = ofLastScan.get(folder);
        if (listing != null && listing.changed() != changed) {
            clock = changed;
            listing = null;
        }
        if (listing == null || !listing.reusable()) {
            listing = new Listing(changed, changed != 0 && changed < clock, FileTrees.list(folder));
        }
        ofThisScan.put(folder, listing);
        return listing.children();
    }
}
