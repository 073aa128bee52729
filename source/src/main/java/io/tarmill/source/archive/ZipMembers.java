package io.tarmill.source.archive;

import static java.util.Objects.requireNonNull;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Span;
import io.tarmill.store.fs.Spool;
import io.tarmill.text.Words;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.ZipException;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The members of a zip, in the order of its directory. Their bytes come through one stream for as long as they follow
 * each other, and those that nobody asks for are not fetched.
 *
 * <p>commons-compress decodes deflate64 and bzip2, but its ZipFile is not used: that holds over 600 bytes for each
 * member, and reads all of the directory before the first.
 */
public final class ZipMembers extends Members {
    /** Begins the problem of an input whose bytes in the zip are damaged. */
    public static final String DAMAGED = "it is damaged in the zip: ";

    public static final int DIRECTORY_IN_MEMORY = 8 << 20;

    private static final int MOST_MEMBERS = 20_000_000;

    static final int LOCAL_SIZE = 30;
    private static final int LOCAL_SIGNATURE = 0x04034b50;
    /** Reading past so many bytes is cheaper than a new request. */
    private static final int SHORT_GAP = 1 << 20;

    private final BufferedFile file;
    private final ZipEnd end;
    private final Spool copyOfDirectory;
    private final InputStream directory;
    private final ZipNames names;
    private final @Nullable WrappedZip wrapped;
    /** Whether it has the whole directory, and so can go on at any later {@link #reach}. */
    private final boolean skips;

    private long entries;
    private boolean exhausted;
    private @Nullable DirectoryEntry entry;
    private @Nullable Body body;
    private volatile @Nullable InputStream data;
    private long dataAt;

    /** The directory is copied, so that one connection is enough. */
    public ZipMembers(BufferedFile file, ReadPosition from, ReadingOptions options) throws IOException {
        this(file, from, ZipEnd.find(file), options);
    }

    private ZipMembers(BufferedFile file, ReadPosition from, ZipEnd end, ReadingOptions options) throws IOException {
        this(file, from, end, end.start(), end.length(), options);
    }

    /** Reads only that part of the directory. */
    ZipMembers(BufferedFile file, ReadPosition from, ZipEnd end, long start, long length, ReadingOptions options)
            throws IOException {
        super(from);
        this.file = file;
        this.end = end;
        if (end.entries() > MOST_MEMBERS) {
            throw new SourceFailure(
                    SourceFailure.Reason.MALFORMED,
                    file.file().shown() + " has " + Words.number(end.entries()) + " members, and the limit is "
                            + Words.number(MOST_MEMBERS));
        }
        names = new ZipNames(options.zipNames());
        copyOfDirectory = options.newSpool(DIRECTORY_IN_MEMORY);
        skips = length == end.length();
        directory = copied(file, start, length, copyOfDirectory);
        try (InputStream again = end.wraps() ? new BufferedInputStream(copyOfDirectory.open()) : null) {
            wrapped = again == null ? null : new WrappedZip(file, end, again);
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(directory, copyOfDirectory);
            throw e;
        }
    }

    static boolean isLocalHeader(ByteBuffer bytes) {
        return bytes.limit() == LOCAL_SIZE && bytes.getInt(0) == LOCAL_SIGNATURE;
    }

    /** With the name and the extra fields, which its member's bytes follow. */
    static int headerLength(ByteBuffer local) {
        return LOCAL_SIZE + local.getChar(26) + local.getChar(28);
    }

    static InputStream copied(BufferedFile file, long start, long length, Spool spool) throws IOException {
        try (InputStream in = file.read(start, length)) {
            in.transferTo(spool);
            return new BufferedInputStream(spool.open(), 1 << 16);
        } catch (IOException | RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    /** Whether a member's bytes threw this. Its message is then the input's problem. */
    public static boolean isDamage(IOException e) {
        return e instanceof ZipException && ExceptionText.of(e).startsWith(DAMAGED);
    }

    public static boolean beginsZip(byte[] head) {
        return HexFormat.of().formatHex(head, 0, Math.min(4, head.length)).matches("504b(0304|0506|0708)");
    }

    @Override
    public @Nullable Member next() throws IOException {
        while (skips && entries < reach.members() && !exhausted) {
            entry = nextEntry();
        }
        DirectoryEntry before = entry;
        DirectoryEntry now = exhausted ? null : nextEntry();
        entry = now;
        if (now == null) {
            return null;
        }
        String path = now.path();
        if (path.endsWith("/") && now.size() == 0) {
            return Member.without(path, Member.Kind.FOLDER);
        } else if (path.startsWith("__MACOSX/") || path.contains("/__MACOSX/")) {
            return Member.without(path, Member.Kind.COMPANION);
        } else if (now.symbolicLink()) {
            return Member.without(path, Member.Kind.SYMBOLIC_LINK);
        } else if (now.isEncrypted()) {
            return Member.unreadable(path, "it is encrypted");
        } else if (!ZipEncoding.knows(now.method())) {
            return Member.unreadable(
                    path,
                    "it is compressed by the zip method " + now.method() + ", not by deflate, deflate64 or bzip2");
        } else if (before != null
                && now.offset() >= before.offset()
                && now.offset() - before.offset() < before.storedSize()) {
            return Member.unreadable(path, DAMAGED + "it overlaps the member before it");
        }
        body = new Body(now);
        Span.ZipEntry span =
                new Span.ZipEntry(now.offset() + end.shift(), now.storedSize(), now.method(), now.crc(), now.size());
        return new Member(path, Member.Kind.FILE, now.size(), "", body, new ZipEncoding(span))
                .with(now.attributes())
                .at(span.offset() >= 0 && span.offset() < end.start() ? span : null);
    }

    @Override
    public void finish(Member member) {
        IOUtils.closeQuietly(body);
        DirectoryEntry read = requireNonNull(entry);
        int checksum = read.checksum();
        pass(MemberName.shown(member.path()), read.offset(), checksum, checksum, null);
    }

    @Override
    public SourceNote recover(SourceDamage damage, @Nullable Member member) {
        exhausted = true;
        return new SourceNote(
                SourceNote.Kind.LOST, file.file().shown() + " " + damage.getMessage() + "; lost is all from there on");
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(data, directory, copyOfDirectory);
    }

    private @Nullable DirectoryEntry nextEntry() throws IOException {
        try {
            DirectoryEntry next = DirectoryEntry.read(directory, names);
            // Some programs let the count run over instead of writing zip64.
            if (next == null && (char) entries != (char) end.entries()) {
                throw new ZipException();
            }
            exhausted = next == null;
            entries += exhausted ? 0 : 1;
            return next == null || wrapped == null ? next : wrapped.mend(next, (int) entries - 1);
        } catch (ZipException e) {
            throw new SourceDamage("is damaged in its directory, at entry " + Words.number(entries + 1), e);
        }
    }

    /** The stream of the members' bytes, at that place. */
    private InputStream dataAt(long offset) throws IOException {
        InputStream in = data;
        if (in == null || offset < dataAt || offset - dataAt > SHORT_GAP) {
            IOUtils.close(in);
            in = new BufferedInputStream(file.read(offset, end.start() - offset), 1 << 16);
            data = in;
        } else {
            IOUtils.skip(in, offset - dataAt);
        }
        dataAt = offset;
        return in;
    }

    /**
     * A member's stored bytes; none if its local header is missing, which its encoding then reports. A decoder's own
     * thread may still be reading them when the walk moves on.
     */
    private final class Body extends BulkInputStream {
        private final long header;
        private long left;
        private long next = -1;

        Body(DirectoryEntry of) {
            header = of.offset() + end.shift();
            left = header >= 0 && header < end.start() ? of.storedSize() : 0;
        }

        @Override
        protected synchronized int readSome(byte[] into, int at, int length) throws IOException {
            if (next < 0 && left > 0) {
                ByteBuffer local = DirectoryEntry.littleEndian(dataAt(header).readNBytes(LOCAL_SIZE));
                dataAt += local.limit();
                boolean found = isLocalHeader(local);
                next = found ? header + headerLength(local) : dataAt;
                left = found && next < end.start() ? left : 0;
            }
            int count = left == 0 ? -1 : dataAt(next).read(into, at, (int) Math.min(length, left));
            if (count > 0) {
                left -= count;
                next += count;
                dataAt = next;
            }
            return count;
        }

        @Override
        public synchronized void close() {
            left = 0;
        }
    }
}
