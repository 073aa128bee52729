package io.tarmill.pipeline.query;

import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What lies in an export's folder and is not about to be written. A file is deleted only if its path, size and checksum
 * are those of an output that counts no more. The folder holds no list of tarmill's own, so all else is just reported.
 */
final class ExportLeftovers {
    private final Storage target;
    private final ExportPaths wanted;
    private final NavigableSet<String> emptied = new ConcurrentSkipListSet<>();
    private final AtomicLong removed = new AtomicLong();
    private long others;
    private String example = "";

    ExportLeftovers(Storage target, ExportPaths wanted) {
        this.target = target;
        this.wanted = wanted;
    }

    /** Deletes what is there of the {@code former} files, and returns what there is to say. */
    List<String> clear(LooseFiles former) throws IOException {
        former.forEach((file, reader) -> {
            if (!wanted.hasFile(file.path()) && ExportPaths.fits(target, file.path()) && holds(file)) {
                delete(file.path());
                removed.incrementAndGet();
            }
        });
        // From the last, so that a folder comes after all that is in it.
        for (String folder = emptied.pollLast(); folder != null; folder = emptied.pollLast()) {
            if (target.children(folder).isEmpty()) {
                delete(folder);
            }
        }
        countOthers("");
        List<String> notes = new ArrayList<>();
        if (removed.get() > 0) {
            notes.add("removed " + Words.count(removed.get(), "outdated file") + " of an earlier export");
        }
        if (others > 0) {
            notes.add(target.describe("") + " also holds " + Words.printable(example)
                    + (others > 1 ? " and " + Words.number(others - 1) + " more" : "")
                    + ", which this export did not write and which may be stale."
                    + " For current files alone, export into a new folder.");
        }
        return notes;
    }

    private boolean holds(LooseFiles.Loose file) throws IOException {
        return file.crc() >= 0
                && target.stat(file.path())
                        .filter(item -> item.kind() == Storage.Kind.FILE && item.size() == file.size())
                        .isPresent()
                && target.checksum(file.path()) == (int) file.crc();
    }

    private void delete(String path) throws IOException {
        target.delete(path);
        String folder = SlashPaths.parent(path);
        if (!folder.isEmpty() && !wanted.hasFolder(folder)) {
            emptied.add(folder);
        }
    }

    /** A folder that the export does not write to counts as one, and is not entered. */
    private void countOthers(String folder) throws IOException {
        for (Storage.Item item : target.children(folder)) {
            if (wanted.hasFolder(item.path())) {
                countOthers(item.path());
            } else if (!wanted.hasFile(item.path()) && others++ == 0) {
                example = item.path();
            }
        }
    }
}
