package io.tarmill.pipeline.query;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.result.OutputKind;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The paths that an export is to write, and their folders. There are millions, so each is kept as a 64-bit hash. */
final class ExportPaths {
    private static final int CLASHES_SHOWN = 20;
    private static final int RECENT_FOLDERS = 1 << 12;

    private final LooseFiles loose;
    private final Storage target;
    private final long[] files;
    private final long[] folders;
    private final long[] unfit;

    ExportPaths(LooseFiles loose, Storage target) throws IOException {
        this.loose = loose;
        this.target = target;
        LongStream.Builder allFiles = LongStream.builder();
        LongStream.Builder allFolders = LongStream.builder();
        LongStream.Builder allUnfit = LongStream.builder();
        // Most repeats of a folder come close together, and are dropped at once.
        long[] recent = new long[RECENT_FOLDERS];
        loose.forEach((file, reader) -> {
            boolean folder = file.kind() == OutputKind.FOLDER;
            boolean fits = fits(target, file.path());
            String path = file.path() + (folder ? "/" : "");
            long[] parents = IntStream.range(1, path.length())
                    .filter(at -> path.charAt(at) == '/')
                    .mapToLong(slash -> Hashes.of(path.substring(0, slash)))
                    .toArray();
            synchronized (recent) {
                if (!folder || !fits) {
                    (fits ? allFiles : allUnfit).add(Hashes.of(file.path()));
                }
                for (long parent : parents) {
                    int place = Math.floorMod(parent, RECENT_FOLDERS);
                    if (recent[place] != parent) {
                        recent[place] = parent;
                        allFolders.add(parent);
                    }
                }
            }
        });
        files = allFiles.build().sorted().toArray();
        folders = allFolders.build().sorted().toArray();
        unfit = allUnfit.build().toArray();
    }

    /** Whether a storage can hold a file at this path, and below its own location. */
    static boolean fits(Storage target, String path) {
        return target.accepts(path) && !("/" + path + "/").contains("/../");
    }

    boolean hasFile(String path) {
        return Arrays.binarySearch(files, Hashes.of(path)) >= 0;
    }

    boolean hasFolder(String path) {
        return Arrays.binarySearch(folders, Hashes.of(path)) >= 0;
    }

    /** Throws if some paths cannot be written. One more pass finds the names of the first few. */
    void refuseClashes(String moreAdvice) throws IOException {
        long[] suspects = LongStream.concat(
                        LongStream.of(unfit),
                        IntStream.range(0, files.length)
                                .filter(this::isFirstOfAClash)
                                .mapToLong(at -> files[at]))
                .toArray();
        if (suspects.length == 0) {
            return;
        }
        Set<String> clashes =
                describe(LongStream.of(suspects).limit(CLASHES_SHOWN).boxed().collect(Collectors.toSet()));
        if (!clashes.isEmpty()) {
            throw TarmillException.usage(
                    "nothing was exported, because of " + Words.count(suspects.length, "name") + ":\n"
                            + clashes.stream()
                                    .map(clash -> "  " + Words.printable(clash) + "\n")
                                    .collect(Collectors.joining())
                            + (suspects.length > CLASHES_SHOWN ? "  ...\n" : "")
                            + "Choose files with --only" + moreAdvice);
        }
    }

    private boolean isFirstOfAClash(int at) {
        return (at == 0 || files[at - 1] != files[at])
                && ((at + 1 < files.length && files[at + 1] == files[at])
                        || Arrays.binarySearch(folders, files[at]) >= 0);
    }

    private Set<String> describe(Set<Long> suspects) throws IOException {
        Map<String, String> owners = new ConcurrentHashMap<>();
        Map<String, String> clashes = new ConcurrentHashMap<>();
        loose.forEach((file, reader) -> {
            String path = file.path();
            if (suspects.contains(Hashes.of(path)) && (file.kind() != OutputKind.FOLDER || !fits(target, path))) {
                String other = owners.putIfAbsent(path, file.input());
                if (other != null) {
                    clashes.putIfAbsent(path, path + " is written for both " + other + " and " + file.input());
                } else if (!fits(target, path)) {
                    clashes.put(path, path + " is not a name that this storage can hold");
                } else if (hasFolder(path)) {
                    clashes.put(path, path + " would be both a file and a folder");
                }
            }
        });
        return new TreeSet<>(clashes.values());
    }
}
