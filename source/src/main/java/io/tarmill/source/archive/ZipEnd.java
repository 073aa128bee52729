package io.tarmill.source.archive;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;

/**
 * What the records at the end of a zip say about its directory.
 *
 * @param start where in the file the directory begins
 * @param shift how many bytes lie in front of the zip, and are missing from its offsets
 * @param wraps whether it is a {@link WrappedZip}
 */
record ZipEnd(long start, long length, long entries, long shift, boolean wraps) implements Serializable {
    private static final int END = 0x06054b50;
    private static final int END_SIZE = 22;
    private static final int LOCATOR = 0x07064b50;
    private static final int LOCATOR_SIZE = 20;
    private static final int END64 = 0x06064b50;
    private static final int END64_SIZE = 56;
    private static final int LONGEST_COMMENT = 0xFFFF;

    static ZipEnd find(BufferedFile file) throws IOException {
        long from = Math.max(0, file.size() - (LONGEST_COMMENT + END_SIZE + LOCATOR_SIZE + END64_SIZE));
        ByteBuffer tail;
        try (InputStream in = file.read(from, file.size() - from)) {
            tail = DirectoryEntry.littleEndian(in.readAllBytes());
        }
        byte[] head = file.peek(4).readNBytes(4);
        for (int at = tail.limit() - END_SIZE; at >= 0; at--) {
            if (tail.getInt(at) == END && at + END_SIZE + tail.getChar(at + 20) <= tail.limit()) {
                ZipEnd end = read(tail, at, from, file.file().shown());
                // A zip that is cut just after a zip that it holds seems to be that one, with bytes in front.
                boolean inner = end.shift > 0 && ZipMembers.beginsZip(head);
                if (end.length >= 0 && end.start >= 0 && end.shift >= 0 && end.entries >= 0 && !inner) {
                    return end;
                }
            }
        }
        throw new SourceFailure(
                SourceFailure.Reason.MALFORMED,
                file.file().shown()
                        + " is cut short or damaged: a zip ends with its directory, and this has none at byte "
                        + Words.number(file.size()) + ". Fetch it again, or save what is left with `zip -FF`");
    }

    private static ZipEnd read(ByteBuffer tail, int at, long from, String shown) {
        int at64 = at - LOCATOR_SIZE - END64_SIZE;
        boolean zip64 = at64 >= 0 && tail.getInt(at - LOCATOR_SIZE) == LOCATOR && tail.getInt(at64) == END64;
        long length = zip64 ? tail.getLong(at64 + 40) : Integer.toUnsignedLong(tail.getInt(at + 12));
        long offset = zip64 ? tail.getLong(at64 + 48) : Integer.toUnsignedLong(tail.getInt(at + 16));
        long start = from + (zip64 ? at64 : at) - length;
        int disk = zip64 ? tail.getInt(at64 + 16) : tail.getChar(at + 4);
        if (disk != 0 && at + END_SIZE + tail.getChar(at + 20) == tail.limit()) {
            throw new SourceFailure(
                    SourceFailure.Reason.MALFORMED,
                    shown + " is the last piece of a split zip. Join the pieces with `zip -s 0 FILE --out WHOLE`");
        }
        boolean wraps = !zip64 && start > offset && (start - offset) % WrappedZip.WRAP == 0;
        long entries = zip64 ? tail.getLong(at64 + 32) : tail.getChar(at + 10);
        return new ZipEnd(start, length, entries, wraps ? 0 : start - offset, wraps);
    }
}
