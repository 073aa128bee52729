package io.tarmill.source.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InputAttributes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipUtil;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a zip's directory says about one member.
 * @param crc of its content
 * @param size its length, or -1
 * @param offset where its local header is
 */
record DirectoryEntry(
        String path,
        int nameLength,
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
    private static final int DOS_FOLDER = 0x10;
    /** The numbers of FAT, HPFS, NTFS and VFAT, where a backslash cannot be part of a name. */
    private static final Set<Integer> WINDOWS = Set.of(0, 6, 10, 11, 14);

    /** The next entry, or null at the end. Throws {@link ZipException} at anything else. */
    static @Nullable DirectoryEntry read(InputStream directory, ZipNames names) throws IOException {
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
            boolean windows = WINDOWS.contains(system);
            String path =
                    names.path(name, (fixed.getChar(8) & UTF8_FLAG) != 0, field(extra, UNICODE_PATH_FIELD), windows);
            boolean folder = windows && size == 0 && (fixed.getInt(38) & DOS_FOLDER) != 0;
            return new DirectoryEntry(
                    folder && path.endsWith("\\") ? path + "/" : path,
                    name.length,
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

    DirectoryEntry at(long trueOffset, long trueStoredSize, long trueSize) {
        return new DirectoryEntry(
                path, nameLength, flags, method, crc, trueStoredSize, trueSize, trueOffset, symbolicLink, attributes);
    }

    boolean isEncrypted() {
        return (flags & 1) != 0;
    }

    /** Of its name and its content, however that is compressed. */
    int checksum() {
        byte[] text = (path + "\0" + size + " " + crc).getBytes(UTF_8);
        return Hashes.crc(text, 0, text.length);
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
