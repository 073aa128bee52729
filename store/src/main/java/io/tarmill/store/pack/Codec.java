package io.tarmill.store.pack;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The compression and the checksum that everything stored uses. */
public final class Codec {
    /** The fastest regular level: packs are written at the speed of the bzip2 decoder. */
    private static final int LEVEL = 1;

    private static final ThreadLocal<ZstdCompressCtx> COMPRESSOR =
            ThreadLocal.withInitial(() -> new ZstdCompressCtx().setLevel(LEVEL).setChecksum(true));
    private static final ThreadLocal<ZstdDecompressCtx> DECOMPRESSOR = ThreadLocal.withInitial(ZstdDecompressCtx::new);
    private static final ThreadLocal<byte[]> SPARE = ThreadLocal.withInitial(() -> new byte[0]);
    private static final int LARGEST_SPARE = 4 << 20;

    private Codec() {}

    /** One zstd frame, which states its decompressed size and has a checksum. */
    public static byte[] compress(byte[] bytes, int offset, int length) {
        byte[] out = SPARE.get();
        int bound = length + (length >> 7) + 512;
        if (out.length < bound) {
            out = new byte[bound];
            if (bound <= LARGEST_SPARE) {
                SPARE.set(out);
            }
        }
        return Arrays.copyOf(out, COMPRESSOR.get().compressByteArray(out, 0, out.length, bytes, offset, length));
    }

    public static byte[] compress(byte[] bytes) {
        return compress(bytes, 0, bytes.length);
    }

    /** Decompresses one or more whole frames that lie at {@code address}. */
    public static byte[] decompress(byte[] frames, String address) throws DamagedException {
        byte[] whole = inOneStep(frames);
        if (whole != null) {
            return whole;
        }
        try (InputStream in = new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(frames))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new DamagedException(address, "zstd: " + e.getMessage());
        }
    }

    /** Straight into place, if it is one sound frame of a usual size; otherwise null. */
    @SuppressWarnings("deprecation") // The method's new name is missing from the zstd-jni of older Sparks.
    private static byte @Nullable [] inOneStep(byte[] frame) {
        long size = frame.length == 0 ? 0 : Zstd.decompressedSize(frame);
        if (size <= 0 || size > LARGEST_SPARE) {
            return null;
        }
        try {
            return DECOMPRESSOR.get().decompress(frame, (int) size);
        } catch (ZstdException moreFramesOrDamaged) {
            return null;
        }
    }
}
