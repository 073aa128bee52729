package io.tarmill.source.archive;

import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.bzip2.Loan;
import io.tarmill.source.decode.LateCopy;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The members of a tar, and of any tars after it.
 *
 * <p>commons-compress is not used here. It takes a cut at a header for the end, does not enforce header checksums,
 * loses the bytes of names that are not UTF-8 and refuses some archives that GNU tar reads; and it can neither start
 * in the middle nor search for a header.
 */
final class TarMembers extends Members {
    private static final int BLOCK = TarHeader.BLOCK;

    private final ArchiveStream in;
    private final String address;
    private Body body = new Body(0);
    private int headerCrc;

    /** Of the member's headers together. */
    private int headersCrc;

    private long trailer = -1;
    private boolean exhausted;

    public TarMembers(ArchiveStream in, String address, ReadPosition from) {
        super(from);
        this.in = in;
        this.address = address;
    }

    @Override
    public @Nullable Member next() throws IOException {
        TarHeader header = exhausted ? null : firstHeader();
        if (header == null) {
            return null;
        }
        headerCrc = header.crc();
        long start = in.offset() - BLOCK;
        try {
            TarExtras extras = new TarExtras();
            while ("xXLK".indexOf(header.type()) >= 0) {
                extras.add(header.type(), readExtra(header));
                header = new TarHeader(readAll(BLOCK));
                if (!header.isValid()) {
                    throw badChecksum(in.offset() - BLOCK);
                }
            }
            Member member = member(header, extras);
            headersCrc = in.crc();
            return member.with(InputAttributes.of(extras.modifiedMillis(header), header.isRunnable()));
        } catch (NumberFormatException e) {
            throw new SourceDamage("is damaged at " + in.describe(start) + ": a header makes no sense", e);
        }
    }

    @Override
    public void finish(Member member) {
        body.finish();
        pass(MemberName.shown(member.path()), in.offset(), headersOnly ? headersCrc : in.crc(), headerCrc, in.block());
    }

    @Override
    public SourceNote recover(SourceDamage damage, @Nullable Member member) throws IOException {
        body.abandon();
        exhausted = !HeaderSearch.find(in, () -> false);
        String from = member != null
                ? "from " + MemberName.shown(member.path())
                : reach.members() == 0 ? "from the start" : "after " + reach.last();
        String to = exhausted ? "the end" : "the member at " + in.describe(in.offset());
        return new SourceNote(
                SourceNote.Kind.LOST, address + " " + damage.getMessage() + "; lost is all " + from + " up to " + to);
    }

    @Override
    public List<SourceNote> closingNotes() {
        OptionalLong garbage = in.trailingGarbage();
        if (trailer < 0 && garbage.isEmpty()) {
            return List.of();
        }
        String where = trailer < 0 ? "byte " + Words.number(garbage.getAsLong()) : in.describe(trailer);
        return List.of(new SourceNote(
                SourceNote.Kind.TRAILER,
                address + " has other bytes after its end, from " + where + " on; they were ignored"));
    }

    @Override
    public Optional<Bzip2Position> uncheckedEnd() {
        return in.uncheckedEnd();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    /** Passes over end markers and over entries that are about the archive. Null at a proper end. */
    private @Nullable TarHeader firstHeader() {
        long zeroBlocks = 0;
        while (true) {
            long start = in.offset();
            in.resetCrc();
            byte[] block = in.read(BLOCK);
            TarHeader header = new TarHeader(block);
            if (block.length < BLOCK) {
                checkEnd(block, zeroBlocks > 0, start);
                return null;
            } else if (header.isZero()) {
                zeroBlocks++;
            } else if (!header.isValid()) {
                checkTrailer(header, zeroBlocks, start);
                return null;
            } else if ("gVNAEI".indexOf(header.type()) >= 0 && header.size() >= 0) {
                // Global pax headers, volume labels, and the ACLs and attributes of Solaris and star.
                new Body(header.size()).finish();
                zeroBlocks = 0;
            } else {
                return header;
            }
        }
    }

    private void checkEnd(byte[] rest, boolean marked, long start) {
        boolean zeros = new TarHeader(rest).isZero();
        if (!marked && zeros) {
            throw new SourceDamage(
                    (start == 0 ? "is empty: it ends at " : "ends without tar's end marker at ")
                            + in.describe(in.offset()),
                    null);
        }
        if (!marked || TarHeader.couldBegin(rest)) {
            throw cut("a header");
        }
        trailer = zeros ? -1 : start;
    }

    /**
     * Bytes after the end marker, a signature say, do no harm. But a stretch that was zeroed looks like an end marker
     * too, and is known by the header or the real marker that comes later.
     */
    private void checkTrailer(TarHeader first, long zeroBlocks, long start) {
        if (zeroBlocks < 2 || first.hasMagic()) {
            throw badChecksum(start);
        }
        for (byte[] block = in.read(BLOCK); block.length == BLOCK; block = in.read(BLOCK)) {
            TarHeader header = new TarHeader(block);
            if (header.isZero() || header.isValid()) {
                in.unread(block, 0, BLOCK);
                throw new SourceDamage(
                        "is damaged at " + in.describe(start - zeroBlocks * BLOCK)
                                + ": there are zeros in place of a header",
                        null);
            }
        }
        trailer = start;
    }

    private Member member(TarHeader header, TarExtras extras) throws IOException {
        String path = extras.path(header);
        Member.Kind kind =
                switch (header.type()) {
                    case '1' -> Member.Kind.HARD_LINK;
                    case '2' -> Member.Kind.SYMBOLIC_LINK;
                    case '3', '4', '6' -> Member.Kind.SPECIAL;
                    case '5', 'D' -> Member.Kind.FOLDER;
                    case 'M' -> Member.Kind.CONTINUED;
                    default -> path.endsWith("/") ? Member.Kind.FOLDER : Member.Kind.FILE;
                };
        long stored = header.type() >= '1' && header.type() <= '6' ? 0 : extras.storedSize(header);
        if (stored < 0) {
            throw new NumberFormatException();
        }
        SparseMap map = extras.sparseMap();
        long sparseSize = extras.sparseSize();
        if (header.type() == 'S') {
            sparseSize = header.number(483, 12);
            boolean more = map.addEntries(header, 386, 4);
            while (more) {
                more = map.addEntries(new TarHeader(readAll(BLOCK)), 0, 21);
            }
        }
        body = new Body(stored);
        if (kind != Member.Kind.FILE || (sparseSize < 0 && header.type() != 'S')) {
            return new Member(path, kind, stored, kind == Member.Kind.HARD_LINK ? extras.target(header) : "", body)
                    .at(in.span(stored));
        }
        if (extras.sparseMapIsInBody()) {
            map.addLines(body);
        }
        return new Member(path, kind, sparseSize, "", map.expand(body, body.left(), sparseSize));
    }

    private byte[] readExtra(TarHeader header) {
        if (header.size() < 0) {
            throw new NumberFormatException();
        }
        if (header.size() > TarExtras.LARGEST) {
            throw new SourceDamage(
                    "has a pax or long-name header of " + Words.number(header.size()) + " bytes at "
                            + in.describe(in.offset() - BLOCK) + ", and the limit is 16 MiB",
                    null);
        }
        byte[] data = readAll((int) header.size());
        readAll(TarHeader.padding(data.length));
        return data;
    }

    private byte[] readAll(int length) {
        byte[] bytes = in.read(length);
        if (bytes.length < length) {
            throw cut("a header");
        }
        return bytes;
    }

    private SourceDamage cut(String what) {
        return new SourceDamage("ends in the middle of " + what + " at " + in.describe(in.offset()), null);
    }

    private SourceDamage badChecksum(long at) {
        return new SourceDamage("is damaged at " + in.describe(at) + ": a header fails its checksum", null);
    }

    /** A member's stored bytes. A decoder's own thread may still be reading them when the walk moves on. */
    private final class Body extends BulkInputStream implements LateCopy.Lender {
        private final int padding;
        private long left;

        Body(long size) {
            left = size;
            padding = TarHeader.padding(size);
        }

        @Override
        protected synchronized int readSome(byte[] into, int at, int length) {
            if (left == 0) {
                return -1;
            }
            int count = in.read(into, at, (int) Math.min(length, left));
            if (count < 0) {
                throw cut("a file");
            }
            left -= count;
            return count;
        }

        @Override
        public synchronized @Nullable Loan borrow(int length) {
            Loan loan = in.borrow((int) Math.min(length, left));
            left -= loan == null ? 0 : loan.bytes().remaining();
            return loan;
        }

        synchronized long left() {
            return left;
        }

        synchronized void finish() {
            if (!in.skip(left) || !in.skip(padding)) {
                throw cut("a file");
            }
            left = 0;
        }

        synchronized void abandon() {
            left = 0;
        }
    }
}
