package io.tarmill.source.decode;

import io.tarmill.bzip2.Bzip2;
import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.bzip2.ParallelBzip2InputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.BufferOverflowException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.SingleXZInputStream;

/** The compressions that an archive or a member may have. Each is read to its last stream. */
public enum Compression {
    BZIP2("bz2", "425a68.*", "425a68"),
    GZIP("gz", "1f8b.*", "1f8b08"),
    XZ("xz", "fd377a58.*", "fd377a585a00"),
    ZSTD("zst", "28b52ffd.*|5.2a4d18.*", "28b52ffd 502a4d18");

    private static final int XZ_MOST_KIB =
            (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 2 / 1024);

    public final String suffix;
    private final String magic;
    private final String signatures;

    Compression(String suffix, String magic, String signatures) {
        this.suffix = suffix;
        this.magic = magic;
        this.signatures = signatures;
    }

    /** The compression that data with this beginning has, if any. */
    public static @Nullable Compression of(byte[] head) {
        String hex = HexFormat.of().formatHex(head, 0, Math.min(head.length, 4));
        return Arrays.stream(values())
                .filter(kind -> hex.matches(kind.magic))
                .findFirst()
                .orElse(null);
    }

    /** Where other bytes follow the last stream, once what {@link #open} gave has been read to its end. */
    public static OptionalLong trailerOf(@Nullable InputStream decoded) {
        if (decoded instanceof ParallelBzip2InputStream bzip2) {
            return bzip2.trailingGarbage();
        }
        return decoded instanceof ConcatenatedStreams streams ? streams.trailer() : OptionalLong.empty();
    }

    /** Whether a stream begins so, even one that is cut or has a wrong byte. That must not pass for a trailer. */
    boolean resembles(byte[] head) {
        return Arrays.stream(signatures.split(" ", -1))
                .map(HexFormat.of()::parseHex)
                .anyMatch(signature -> IntStream.range(0, Math.min(head.length, signature.length))
                                .filter(i -> head[i] != signature[i])
                                .count()
                        <= (head.length < signature.length ? 0 : 1));
    }

    /** The first decoded bytes, fewer if there are no more. It starts no thread, and reads little more than it must. */
    public byte[] head(InputStream in, int length) throws IOException {
        if (this != BZIP2) {
            try (InputStream decoded = openSerial(in)) {
                return decoded.readNBytes(length);
            }
        }
        ByteArrayOutputStream head = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int at, int count) {
                super.write(bytes, at, Math.min(count, length - size()));
                if (size() == length) {
                    throw new BufferOverflowException();
                }
            }
        };
        try {
            Bzip2.decode(in, head);
        } catch (BufferOverflowException enough) {
            // The decoder has no other way to be stopped.
        }
        return head.toByteArray();
    }

    public static @Nullable Compression withSuffix(String suffix) {
        for (Compression kind : values()) {
            if (kind.suffix.equals(suffix)) {
                return kind;
            }
        }
        return null;
    }

    /** Decodes on this thread alone. */
    public void decode(InputStream in, OutputStream out) throws IOException {
        if (this == BZIP2) {
            Bzip2.decode(in, out);
            return;
        }
        try (InputStream decoded = openSerial(in)) {
            decoded.transferTo(out);
        }
    }

    public InputStream open(InputStream in, CodecPool codecs) throws IOException {
        return this == BZIP2 ? codecs.bzip2(in, Bzip2Position.START) : openSerial(in);
    }

    private InputStream openSerial(InputStream in) throws IOException {
        return switch (this) {
            case BZIP2 -> throw new IllegalStateException("bzip2 has decoders of its own");
            case GZIP ->
                new ConcatenatedStreams(in, this, one -> new GzipCompressorInputStream(new GzipWithoutExtraField(one)));
            case XZ -> new ConcatenatedStreams(in, this, one -> new SingleXZInputStream(one, XZ_MOST_KIB));
            case ZSTD -> new ConcatenatedStreams(in, this, ZstdFrameDecoder::new);
        };
    }
}
