package io.tarmill.source.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.RawNames;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Turns the bytes of a member's name into its path. Different bytes of one charset never give the same path. */
final class ZipNames {
    private static final Charset DOS = Charset.forName("IBM437");

    private final @Nullable Charset chosen;

    /** {@code charset} is that of the names which do not say theirs, or empty. */
    ZipNames(String charset) {
        chosen = charset.isEmpty() ? null : Charset.forName(charset);
    }

    /**
     * @param unicode the data of the extra field that holds the name in UTF-8; empty if there is none
     * @param fromWindows whether a backslash separates folders
     */
    String path(byte[] name, boolean saysUtf8, ByteBuffer unicode, boolean fromWindows) {
        String known = saysUtf8 ? RawNames.decode(name) : inKnownCharset(name, unicode);
        if (known != null) {
            return fromWindows ? known.replace('\\', '/') : known;
        }
        // Unix programs write UTF-8 without saying so, and other names are hardly ever valid UTF-8.
        String utf8 = new String(name, UTF_8);
        String path = utf8.indexOf(0xFFFD) < 0 ? utf8 : new String(name, DOS);
        // In Shift-JIS, Big5 and GBK, the byte of a backslash can be the second half of a character.
        return fromWindows ? path.replaceAll("(?<!\\P{ASCII})\\\\", "/") : path;
    }

    private @Nullable String inKnownCharset(byte[] name, ByteBuffer unicode) {
        if (unicode.remaining() > 5) {
            CRC32 crc = new CRC32();
            crc.update(name);
            if (unicode.getInt(1) == (int) crc.getValue()) {
                return UTF_8.decode(unicode.position(5)).toString();
            }
        }
        if (chosen == null || !chosen.canEncode()) {
            return null;
        }
        String text = new String(name, chosen);
        return Arrays.equals(text.getBytes(chosen), name) ? text : null;
    }
}
