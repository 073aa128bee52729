package io.tarmill.source.listing;

import io.tarmill.source.archive.MemberName;
import io.tarmill.source.file.PipedFile;
import io.tarmill.store.Upstream;
import io.tarmill.store.fs.SlashPaths;
import java.util.List;

/**
 * What the user named, as an ordered list of parts.
 *
 * @param given as the user spelt it, less its secrets
 * @param address its absolute form
 *
 * @param bytes their length together, or -1
 * @param caveat why it may lack parts, or empty
 * @param upstream how the job stands whose outputs they are; done if they are none
 */
public record Source(
        Kind kind, String given, String address, List<Part> parts, long bytes, String caveat, Upstream upstream) {
    public enum Kind {
        ARCHIVE("an archive"),
        FOLDER("a folder"),
        /** Wildcards or braces. */
        PATTERN("a glob of archives"),
        LIST("a list of addresses"),
        JOB("the outputs of a job"),
        /** One file of rows, which come and go as the parts of a folder do. */
        TABLE("a table"),
        /** A table whose rows are parts, as are the files that they name. */
        SHEET("a sample sheet");

        /** As source records hold it. */
        public final String words;

        Kind(String words) {
            this.words = words;
        }

        /** Whether parts come, change and go between runs. */
        public boolean grows() {
            return this != ARCHIVE;
        }

        /** Whether a part that is an archive is opened without {@code --nested}. */
        public boolean opensArchives() {
            return this == PATTERN || this == LIST;
        }

        /** What a source of this kind at that address is called when it is added to a workspace. */
        public String nameAt(String address) {
            String path =
                    switch (this) {
                        case PATTERN -> SlashPaths.parent(address.replaceFirst("(?s)[*?\\[{].*", ""));
                        case JOB -> address.substring(0, address.lastIndexOf('#'));
                        default -> address.replaceFirst("\\?\\p{XDigit}{16}$", "");
                    };
            String name = path.equals(PipedFile.ADDRESS) ? "stdin" : SlashPaths.base(path);
            return SlashPaths.staysInside(name) ? name : "source";
        }
    }

    public boolean isSheet() {
        return kind == Kind.SHEET;
    }

    /** The one part of an archive or a table. */
    public Part onlyPart() {
        return parts.get(0);
    }

    /** What it is called when it is added to a workspace. */
    public String name() {
        boolean offered = (kind == Kind.ARCHIVE || kind == Kind.TABLE)
                && onlyPart().file().lacksName();
        return offered ? MemberName.shown(onlyPart().name()) : kind.nameAt(address);
    }

    /** Whether it is an archive that can be read only once. */
    public boolean isPipe() {
        return !kind.grows() && onlyPart().file().isPipe();
    }

    public static Source of(Kind kind, String given, String address, List<Part> parts, long bytes) {
        return new Source(kind, given, address, parts, bytes, "", Upstream.DONE);
    }
}
