package io.tarmill.source.listing;

import io.tarmill.source.archive.MemberName;
import io.tarmill.source.file.SourceFile;

/**
 * One file of a source: an archive, or an input.
 *
 * @param key tells it from the others, now and in later runs; empty if it is the whole source
 * @param name its path below the folder that all parts share
 * @param special whether it is a link or a device in a folder
 * @param nth which of the parts it is that would give an input the same name, from 1
 * @param folder what the names of its members begin with, if it is an archive among several
 */
public record Part(String key, String name, SourceFile file, boolean special, int nth, String folder) {
    public Part(String key, String name, SourceFile file, boolean special) {
        this(key, name, file, special, 1, "");
    }

    /** With the key that it has in a workspace, where its source has that scope. */
    public Part in(String scope) {
        return scope.isEmpty() ? this : new Part(MemberName.inScope(scope, key), name, file, special, nth, folder);
    }

    public Part called(int variant, String ofMembers) {
        return new Part(key, name, file, special, variant, ofMembers);
    }

    public Part afresh() {
        return new Part(key, name, file.afresh(), special, nth, folder);
    }
}
