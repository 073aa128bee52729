package io.tarmill.source.cut;

import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.SourceNote;
import io.tarmill.store.fs.CountedPiece;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Span;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A piece or a row. Its bytes can be read, also more than once, until the next piece is asked for.
 *
 * @param counted present if it is cut by a count of records
 * @param notes what the user should know of it
 * @param cut absent for a row, which is no stretch of its table
 * @param span where it lies in the source's file, if that is known
 */
public record Piece(
        String name,
        long size,
        Supplier<InputStream> bytes,
        @Nullable CountedPiece counted,
        List<SourceNote> notes,
        @Nullable Cut cut,
        @Nullable Span span) {
    /** It is the first {@code header} bytes of the decompressed file, and then those from {@code offset} on. */
    public record Cut(int header, long offset) {}

    Piece at(Span where) {
        return new Piece(name, size, bytes, counted, notes, cut, where);
    }
    /** It has the time of the whole file. */
    public Member asMember(InputAttributes whole) {
        return new Member(name, Member.Kind.PIECE, size, "", bytes.get())
                .with(new InputAttributes(whole.modifiedMillis(), false, false, counted, null))
                .at(span);
    }

    /** Reads it, and returns its CRC32C. */
    public int crc() throws IOException {
        CRC32C crc = new CRC32C();
        IOUtils.consume(new CheckedInputStream(bytes.get(), crc));
        return (int) crc.getValue();
    }
}
