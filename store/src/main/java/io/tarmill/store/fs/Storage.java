package io.tarmill.store.fs;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * A tree of files under one location. Paths are relative and use {@code /}; the empty path is the location itself.
 * A file is seen whole or not at all. A missing file is a {@link NoSuchFileException}; every other {@link IOException}
 * has a one-line message that is fit to show. Safe for many threads.
 */
public interface Storage {
    /** As the length of a read: all that there is. */
    long TO_END = Long.MAX_VALUE;

    /** Begins the name of a file that is still being written. */
    String UNFINISHED = ".tarmill-unfinished-";

    enum Kind {
        FILE,
        FOLDER,
        /** A symbolic link, device, pipe or socket. */
        OTHER
    }

    /**
     * One entry. Bytes of a local name that are not UTF-8 appear as {@link RawNames} describes.
     *
     * @param changedNanos the time of its last change, which no user can set back; 0 if the storage keeps none
     * @param identity the inode on a disk, the file's id on HDFS, a hash of the ETag on S3; or 0
     * @param runnable whether it lies on a disk, and its owner may execute it
     */
    record Item(
            String path, Kind kind, long size, long modifiedMillis, long changedNanos, long identity, boolean runnable)
            implements Serializable {
        private static final long TICK_MILLIS = 20;
        private static final long COARSE_TICK_MILLIS = 2000;

        /** With the size, it is the same only while the file is untouched. */
        public String tag() {
            return modifiedMillis + " " + changedNanos + " " + identity;
        }

        /**
         * Comes before reading the file. A write in the same tick of the storage's clock as the last one would leave
         * the {@link #tag} as it is, so that tick has to pass first.
         */
        public void awaitNextTick() throws InterruptedIOException {
            long tick = changedNanos % TimeUnit.SECONDS.toNanos(1) == 0 ? COARSE_TICK_MILLIS : TICK_MILLIS;
            long age = System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(changedNanos);
            if (age >= 0 && age < tick) {
                Threads.sleep(tick - age);
            }
        }
    }

    /** Opens a path, or a URI such as {@code hdfs://…}, {@code s3a://…} or {@code s3://…}. Nothing is created. */
    static Storage at(String location, Map<String, String> conf) throws IOException {
        return Locations.open(location, conf, System.getenv());
    }

    /** As {@link #at}, but with no setting from {@code HADOOP_CONF_DIR} or the {@code AWS_*} variables. */
    static Storage isolatedAt(String location, Map<String, String> conf) throws IOException {
        return Locations.open(location, conf, Map.of());
    }

    Place place();

    /** Another location on the server of this one, reached without a new first contact. */
    default Storage onSameServer(String location) throws IOException {
        return at(location, place().conf());
    }

    /** The full address of a path, for messages. */
    default String describe(String path) {
        String location = place().location();
        return path.isEmpty() ? location : location + (location.endsWith("/") ? "" : "/") + path;
    }

    /** Begins a file whose commit throws {@link FileAlreadyExistsException} if the path is taken by then. */
    Upload create(String path) throws IOException;

    /** Begins a file whose commit replaces what is there, in one step. */
    Upload replace(String path) throws IOException;

    /**
     * As {@link #replace}, for a writer that may have lost its lease by the time of its commit. That fails once a later
     * holder has {@link #sweep swept} the folder or, on S3, has replaced the file.
     */
    default Upload replaceFenced(String path) throws IOException {
        return replace(path);
    }

    /** As {@link #replace}, but maybe neither forced to disk nor in one step: for the many loose files of an export. */
    default Upload replaceLoosely(String path) throws IOException {
        return replace(path);
    }

    /** Whether of two racing {@link #create}s exactly one wins. False on S3 before Hadoop 3.4.2. */
    default boolean createsAtomically() {
        return true;
    }

    /** How many more bytes it can take, whether or not the location exists yet. */
    default long freeBytes() throws IOException {
        return Long.MAX_VALUE;
    }

    /** Whether this kind of storage can hold a file at that path. */
    default boolean accepts(String path) {
        return true;
    }

    /** Reads up to {@code length} bytes from {@code offset}. The stream is not buffered. */
    InputStream read(String path, long offset, long length) throws IOException;

    /** Looks at one path, following a symbolic link. */
    Optional<Item> stat(String path) throws IOException;

    /** What lies directly in a folder, sorted by path; nothing if there is no such folder. */
    List<Item> children(String folder) throws IOException;

    /** All below a folder that is not itself a folder, unfinished files included, sorted by path. */
    List<Item> walk(String folder) throws IOException;

    /** Makes a folder that may stay empty, and those above it. */
    void makeFolder(String path) throws IOException;

    /** Gives a file the run bit, where the storage has such. */
    default void makeRunnable(String path) throws IOException {}

    /** Deletes a file, if it is there. */
    void delete(String path) throws IOException;

    /** The finished files below a folder, sorted by path. */
    default List<Item> list(String folder) throws IOException {
        return walk(folder).stream()
                .filter(item -> !item.path().contains(UNFINISHED))
                .toList();
    }

    /** Deletes what killed writers left below a folder. A writer that still lives then fails to commit. */
    default void sweep(String folder) throws IOException {
        for (Item item : walk(folder)) {
            if (item.path().contains(UNFINISHED)) {
                delete(item.path());
            }
        }
    }

    default byte[] readAll(String path) throws IOException {
        try (InputStream in = read(path, 0, TO_END)) {
            return in.readAllBytes();
        }
    }

    /**
     * As {@link #readAll}, for a file whose size a listing has just given. On S3 that spares a request. Elsewhere the
     * size is ignored on purpose: NFS may list a stale one, and the file would be cut short.
     */
    default byte[] readListed(String path, long size) throws IOException {
        return readAll(path);
    }

    /** Reads a file, and returns its CRC32C. */
    default int checksum(String path) throws IOException {
        try (CheckedInputStream in = new CheckedInputStream(read(path, 0, TO_END), new CRC32C())) {
            in.transferTo(OutputStream.nullOutputStream());
            return (int) in.getChecksum().getValue();
        }
    }

    default void create(String path, byte[] bytes) throws IOException {
        try (Upload upload = create(path)) {
            upload.write(bytes);
            upload.commit();
        }
    }

    default void replace(String path, byte[] bytes) throws IOException {
        try (Upload upload = replace(path)) {
            upload.write(bytes);
            upload.commit();
        }
    }
}
