package io.tarmill.source.file;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Place;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.StampedFile;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** A file on a disk, HDFS or S3. */
public final class StoredFile implements SourceFile {
    private static final int SAMPLE = 1 << 16;

    private final IOSupplier<Storage> storage;
    private final String path;
    private final String folderShown;
    private final boolean listed;
    private String problem = "";
    private volatile Storage.@Nullable Item seen;

    /** {@code seen} is absent unless another machine must find the file as it was here. */
    public record Address(Place place, Storage.@Nullable Item seen) implements Handle {}

    private StoredFile(IOSupplier<Storage> storage, String path, String folderShown, Storage.@Nullable Item seen) {
        this.storage = storage;
        this.path = path;
        this.folderShown = folderShown;
        this.seen = seen;
        listed = seen != null;
    }

    /** Messages call it by {@code folderShown} and its path. */
    public static StoredFile listed(Storage storage, Storage.Item item, String folderShown) {
        return new StoredFile(() -> storage, item.path(), folderShown, item);
    }

    /** A file that may not exist, on a storage that has yet to be reached. */
    public static StoredFile named(IOSupplier<Storage> storage, String path, String folderShown) {
        return new StoredFile(storage, path, folderShown, null);
    }

    /** For one that has just been listed; see {@link #problem}. */
    public StoredFile spoiltBy(String why) {
        problem = why;
        return this;
    }

    @Override
    public String problem() {
        return problem;
    }

    @Override
    public InputAttributes attributes() {
        return InputAttributes.of(seen().modifiedMillis(), seen().runnable());
    }

    @Override
    public String shown() {
        return RawNames.escape(folderShown + path);
    }

    @Override
    public String address() {
        return storage().describe(path);
    }

    @Override
    public boolean isListed() {
        return listed;
    }

    @Override
    public Version version() {
        return new Version(seen().size(), seen().tag());
    }

    @Override
    public InputStream read(long offset, long length) {
        Uncheck.run(seen()::awaitNextTick);
        long wanted = Math.min(length, seen().size() - offset);
        return wanted <= 0
                ? InputStream.nullInputStream()
                : SourceFailure.reading(
                        shown(), SourceFailure.calling(shown(), () -> storage().read(path, offset, wanted)));
    }

    @Override
    public void confirm(long length) {
        Storage.Item now = look();
        long time = seen().modifiedMillis();
        // S3 lists times in milliseconds, but gives that of a single object in seconds.
        boolean sameTime = now.modifiedMillis() == time || now.modifiedMillis() == time / 1000 * 1000;
        // Some mounts give out inodes anew as they go, and the change time tells as much.
        boolean sameFile = now.changedNanos() == seen().changedNanos()
                && (now.changedNanos() != 0 || now.identity() == seen().identity());
        if (length != seen().size() || now.size() != length || !sameTime || !sameFile) {
            throw SourceFailure.changed(shown());
        }
    }

    /** A local path may lead to another file on another machine. */
    @Override
    public Optional<Handle> handle() {
        Place place = new Place(address(), storage().place().conf());
        return Optional.of(new Address(place, listed || place.location().startsWith("/") ? seen() : null));
    }

    @Override
    public String whyNotInPlace() {
        return "";
    }

    /** It rests on what {@link #confirm} looks at. */
    @Override
    public StampedFile stamped() {
        Storage.Item item = seen();
        boolean exact = item.changedNanos() != 0;
        long version = Hashes.then(item.size(), exact ? item.modifiedMillis() : item.modifiedMillis() / 1000);
        return new StampedFile(
                address(),
                Hashes.then(version, exact ? item.changedNanos() : item.identity()),
                Hashes.then(version, item.identity() != 0 ? item.identity() : Hashes.of(address())),
                false);
    }

    @Override
    public SourceFile afresh() {
        return named(storage, path, folderShown);
    }

    /** Also holds a checksum of the first and last bytes. */
    @Override
    public String stamp() {
        CRC32C crc = new CRC32C();
        for (long offset : new long[] {0, Math.max(0, seen().size() - SAMPLE)}) {
            try (InputStream in = read(offset, SAMPLE)) {
                crc.update(in.readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return RawNames.escape(SlashPaths.tidy(address())).replaceFirst("^/", "") + " "
                + version().tag() + " " + crc.getValue();
    }

    private Storage storage() {
        return SourceFailure.calling(folderShown, storage);
    }

    private Storage.Item seen() {
        Storage.Item item = seen;
        if (item == null) {
            item = look();
            seen = item;
        }
        return item;
    }

    private Storage.Item look() {
        Storage.Item item = SourceFailure.calling(shown(), () -> storage().stat(path))
                .orElseThrow(() -> SourceFailure.missing(shown()));
        if (item.kind() != Storage.Kind.FILE) {
            throw new SourceFailure(SourceFailure.Reason.UNREADABLE, shown() + " is a folder or a device, not a file");
        }
        return item;
    }
}
