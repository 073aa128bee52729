package io.tarmill.source.archive;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.store.fs.Spool;
import java.io.IOException;
import java.util.zip.ZipException;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a zip into stretches by its directory. Damage there ends them; the reader meets it and reports it. A {@link
 * WrappedZip} gives none.
 */
final class ZipCutter implements Stretch.Cutter {
    private static final int MOST_MEMBERS = 20_000;

    private final ZipEnd end;
    private final Spool spool;
    private final ZipNames names = new ZipNames("");
    private final BoundedInputStream directory;
    private long entries;
    private long lastEntryAt;
    private boolean exhausted;

    public ZipCutter(BufferedFile file, Spool spool) throws IOException {
        this.spool = spool;
        end = ZipEnd.find(file);
        exhausted = end.wraps();
        directory = BoundedInputStream.builder()
                .setInputStream(ZipMembers.copied(file, end.start(), end.length(), spool))
                .get();
    }

    @Override
    public @Nullable Stretch next(ReadPosition.Reach reader, long bytes) throws IOException {
        while (entries < reader.members() && !exhausted) {
            passEntry();
        }
        long from = entries;
        long start = lastEntryAt;
        for (long taken = 0; taken < bytes && entries - from < MOST_MEMBERS && !exhausted; ) {
            taken += passEntry();
        }
        return entries == from
                ? null
                : new ZipStretch(from, entries, end, end.start() + start, directory.getCount() - start);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(directory, spool);
    }

    /** Returns the bytes that it takes in the zip. */
    private long passEntry() throws IOException {
        long at = directory.getCount();
        try {
            DirectoryEntry entry = DirectoryEntry.read(directory, names);
            if (entry != null) {
                entries++;
                lastEntryAt = at;
                return entry.storedSize() + directory.getCount() - at;
            }
        } catch (ZipException damaged) {
            // As at the end.
        }
        exhausted = true;
        return 0;
    }
}
