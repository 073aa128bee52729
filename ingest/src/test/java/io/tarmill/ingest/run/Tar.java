package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.pack.Codec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.archivers.zip.ZipEncodingHelper;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;

/** Makes archives with independent encoders. Contents are Latin-1 text, which stands for any bytes. */
final class Tar {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final TarArchiveOutputStream out;

    Tar() {
        this("UTF-8", TarArchiveOutputStream.LONGFILE_GNU);
    }

    Tar(String encoding, int longNames) {
        out = new TarArchiveOutputStream(bytes, encoding);
        out.setLongFileMode(longNames);
    }

    static Tar of(Map<String, String> files) throws IOException {
        Tar tar = new Tar();
        for (Map.Entry<String, String> file : files.entrySet()) {
            tar.file(file.getKey(), file.getValue());
        }
        return tar;
    }

    /** Files f0, f1 and so on, of {@code size} bytes each. */
    static Map<String, String> files(int count, int size) {
        Map<String, String> files = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            files.put("f" + i, noise(i, size));
        }
        return files;
    }

    static String noise(long seed, int size) {
        byte[] noise = new byte[size];
        new Random(seed).nextBytes(noise);
        return new String(noise, ISO_8859_1);
    }

    Tar file(String name, String content) throws IOException {
        return file(name, content.getBytes(ISO_8859_1));
    }

    Tar file(String name, byte[] content) throws IOException {
        TarArchiveEntry entry = new TarArchiveEntry(name, true);
        entry.setSize(content.length);
        return add(entry, content);
    }

    Tar link(String name, String target) throws IOException {
        return special(name, TarConstants.LF_LINK, target);
    }

    Tar special(String name, byte type, String target) throws IOException {
        TarArchiveEntry entry = new TarArchiveEntry(name, type, true);
        entry.setLinkName(target);
        return add(entry, new byte[0]);
    }

    byte[] end() throws IOException {
        out.close();
        return bytes.toByteArray();
    }

    /** A header alone, for a body too large to hold. */
    static byte[] header(String name, byte type, long size) {
        TarArchiveEntry entry = new TarArchiveEntry(name, type);
        entry.setSize(size);
        byte[] header = new byte[512];
        try {
            entry.writeEntryHeader(header, ZipEncodingHelper.getZipEncoding(UTF_8), true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return header;
    }

    static byte[] compress(String suffix, String content) throws IOException {
        return compress(suffix, content.getBytes(ISO_8859_1));
    }

    static byte[] compress(String suffix, byte[] content) throws IOException {
        if (suffix.equals("zst")) {
            return Codec.compress(content);
        }
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out =
                switch (suffix) {
                    case "bz2" -> new BZip2CompressorOutputStream(compressed, 1);
                    case "gz" -> new GZIPOutputStream(compressed);
                    case "xz" -> new XZOutputStream(compressed, new LZMA2Options(0));
                    default -> compressed;
                }) {
            out.write(content);
        }
        return compressed.toByteArray();
    }

    static byte[] join(byte[]... parts) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        Arrays.stream(parts).forEach(joined::writeBytes);
        return joined.toByteArray();
    }

    static byte[] repeat(byte[] part, int times) {
        return join(Collections.nCopies(times, part).toArray(byte[][]::new));
    }

    static byte[] flip(byte[] bytes, int at) {
        byte[] flipped = bytes.clone();
        flipped[at] ^= 1;
        return flipped;
    }

    private Tar add(TarArchiveEntry entry, byte[] content) throws IOException {
        entry.setModTime(0);
        out.putArchiveEntry(entry);
        out.write(content);
        out.closeArchiveEntry();
        return this;
    }
}
