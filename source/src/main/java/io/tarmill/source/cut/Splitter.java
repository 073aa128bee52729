package io.tarmill.source.cut;

import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.KnownFormats;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.SourceNote;
import io.tarmill.source.archive.TarHeader;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.CountedPiece;
import io.tarmill.store.fs.Spool;
import io.tarmill.tables.BadOutput;
import io.tarmill.tables.ReadOptions;
import io.tarmill.tables.TableLayout;
import io.tarmill.text.Words;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.TeeInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream into pieces, each with so many whole records, or as many as fit. Where a piece ends depends only on the
 * bytes from
 * its start on, so the cutting can go on at any part. A piece waits in a spool until its end is known.
 */
final class Splitter implements Pieces {
    private static final int CHUNK = 1 << 16;
    private static final long MOST_IN_MEMORY = Math.min(Runtime.getRuntime().maxMemory() / 7, 1 << 28);
    /** What comes before the first record can be no longer. */
    private static final int LONGEST_HEADER = 16 << 20;

    private final String name;
    private final Cutting.Split split;
    private final ReadingOptions options;
    private final boolean isText;
    private RecordEnds records;
    private byte[] header = {};

    /** Why it is no table. That matters only if it has to be cut. */
    private Cutting.@Nullable Uncuttable noTable;

    private final byte[] chunk = new byte[CHUNK];
    private InputStream in;
    private int at;
    private int filled;

    /** The latest part, and from {@link #cut} on what was read beyond it. */
    private Spool spool;

    private long cut;

    /** Where the latest part ended, as {@link #records} counts. */
    private long start;

    /** What the stream's offsets are ahead of that count. */
    private long skipped;

    private long parts;

    public Splitter(InputStream in, String name, Cutting.Split split, ReadingOptions options) throws IOException {
        this.in = in;
        this.name = name;
        this.split = split;
        this.options = options;
        hasMore();
        isText = KnownFormats.unsplittable(Arrays.copyOf(chunk, Math.min(filled, TarHeader.BLOCK)))
                .isEmpty();
        String kind = split.recordsOf(name);
        records = isText && !kind.startsWith("csv") ? RecordEnds.of(kind) : RecordEnds.none();
        if (isText && kind.startsWith("csv")) {
            readHeader(Cutting.tableOptions(kind));
        }
        start = records.seen;
        spool = newSpool();
    }

    /** Before the first piece is asked for: goes on with a stream that stands where so many pieces have ended. */
    public void skipTo(InputStream rest, long offset, long partsBefore) {
        in = rest;
        at = 0;
        filled = 0;
        skipped = offset - start;
        parts = partsBefore;
    }

    /** Where in the stream the latest part ended. */
    public long offset() {
        return start + skipped;
    }

    @Override
    public @Nullable Piece next() throws IOException {
        if (parts > 0 && records.seen == start && !hasMore()) {
            return null;
        }
        carryOver();
        long before = records.count;
        boolean rest = (split.count() > 0 && isText) ? takeCount() : takeSize();
        long end = rest || records.end <= start ? records.seen : records.end;
        long count = records.count - before + (rest && records.isInRecord() ? 1 : 0);
        Piece.Cut place = new Piece.Cut(header.length, offset());
        cut = header.length + end - start;
        start = end;
        boolean whole = ++parts == 1 && (!isText || (rest && split.count() == 0));
        if (!whole) {
            requireRecords(rest);
        }
        if (split.count() > 0 && count == 0 && parts > 1) {
            // Only blank lines were left.
            return null;
        }
        String called = whole ? name : PieceNames.part(name, parts);
        CountedPiece counted = split.count() > 0 && !whole ? new CountedPiece(parts, count) : null;
        return new Piece(called, cut, () -> bytes(spool, 0, cut), counted, notes(called), place, null);
    }

    /** Takes what fits in a piece, or else one record. Returns whether that is all the rest. */
    private boolean takeSize() throws IOException {
        long limit = start + Math.min(split.size(), Long.MAX_VALUE / 2) - header.length;
        while (records.seen < limit && hasMore()) {
            take(limit - records.seen, false);
        }
        boolean rest = records.seen <= limit && !hasMore();
        while (!rest && records.end <= start && hasMore()) {
            requireRecords(false);
            take(CHUNK, true);
        }
        return rest;
    }

    /** The same for a count of records. */
    private boolean takeCount() throws IOException {
        records.wanted = records.count + split.count();
        while (records.count < records.wanted && hasMore()) {
            requireRecords(false);
            take(CHUNK, false);
        }
        return records.count < records.wanted;
    }

    /** For a file that is being cut. */
    private void requireRecords(boolean atEnd) throws IOException {
        if (noTable != null) {
            throw noTable;
        } else if (isText) {
            split.requireRecords(name);
        }
        if (records.seen > 0 && (atEnd || !hasMore() || records.seen > LONGEST_HEADER)) {
            records.requireAny();
        }
    }

    @Override
    public void close() {
        spool.close();
    }

    private List<SourceNote> notes(String called) {
        return isText && cut <= split.size()
                ? List.of()
                : List.of(new SourceNote(isText ? SourceNote.Kind.LONG_RECORD : SourceNote.Kind.LEFT_WHOLE, called));
    }

    /** Has the reader of tables look at the first rows, and then goes over those above the data again. */
    private void readHeader(ReadOptions layoutOptions) throws IOException {
        ByteArrayOutputStream looked = new ByteArrayOutputStream();
        looked.write(chunk, 0, filled);
        InputStream head = new SequenceInputStream(
                new ByteArrayInputStream(looked.toByteArray()),
                new TeeInputStream(CloseShieldInputStream.wrap(in), looked));
        long lines = 0;
        try {
            TableLayout layout = TableLayout.of(head, layoutOptions);
            records = new CsvRowEnds(layout);
            lines = layout.linesAbove();
        } catch (BadOutput e) {
            noTable = new Cutting.Uncuttable(e);
        }
        byte[] bytes = looked.toByteArray();
        int length = 0;
        for (; length < bytes.length && lines > 0; length++) {
            boolean beforeFeed = length + 1 < bytes.length && bytes[length + 1] == '\n';
            lines -= bytes[length] == '\n' || (bytes[length] == '\r' && !beforeFeed) ? 1 : 0;
        }
        header = Arrays.copyOf(bytes, length);
        records.seen = length;
        records.end = length;
        in = new SequenceInputStream(
                new ByteArrayInputStream(bytes, length, bytes.length - length), CloseShieldInputStream.wrap(in));
        filled = 0;
    }

    /** Begins the next piece: with the header, and what was read beyond the last. */
    private void carryOver() {
        if (cut > 0 && spool.removeInMemory(header.length, cut)) {
            return;
        }
        try (Spool last = spool) {
            spool = newSpool();
            spool.write(header);
            bytes(last, cut, last.size()).transferTo(spool);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Spool newSpool() {
        return options.newSpool(
                split.count() > 0
                        ? (int) MOST_IN_MEMORY / 4
                        : split.size() > MOST_IN_MEMORY ? CHUNK : (int) split.size() + CHUNK);
    }

    private void take(long most, boolean oneRecord) throws IOException {
        int count = records.scan(chunk, at, at + (int) Math.min(most, filled - at), oneRecord);
        Uncheck.accept(spool::write, chunk, at, count);
        at += count;
        if (oneRecord && records.end <= start && spool.size() > Math.max(options.maxFileSize(), split.size())) {
            throw new Cutting.Uncuttable("has a record that is larger than the limit of "
                    + Words.number(options.maxFileSize()) + " bytes (--max-file-size)");
        }
    }

    private boolean hasMore() throws IOException {
        if (at == filled) {
            at = 0;
            filled = in.readNBytes(chunk, 0, CHUNK);
        }
        return at < filled;
    }

    private static InputStream bytes(Spool spool, long from, long to) {
        return new BulkInputStream() {
            private long next = from;

            @Override
            protected int readSome(byte[] into, int offset, int length) {
                int count = next == to
                        ? -1
                        : Uncheck.getAsInt(() -> spool.read(next, into, offset, (int) Math.min(length, to - next)));
                next += Math.max(count, 0);
                return count;
            }
        };
    }
}
