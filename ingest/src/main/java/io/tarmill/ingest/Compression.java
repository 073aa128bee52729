package io.tarmill.ingest;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.tarmill.bzip2.Bzip2Position;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/** The compressions that an archive or a member may have. Each is read to its last stream. */
enum Compression {
    BZIP2("bz2", "425a68.*"),
    GZIP("gz", "1f8b.*"),
    XZ("xz", "fd377a58.*"),
    ZSTD("zst", "28b52ffd.*|5.2a4d18.*");

    private static final int BUFFER = 1 << 16;
    private static final int ZSTD_LARGEST_WINDOW_LOG = 31;

    final String suffix;
    private final String magic;

    Compression(String suffix, String magic) {
        this.suffix = suffix;
        this.magic = magic;
    }

    /** The compression that data with this beginning has, if any. */
    static @Nullable Compression of(byte[] head) {
        String hex = HexFormat.of().formatHex(head, 0, Math.min(head.length, 4));
        return Arrays.stream(values())
                .filter(kind -> hex.matches(kind.magic))
                .findFirst()
                .orElse(null);
    }

    InputStream open(InputStream in, Workers workers) throws IOException {
        return switch (this) {
            case BZIP2 -> workers.bzip2(in, Bzip2Position.START);
            case GZIP -> new GzipStreams(new BufferedInputStream(in, BUFFER));
            case XZ ->
                new XZInputStream(new BufferedInputStream(in, BUFFER), (int)
                        Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 2 / 1024));
            case ZSTD -> new ZstdInputStreamNoFinalizer(in).setLongMax(ZSTD_LARGEST_WINDOW_LOG);
        };
    }
}
