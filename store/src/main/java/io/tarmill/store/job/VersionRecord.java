package io.tarmill.store.job;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What one version of a job's program was made of: the content of {@code versions/VERSION.json}.
 *
 * @param shipped the CRC32C of each shipped file, by its path
 * @param files the digest of each file that is named by its absolute path or by {@code --depends}
 * @param releases from which epoch of the job's lease on which release of tarmill has run it
 */
public record VersionRecord(
        Recipe recipe,
        Map<String, String> shipped,
        Map<String, String> files,
        Map<String, String> software,
        NavigableMap<Long, String> releases) {
    public VersionRecord ranBy(String release, long epoch) {
        NavigableMap<Long, String> all = new TreeMap<>(releases);
        if (all.isEmpty() || !all.lastEntry().getValue().equals(release)) {
            all.put(epoch, release);
        }
        return new VersionRecord(recipe, shipped, files, software, all);
    }
}
