package io.tarmill.ingest.zip;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.catalog.InputAttributes;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.pack.Codec;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipUtil;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a zip's directory says about one member.
 *
 * @param offset where its local header is
 */
record DirectoryEntry(
        String path,
        int flags,
        int method,
        int crc,
        long storedSize,
        long size,
        long offset,
        boolean symbolicLink,
        InputAttributes attributes) {
    private static final int SIGNATURE = 0x02014b50;
    private static final int FIXED_SIZE = 46;
    private static final int UTF8_FLAG = 1 << 11;
    private static final int ZIP64_FIELD = 1;
    private static final int TIME_FIELD = 0x5455;
    private static final int UNICODE_PATH_FIELD = 0x7075;
    private static final long IN_ZIP64_FIELD = 0xFFFFFFFFL;
    private static final int UNIX = 3;
    /** The numbers of FAT, HPFS, NTFS and VFAT, where a backslash cannot be part of a name. */
    private static final Set<Integer> WINDOWS = Set.of(0, 6, 10, 11, 14);

    /** The next entry, or null at the end. Throws {@link ZipException} at anything else. */
    static @Nullable DirectoryEntry read(InputStream directory) throws IOException {
        ByteBuffer fixed = littleEndian(directory.readNBytes(FIXED_SIZE));
        if (fixed.limit() == 0) {
            return null;
        } else if (fixed.limit() < FIXED_SIZE || fixed.getInt(0) != SIGNATURE) {
            throw new ZipException();
        }
        try {
            byte[] name = IOUtils.readFully(directory, fixed.getChar(28));
            ByteBuffer extra = littleEndian(IOUtils.readFully(directory, fixed.getChar(30)));
            directory.skipNBytes(fixed.getChar(32));
            ByteBuffer wide = field(extra, ZIP64_FIELD);
            long size = number(fixed.getInt(24), wide);
            long storedSize = number(fixed.getInt(20), wide);
            long offset = number(fixed.getInt(42), wide);
            int system = fixed.get(5);
            String path = path(name, fixed.getChar(8), field(extra, UNICODE_PATH_FIELD));
            return new DirectoryEntry(
                    WINDOWS.contains(system) ? path.replace('\\', '/') : path,
                    fixed.getChar(8),
                    fixed.getChar(10),
                    fixed.getInt(16),
                    storedSize,
                    size,
                    offset,
                    system == UNIX && fixed.getInt(38) >>> 28 == 0xA,
                    InputAttributes.of(
                            modifiedMillis(fixed.getInt(12), field(extra, TIME_FIELD)),
                            system == UNIX && (fixed.getInt(38) >>> 16 & 0100) != 0));
        } catch (EOFException e) {
            throw new ZipException();
        }
    }

    boolean isEncrypted() {
        return (flags & 1) != 0;
    }

    /** Of its name and its content, however that is compressed. */
    int checksum() {
        byte[] text = (path + "\0" + size + " " + crc).getBytes(UTF_8);
        return Codec.crc(text, 0, text.length);
    }

    /** Unix programs write UTF-8 without saying so, and other names are hardly ever valid UTF-8. */
    private static String path(byte[] name, int flags, ByteBuffer unicode) {
        String utf8 = new String(name, UTF_8);
        if ((flags & UTF8_FLAG) == 0 && unicode.remaining() > 5) {
            CRC32 crc = new CRC32();
            crc.update(name);
            if (unicode.getInt(1) == (int) crc.getValue()) {
                return UTF_8.decode(unicode.position(5)).toString();
            }
        }
        if (utf8.indexOf(0xFFFD) < 0) {
            return utf8;
        }
        return (flags & UTF8_FLAG) != 0 ? RawNames.decode(name) : new String(name, Charset.forName("IBM437"));
    }

    /** Without the field that Unix programs add, the time has no zone, and is taken in this machine's as by unzip. */
    private static long modifiedMillis(int dosTime, ByteBuffer exact) {
        return exact.remaining() > Integer.BYTES && (exact.get(0) & 1) != 0
                ? 1000 * Integer.toUnsignedLong(exact.getInt(1))
                : ZipUtil.dosToJavaTime(Integer.toUnsignedLong(dosTime));
    }

    private static long number(int narrow, ByteBuffer wide) throws ZipException {
        long value = Integer.toUnsignedLong(narrow);
        value = value == IN_ZIP64_FIELD && wide.remaining() >= Long.BYTES ? wide.getLong() : value;
        if (value < 0) {
            throw new ZipException();
        }
        return value;
    }

    /** The data of an extra field; empty if there is none. */
    private static ByteBuffer field(ByteBuffer extra, int id) {
        for (int at = 0; at + 4 <= extra.limit(); at += 4 + extra.getChar(at + 2)) {
            if (extra.getChar(at) == id && at + 4 + extra.getChar(at + 2) <= extra.limit()) {
                return extra.slice(at + 4, extra.getChar(at + 2)).order(ByteOrder.LITTLE_ENDIAN);
            }
        }
        return ByteBuffer.allocate(0);
    }

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
