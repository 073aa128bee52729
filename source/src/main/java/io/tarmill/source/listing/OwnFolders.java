package io.tarmill.source.listing;

import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.util.List;

/** Folders of the caller's own, which hold no data of the user's. */
public interface OwnFolders {
    /** The same items, less all that lie in such a folder, as far as they show it. */
    List<Storage.Item> leaveOut(Storage storage, List<Storage.Item> items) throws IOException;

    /** Throws if the folder that is given as the source is one. */
    void refuse(String given, Storage folder) throws IOException;
}
