package io.tarmill.store.pack;

import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.JoinedStreams;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;

/**
 * Reads members of packs, each checked against its checksum, from one thread. It keeps the last few frames, so that
 * reading in archive order decompresses each frame once.
 */
public final class PackReader {
    private static final int USUAL_FRAMES = 3;
    /** Members that end within this many decompressed bytes are read through the kept frames. */
    private static final int SMALL = 4 * Frame.TARGET_SIZE;

    private record Kept(String pack, long offset, ByteBuffer bytes) {}

    private final Storage storage;
    private final int framesKept;
    private final Deque<Kept> kept = new ArrayDeque<>();

    public PackReader(Storage storage) {
        this(storage, USUAL_FRAMES);
    }

    /** For reading at several places by turns. */
    public PackReader(Storage storage, int framesKept) {
        this.storage = storage;
        this.framesKept = framesKept;
    }

    /** The member's bytes. A large member is streamed, and its checksum is checked with its last byte. */
    public InputStream open(Extent extent) throws IOException {
        if (extent.size() == 0) {
            return InputStream.nullInputStream();
        }
        String address = storage.describe(extent.pack());
        if (extent.skip() + extent.size() > SMALL) {
            return new LargeMemberStream(
                    openRange(storage, extent.pack(), extent.offset(), extent.length()), extent, address);
        }
        byte[] frame = frame(extent, address);
        int size = (int) extent.size();
        if (frame.length < extent.skip() + size || Hashes.crc(frame, extent.skip(), size) != extent.crc()) {
            throw new DamagedException(address, "a member fails its checksum");
        }
        return new ByteArrayInputStream(frame, extent.skip(), size);
    }

    /** The bytes of several members, one after the other. Each is opened when its turn comes. */
    public InputStream openJoined(List<Extent> extents) throws IOException {
        return new JoinedStreams(extents.stream()
                .<IOSupplier<InputStream>>map(extent -> () -> open(extent))
                .iterator());
    }

    public void copy(Extent extent, OutputStream out) throws IOException {
        try (InputStream in = open(extent)) {
            in.transferTo(out);
        }
    }

    public byte[] bytes(Extent extent) throws IOException {
        try (InputStream in = open(extent)) {
            return in.readAllBytes();
        }
    }

    /** Reads a whole pack against its checksums, and returns its index. */
    public PackIndex check(String pack, long size) throws IOException {
        PackIndex index = PackIndex.read(storage, pack, size);
        for (PackIndex.Entry entry : index.entries()) {
            copy(entry.extent(), OutputStream.nullOutputStream());
        }
        // Members leave out the frames that only tar needs: large members' headers, links, and the end marker.
        try (InputStream all = new ZstdInputStreamNoFinalizer(openRange(storage, pack, 0, size))) {
            all.transferTo(OutputStream.nullOutputStream());
        } catch (ZstdIOException e) {
            throw new DamagedException(storage.describe(pack), "zstd: " + e.getMessage());
        }
        return index;
    }

    private byte[] frame(Extent extent, String address) throws IOException {
        for (Kept frame : kept) {
            if (frame.offset() == extent.offset() && frame.pack().equals(extent.pack())) {
                return frame.bytes().array();
            }
        }
        byte[] bytes = Codec.decompress(range(storage, extent.pack(), extent.offset(), (int) extent.length()), address);
        if (kept.size() == framesKept) {
            kept.removeLast();
        }
        kept.addFirst(new Kept(extent.pack(), extent.offset(), ByteBuffer.wrap(bytes)));
        return bytes;
    }

    static byte[] range(Storage storage, String pack, long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        try (InputStream in = openRange(storage, pack, offset, length)) {
            if (in.readNBytes(bytes, 0, length) < length) {
                throw new DamagedException(storage.describe(pack), "it is cut short");
            }
        } catch (NoSuchFileException e) {
            throw new DamagedException(storage.describe(pack), "it is missing");
        }
        return bytes;
    }

    /** An NFS client may remember for a while that a name was absent; listing the folder makes it ask again. */
    private static InputStream openRange(Storage storage, String pack, long offset, long length) throws IOException {
        for (int tries = 1; tries <= 8; tries++) {
            try {
                return storage.read(pack, offset, length);
            } catch (NoSuchFileException notYet) {
                Threads.sleep(10L << tries);
                storage.children(SlashPaths.parent(pack));
            }
        }
        throw new DamagedException(storage.describe(pack), "it is missing");
    }
}
