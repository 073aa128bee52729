package io.tarmill.source.archive;

import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Span;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a source.
 *
 * @param path as the source spells it, with bytes that are not UTF-8 as {@code RawNames} keeps them
 * @param size its length, or -1
 * @param detail what a hard link points to, or why the member cannot be read
 * @param body its bytes as they are stored, to be read before the next member is asked for
 * @param stored present, in place of a body, if another machine has dealt with its bytes
 * @param span where the body lies in the archive's file; absent if it cannot be found again
 */
public record Member(
        String path,
        Kind kind,
        long size,
        String detail,
        InputStream body,
        @Nullable Encoding encoding,
        @Nullable Elsewhere stored,
        InputAttributes attributes,
        @Nullable Span span) {
    public enum Kind {
        FILE,
        /** A part of a file that is cut already. */
        PIECE,
        HARD_LINK,
        SYMBOLIC_LINK,
        FOLDER,
        /** A device, pipe or socket; in a folder, also a symbolic link to another input, or one that loops. */
        SPECIAL,
        /** The rest of a file that began in another volume. */
        CONTINUED,
        /** What macOS adds to a zip. */
        COMPANION,
        /** A file whose bytes cannot be had. */
        UNREADABLE,
        /** An archive in an archive, whose members follow. */
        INNER_ARCHIVE,
        /** One whose members turned out to be worthless. */
        DAMAGED_ARCHIVE
    }

    /** How an archive has packed one member, so that any thread can unpack it. */
    public interface Encoding {
        long storedSize();

        /** The stream throws {@link java.util.zip.ZipException} if the member is damaged. */
        InputStream decode(InputStream stored);
    }

    /** Where the caller has a member's bytes already. */
    public interface Elsewhere {}

    public Member(String path, Kind kind, long size, String detail, InputStream body, @Nullable Encoding encoding) {
        this(path, kind, size, detail, body, encoding, null, InputAttributes.NONE, null);
    }

    public Member(String path, Kind kind, long size, String detail, InputStream body) {
        this(path, kind, size, detail, body, null);
    }

    /** One without bytes. */
    public static Member without(String path, Kind kind) {
        return new Member(path, kind, 0, "", InputStream.nullInputStream());
    }

    public static Member unreadable(String path, String why) {
        return new Member(path, Kind.UNREADABLE, 0, why, InputStream.nullInputStream());
    }

    public Member with(InputAttributes others) {
        return new Member(path, kind, size, detail, body, encoding, stored, others, span);
    }

    public Member at(@Nullable Span where) {
        return new Member(path, kind, size, detail, body, encoding, stored, attributes, where);
    }

    /** Its {@code size} bytes. */
    public InputStream open() {
        return encoding == null ? body : encoding.decode(body);
    }
}
