package io.tarmill.source.archive;

import io.tarmill.source.decode.CodecPool;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SlashPaths;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** Decides by a file's first bytes, and by its name, whether it is an archive and which kind. */
public final class ArchiveFormats {
    private static final Pattern TAR_NAME =
            Pattern.compile("(?is).*\\.(tar(\\.(gz|bz2|xz|zstd?))?|tgz|tbz2?|txz|tzst)");
    private static final Pattern ZIP_NAME = Pattern.compile("(?is).*\\.zip");
    /** Such as {@code 2301.00001.gz}, whose name does not say what is inside. */
    private static final Pattern BARE_COMPRESSED_NAME =
            Pattern.compile("(?is)(?!.*\\.[a-z][a-z0-9]*\\.\\w+$).*\\.(gz|bz2|xz|zst)");

    private static final Pattern ORDINARY_NAME = Pattern.compile("(?is)(?!.*\\.(tar|tgz)\\b).+\\.[a-z][a-z0-9]*");

    /** More than any compression needs for its first block. */
    private static final int PEEKED = 4 << 20;

    private final ReadingOptions options;
    private final CodecPool codecs;
    private final BooleanSupplier stopped;
    /** A decoder of xz may take 64 MB. */
    private final Semaphore decoders;

    /** The first block of a file, as it is and decompressed; {@code inside} is null if that fails. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Head(byte[] raw, @Nullable Compression compression, byte @Nullable [] inside) {
        boolean isTar() {
            // Text may have tar's magic by chance, but has no zero byte.
            return inside != null
                    && (new TarHeader(inside).isValid()
                            || (new TarHeader(inside).hasMagic() && ArrayUtils.contains(inside, (byte) 0)));
        }
    }

    /** Opens a file that is no archive as one. {@code start} is decompressed, and null if that fails. */
    public interface OtherFormat {
        Archive open(@Nullable Compression compression, byte @Nullable [] start);
    }

    public ArchiveFormats(ReadingOptions options, CodecPool codecs, BooleanSupplier stopped) {
        this.options = options;
        this.codecs = codecs;
        this.stopped = stopped;
        decoders = new Semaphore(options.threads());
    }

    /** Whether a member of this name is worth a look. */
    public static boolean isCalledLikeOne(String path) {
        String name = SlashPaths.base(path);
        return !name.startsWith("._")
                && (isCalledTarOrZip(name) || BARE_COMPRESSED_NAME.matcher(name).matches());
    }

    /** A file that must be an archive, unless there is an {@code other} format. Its bytes say which. */
    public Archive require(BufferedFile file, String name, @Nullable OtherFormat other) throws IOException {
        Head head = head(file);
        refuseLoginPage(file);
        if (head.raw().length == 0 && !isCalledTarOrZip(name)) {
            throw TarmillException.usage(
                    file.file().shown() + " is empty, so there is no input. Check what should have written it.");
        } else if (other != null && !head.isTar() && !ZipMembers.beginsZip(head.raw()) && !isCalledTarOrZip(name)) {
            return other.open(head.compression(), head.inside());
        }
        try {
            return open(file, file.file().shown(), head, ZipMembers.beginsZip(head.raw()));
        } catch (SourceFailure noArchive) {
            throw TarmillException.usage(noArchive.getMessage()
                    + ". Give a tar (plain, bzip2, gzip, xz or zstd), a zip, or a folder that holds the files;"
                    + " --list reads a list of addresses, --split cuts one big file, --rows reads a"
                    + " table, and --as-files takes a file as it is.");
        }
    }

    /**
     * A file that may be one. A zip counts only if it is called so, since many formats are zips inside. What is called
     * like an archive and is none fails.
     */
    public Optional<Archive> find(BufferedFile file, String name) throws IOException {
        Head head = head(file);
        refuseLoginPage(file);
        return head.isTar() || isCalledTarOrZip(name) ? Optional.of(open(file, name, head, false)) : Optional.empty();
    }

    /** Fails if a server has sent a page in place of the file. */
    public static void refuseLoginPage(BufferedFile file) throws IOException {
        if (file.file().isUnexpectedPage()
                && KnownFormats.isWebPage(file.peek(TarHeader.BLOCK).readNBytes(TarHeader.BLOCK))) {
            throw new SourceFailure(
                    SourceFailure.Reason.UNREADABLE,
                    file.file().shown() + " gives a web page in place of the file, perhaps a login page or a warning."
                            + " Open it in a browser to see. Give a login in ~/.netrc or with --header, or the address"
                            + " that the page leads to. If pages are what you want, add --header 'Accept: text/html'");
        }
    }

    public static boolean isCalledTarOrZip(String name) {
        return TAR_NAME.matcher(name).matches() || ZIP_NAME.matcher(name).matches();
    }

    private Archive open(BufferedFile file, String name, Head head, boolean beginsZip) {
        boolean mayHaveBytesInFront =
                ZIP_NAME.matcher(name).matches() && head.compression() == null && !KnownFormats.isWebPage(head.raw());
        if (!head.isTar() && (beginsZip || mayHaveBytesInFront)) {
            return new ZipArchive(file, options, stopped);
        }
        // Where the first block does not decode, reading meets the same damage, and reports it or goes past it.
        if (head.inside() != null) {
            KnownFormats.refuse(file.file().shown(), head.inside(), head.compression() != null);
        }
        return new TarArchive(file, head.compression(), codecs);
    }

    /** Whether the name alone is taken to show that a file is no archive, where looking is to be avoided. */
    public static boolean isCalledLikeNone(String path) {
        return ORDINARY_NAME.matcher(SlashPaths.base(path)).matches() && !isCalledLikeOne(path);
    }

    static boolean isTar(BufferedFile file) throws IOException {
        return headOf(file).isTar();
    }

    private Head head(BufferedFile file) throws IOException {
        // The wait for a server is no part of decoding.
        file.peek(1).read();
        decoders.acquireUninterruptibly();
        try {
            return headOf(file);
        } finally {
            decoders.release();
        }
    }

    private static Head headOf(BufferedFile file) throws IOException {
        byte[] raw = file.peek(PEEKED).readNBytes(TarHeader.BLOCK);
        // A plain tar begins with a name, which may look like any magic.
        Compression compression = new TarHeader(raw).isValid() ? null : Compression.of(raw);
        try {
            return new Head(
                    raw, compression, compression == null ? raw : compression.head(file.peek(PEEKED), TarHeader.BLOCK));
        } catch (IOException damaged) {
            return new Head(raw, compression, null);
        }
    }
}
