package io.tarmill.store.job;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The files that a program's version covers, as they were last read.
 *
 * @param shipped a checksum of each shipped file, by its path, to say which has changed; of very many, only some
 * @param named by its absolute path, each file that the job's program has ever named
 * @param declared by its absolute path, each file or folder of {@code --depends}
 * @param pickled the absolute paths among the keywords that the Python package has pickled
 */
public record Dependencies(
        Map<String, String> shipped, Map<String, File> named, Map<String, File> declared, List<String> pickled) {
    public static final Dependencies NONE = new Dependencies(Map.of(), Map.of(), Map.of(), List.of());

    /** What the job's runs do with a file. */
    public enum Use {
        READ,

        /** It changed during the last run, so that no version stands for what that run made. */
        CHANGED,

        /** It did so during the run before. If it does again, that is the program's doing. */
        SUSPECT,

        /** It came into being during a run, as a log does. It is no dependency, unless somebody replaces it. */
        CREATED,

        /** They write to it, so it is no dependency, and its digest stays as it was. */
        WRITTEN
    }

    /**
     * One file. The texts are empty where there is none.
     *
     * @param first the digest that it had when the job first named it
     * @param stamp while it has this one, it is not read again
     * @param changesInUse how often it has changed during a run
     */
    public record File(String first, String digest, long size, String stamp, Use use, int changesInUse) {
        public File with(Use other) {
            return new File(first, digest, size, stamp, other, changesInUse + (other == Use.CHANGED ? 1 : 0));
        }

        public File firstSeenAs(String other) {
            return new File(other, digest, size, stamp, use, changesInUse);
        }
    }

    /** The paths of those that changed during the last run. */
    public List<String> changedInUse() {
        return Stream.concat(named.entrySet().stream(), declared.entrySet().stream())
                .filter(file -> file.getValue().use() == Use.CHANGED)
                .map(Map.Entry::getKey)
                .toList();
    }
}
