package io.tarmill.store.pack;

import io.tarmill.store.fs.Hashes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Whole tar entries, compressed and ready to be appended to a pack. Any thread can make one.
 *
 * @param members the files in it, in the order in which they were added
 */
public record Frame(ByteBuffer compressed, List<Member> members) {
    /** A frame is closed when it has about this many bytes; a larger member gets frames of its own. */
    public static final int TARGET_SIZE = 1 << 20;

    /** A file, {@code skip} bytes into the decompressed frame. */
    public record Member(String path, int skip, int size, int crc) {}

    /** Gathers entries. It can be used again after {@link #build}. */
    public static final class Builder {
        private byte[] tar = new byte[1 << 16];
        private int size;
        private final List<Member> members = new ArrayList<>();

        public void add(String path, byte[] bytes, int offset, int length) {
            append(TarHeaders.file(path, length));
            int padding = TarHeaders.padding(length);
            room(length + padding);
            members.add(new Member(path, size, length, Hashes.crc(bytes, offset, length)));
            System.arraycopy(bytes, offset, tar, size, length);
            Arrays.fill(tar, size + length, size + length + padding, (byte) 0);
            size += length + padding;
        }

        /** Adds an entry for plain tar's sake. It is no member: the catalog gives a link its target's extent. */
        public void addHardLink(String path, String target) {
            append(TarHeaders.hardLink(path, target));
        }

        /** The bytes gathered so far, before compression. */
        public int size() {
            return size;
        }

        public Frame build() {
            Frame frame = new Frame(ByteBuffer.wrap(Codec.compress(tar, 0, size)), List.copyOf(members));
            size = 0;
            members.clear();
            return frame;
        }

        private void append(byte[] header) {
            room(header.length);
            System.arraycopy(header, 0, tar, size, header.length);
            size += header.length;
        }

        private void room(int more) {
            if (size + more > tar.length) {
                tar = Arrays.copyOf(tar, Math.max(size + more, Math.min(tar.length * 2, 3 * TARGET_SIZE)));
            }
        }
    }
}
