package io.tarmill.ingest.source;

import io.tarmill.ingest.file.SourceFile;
import io.tarmill.ingest.naming.MemberName;

/**
 * One file of a source: an archive, or an input.
 *
 * @param key tells it from the others, now and in later runs; empty if it is the whole source
 * @param formerKey the key that an older workspace may have for it; nearly always the same
 * @param name its path below the folder that all parts share
 * @param special whether it is a link or a device in a folder
 */
public record Part(String key, String formerKey, String name, SourceFile file, boolean special) {
    public Part(String key, String name, SourceFile file, boolean special) {
        this(key, key, name, file, special);
    }

    /** With the key that it has in a workspace, where its source has that scope. */
    public Part in(String scope) {
        return scope.isEmpty()
                ? this
                : new Part(MemberName.inScope(scope, key), MemberName.inScope(scope, formerKey), name, file, special);
    }

    public Part underFormerKey() {
        return new Part(formerKey, name, file, special);
    }

    public Part afresh() {
        return new Part(key, formerKey, name, file.afresh(), special);
    }
}
