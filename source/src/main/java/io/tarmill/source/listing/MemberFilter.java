package io.tarmill.source.listing;

import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.store.fs.Globs;

/** Names members, and says which of them the user wants. */
public final class MemberFilter {
    private final ReadingOptions options;
    private final Globs include;
    private final Globs exclude;

    public MemberFilter(ReadingOptions options) {
        this.options = options;
        include = new Globs(options.include());
        exclude = new Globs(options.exclude());
    }

    /** See {@link MemberName#of}. */
    public MemberName name(String archive, String folder, String path) {
        return MemberName.of(archive, folder, path, options.decompress());
    }

    public boolean takes(MemberName name) {
        return (options.include().isEmpty() || name.matches(include)) && !excludes(name);
    }

    /** Whether a file of this name has its bytes stored. */
    public boolean stores(MemberName name) {
        return takes(name) && !name.isMacCompanion() && !name.escapes();
    }

    public boolean excludes(MemberName name) {
        return !options.exclude().isEmpty() && name.matches(exclude);
    }
}
