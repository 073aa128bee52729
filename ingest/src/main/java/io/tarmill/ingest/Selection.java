package io.tarmill.ingest;

import io.tarmill.store.Globs;

/** Names members, and says which of them the user wants. */
final class Selection {
    private final IngestOptions options;
    private final Globs include;
    private final Globs exclude;

    Selection(IngestOptions options) {
        this.options = options;
        include = new Globs(options.include());
        exclude = new Globs(options.exclude());
    }

    MemberName name(String archive, String path) {
        return MemberName.of(archive, path, options.decompress());
    }

    boolean takes(MemberName name) {
        return (options.include().isEmpty() || name.matches(include))
                && (options.exclude().isEmpty() || !name.matches(exclude));
    }

    boolean takes(String path) {
        return takes(name("", path));
    }
}
