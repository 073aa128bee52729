package io.tarmill.source.cut;

import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.bzip2.ParallelBzip2InputStream;
import io.tarmill.source.archive.Member;
import io.tarmill.source.decode.Compression;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Span;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Follows the reading of a plain or bzip2 file that is being cut, to tell where each piece lies. */
public final class PieceSpans {
    /** Those of a stream's header, before its first block. */
    private static final int HEADER_BITS = 32;

    private final long base;
    private final @Nullable Compression compression;

    /** Where a bzip2 stream can be entered, by the decoded bytes before that. The splitter reads ahead. */
    private final NavigableMap<Long, Bzip2Position> blocks = new TreeMap<>();

    /** {@code base} is where the file begins in the one that holds it, or -1 if it cannot be found there. */
    public PieceSpans(long base, @Nullable Compression compression) {
        this.base = base;
        this.compression = compression;
    }

    /** For a member that is cut. */
    public static PieceSpans of(Member member, @Nullable Compression compression) {
        Span span = member.span();
        return new PieceSpans(
                span instanceof Span.Range range ? range.offset() : span instanceof Span.Whole ? 0 : -1, compression);
    }

    /** The same stream, whose blocks are noted. */
    public InputStream following(InputStream in) {
        if (!(in instanceof ParallelBzip2InputStream bzip2)) {
            return in;
        }
        return new BulkInputStream() {
            @Override
            protected int readSome(byte[] into, int at, int length) throws IOException {
                int count = bzip2.read(into, at, length);
                saw(bzip2.position());
                return count;
            }
        };
    }

    /** Told after each read of the block that gave its bytes, if there are blocks. */
    void saw(@Nullable Bzip2Position block) {
        if (block != null) {
            blocks.put(block.decoded(), block);
        }
    }

    /** The block that holds a decoded byte. No earlier byte may be asked about afterwards. */
    @Nullable
    Bzip2Position blockOf(long offset) {
        Map.Entry<Long, Bzip2Position> block = blocks.floorEntry(offset);
        blocks.headMap(block == null ? 0 : block.getKey()).clear();
        return block == null ? null : block.getValue();
    }

    /** The piece, with its place if it has one. */
    public Piece placed(Piece piece) {
        Piece.Cut cut = piece.cut();
        Bzip2Position block = cut == null ? null : blockOf(cut.offset());
        if (cut == null || base < 0 || (compression != null && block == null)) {
            return piece;
        }
        long length = piece.size() - cut.header();
        Span body = block == null
                ? new Span.Range(base + cut.offset(), length)
                : new Span.Blocks(8 * base + block.bit(), cut.offset() - block.decoded(), length);
        Span header = block == null
                ? new Span.Range(base, cut.header())
                : new Span.Blocks(8 * base + HEADER_BITS, 0, cut.header());
        return piece.at(cut.header() == 0 ? body : new Span.Headed(header, body));
    }
}
