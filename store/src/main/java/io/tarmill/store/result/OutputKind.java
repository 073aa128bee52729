package io.tarmill.store.result;

import io.tarmill.store.pack.TarHeaders;

/** What a stored output is. An output that is a whole tree is stored as its folder, its files and its empty folders. */
public enum OutputKind {
    FILE,
    /** A file of a tree that has the run bit. */
    RUNNABLE,
    FOLDER;

    /** What begins it in a tar. */
    public byte[] tarHeader(String path, long size) {
        return switch (this) {
            case FILE -> TarHeaders.file(path, size);
            case RUNNABLE -> TarHeaders.runnable(path, size);
            case FOLDER -> TarHeaders.folder(path);
        };
    }
}
