package io.tarmill.ingest.history;

import io.tarmill.source.file.PipedFile;
import io.tarmill.source.listing.Source;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.pack.FormatVersions;
import java.util.Arrays;

/**
 * One of the sources of a workspace.
 *
 * @param scope begins the keys of its parts: empty for the first source, and {@code //NAME} for an added one
 * @param address where it was last read
 */
public record StoredSource(String scope, SourceRecord.Settings settings, String address, WhenGone whenGone) {
    /** What the names of its inputs begin with, or empty. */
    public String prefix() {
        return SlashPaths.base(scope);
    }

    /** Its address with the slashes that storing it has tidied away. */
    public String absoluteAddress() {
        if (address.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+:/.*")) {
            return address.replaceFirst(":/+", "://");
        }
        return address.equals(PipedFile.ADDRESS) || address.startsWith("/") ? address : "/" + address;
    }

    /** What {@code --add} knows it by. */
    public String name() {
        return scope.isEmpty() ? kind().nameAt(address) : prefix();
    }

    public Source.Kind kind() {
        return Arrays.stream(Source.Kind.values())
                .filter(kind -> kind.words.equals(settings.kind()))
                .findFirst()
                .orElseThrow(() -> FormatVersions.tooNew("the catalog"));
    }
}
