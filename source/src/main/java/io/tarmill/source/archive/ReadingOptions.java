package io.tarmill.source.archive;

import io.tarmill.source.decode.Compression;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Spool;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a source is read.
 *
 * @param include patterns of the members to take; none means all
 * @param exclude patterns of the members to leave out
 * @param decompress the suffixes of the members to decompress, among bz2, gz, xz and zst
 * @param maxFileSize the most bytes that an input may have once it is expanded
 * @param salvage whether to go on past damage
 * @param threads how many threads decode and compress
 * @param scratch where a big compressed member waits until its size is known
 * @param cutting absent if each file is one input
 * @param zipNames the charset of the names in a zip that do not say theirs, or empty
 * @param inPlace whether inputs stay where they lie, as far as they can be read there
 */
public record ReadingOptions(
        List<String> include,
        List<String> exclude,
        Set<String> decompress,
        long maxFileSize,
        boolean salvage,
        int threads,
        Path scratch,
        @Nullable Cutting cutting,
        String zipNames,
        boolean inPlace) {
    public ReadingOptions {
        include = List.copyOf(include);
        exclude = List.copyOf(exclude);
        decompress = Set.copyOf(decompress);
        for (String suffix : decompress) {
            if (Compression.withSuffix(suffix) == null) {
                throw TarmillException.usage(
                        "--decompress does not know '" + suffix + "'. Choose among bz2, gz, xz and zst, or say none.");
            }
        }
        try {
            zipNames = zipNames.isEmpty() ? "" : Charset.forName(zipNames).name();
        } catch (IllegalArgumentException unknown) {
            throw TarmillException.usage("--zip-names does not know '" + zipNames
                    + "'. Give a charset such as windows-31j (Shift-JIS), GBK, Big5, EUC-KR or IBM866.");
        }
        if (maxFileSize < 0 || threads < 1) {
            throw TarmillException.usage("--max-file-size must not be negative, and --threads must be at least 1.");
        }
    }

    /** For bytes that wait until their length is known, or their turn has come. */
    public Spool newSpool(int inMemory) {
        return new Spool(
                        scratch,
                        inMemory,
                        e -> new IOException(
                                "cannot keep a big file in " + scratch + " (" + ExceptionText.of(e)
                                        + "); name a folder with more room with --scratch",
                                e))
                .nameless();
    }

    /** Every member, {@code .bz2} decompressed, up to 1 TiB each, on all cores. */
    public static ReadingOptions defaults() {
        return new ReadingOptions(
                List.of(),
                List.of(),
                Set.of(Compression.BZIP2.suffix),
                1L << 40,
                false,
                Runtime.getRuntime().availableProcessors(),
                Path.of(System.getProperty("java.io.tmpdir")),
                null,
                "",
                false);
    }
}
