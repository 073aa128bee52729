package io.tarmill.ingest.write;

import io.tarmill.source.archive.MemberName;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import java.util.stream.IntStream;

/** Finds the inputs that came from an archive in an archive, without a look at all the others. */
final class InnerArchiveInputs {
    private final NameIndex names;
    /** By the path of each folder with a dot in its name, the first input below it. */
    private final LongTable first = new LongTable();

    private int indexed;
    private String lastFolder = "";

    public InnerArchiveInputs(NameIndex names) {
        this.names = names;
    }

    /** The numbers of those that count. */
    public IntStream of(String archive) {
        while (indexed < names.last()) {
            index(++indexed);
        }
        String folder = MemberName.unescaped(archive);
        int from = (int) first.get(Hashes.of(folder));
        return IntStream.rangeClosed(from, from == 0 ? -1 : indexed)
                .filter(number -> names.counts(number) && path(number).startsWith(folder + "/"));
    }

    private void index(int number) {
        String folder = SlashPaths.parent(path(number));
        if (!folder.equals(lastFolder)) {
            lastFolder = folder;
            for (; folder.contains("."); folder = SlashPaths.parent(folder)) {
                if (SlashPaths.base(folder).contains(".") && first.get(Hashes.of(folder)) == 0) {
                    first.put(Hashes.of(folder), number);
                }
            }
        }
    }

    private String path(int number) {
        return MemberName.unescaped(names.draft(number).member());
    }
}
