package io.tarmill.source.archive;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.ZipException;

/**
 * The true places and lengths of the members of a zip over 4 GiB that has no zip64, and so holds only their low 32
 * bits. macOS's Archive Utility has written those. Its members lie in the order of its directory.
 */
final class WrappedZip {
    static final long WRAP = 1L << 32;

    /** Deflate makes nothing smaller by more. */
    private static final int BEST_RATIO = 1032;

    private final BufferedFile file;

    /** Of each member, and last of the directory. */
    private final long[] offsets;

    private final int[] nameLengths;

    WrappedZip(BufferedFile file, ZipEnd end, InputStream directory) throws IOException {
        this.file = file;
        LongStream.Builder places = LongStream.builder();
        IntStream.Builder lengths = IntStream.builder();
        ZipNames names = new ZipNames("");
        long reached = 0;
        try {
            for (DirectoryEntry entry = DirectoryEntry.read(directory, names);
                    entry != null;
                    entry = DirectoryEntry.read(directory, names)) {
                long offset = reached + Math.floorMod(entry.offset() - reached, WRAP);
                places.add(offset);
                lengths.add(entry.nameLength());
                reached = offset + entry.storedSize();
            }
        } catch (ZipException e) {
            throw malformed();
        }
        offsets = places.add(end.start()).build().toArray();
        nameLengths = lengths.build().toArray();
        if (reached > end.start()) {
            throw malformed();
        }
        // Each wrap that is left over lies within a member of 4 GiB or more. All before it are where they are thought.
        for (long left = (end.start() - reached) / WRAP; left > 0; left--) {
            for (int index = firstMisplaced(); index < nameLengths.length; index++) {
                offsets[index] += WRAP;
            }
        }
    }

    /** The entry with that index, from 0, as it should be. Its length is -1 if only inflating it can tell. */
    DirectoryEntry mend(DirectoryEntry entry, int index) {
        long room = offsets[index + 1] - offsets[index];
        long stored = entry.storedSize() + (room - entry.storedSize()) / WRAP * WRAP;
        long size = entry.method() == ZipEncoding.STORED ? stored : stored * BEST_RATIO < WRAP ? entry.size() : -1;
        return entry.at(offsets[index], stored, size);
    }

    private int firstMisplaced() throws IOException {
        int low = 0;
        for (int high = nameLengths.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (hasHeader(middle)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private boolean hasHeader(int index) throws IOException {
        try (InputStream in = file.read(offsets[index], ZipMembers.LOCAL_SIZE)) {
            ByteBuffer header = DirectoryEntry.littleEndian(in.readAllBytes());
            return ZipMembers.isLocalHeader(header) && header.getChar(26) == nameLengths[index];
        }
    }

    private SourceFailure malformed() {
        return new SourceFailure(
                SourceFailure.Reason.MALFORMED,
                file.file().shown() + " is over 4 GiB without zip64, and its directory does not fit its members."
                        + " Save what is left with `zip -FF`");
    }
}
