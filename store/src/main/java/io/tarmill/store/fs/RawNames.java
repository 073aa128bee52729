package io.tarmill.store.fs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Local file names as strings, whatever the locale. A byte that is not part of valid UTF-8 stands as the lone surrogate
 * U+DC00 plus its value, so that every name leads back to its file.
 */
public final class RawNames {
    private static final int ESCAPE = 0xDC00;

    private RawNames() {}

    public static String decode(byte[] bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer out = CharBuffer.allocate(bytes.length);
        while (decoder.decode(in, out, true).isError()) {
            out.put((char) (ESCAPE + (in.get() & 0xFF)));
        }
        return out.flip().toString();
    }

    public static byte[] encode(String name) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        name.codePoints().forEach(c -> {
            if (c >= ESCAPE + 0x80 && c <= ESCAPE + 0xFF) {
                bytes.write(c - ESCAPE);
            } else {
                bytes.writeBytes(Character.toString(c).getBytes(UTF_8));
            }
        });
        return bytes.toByteArray();
    }

    /** The file at an absolute path. {@code Path.of} goes by the locale; a URI's escapes are raw bytes. */
    static Path toPath(String absolute) {
        if (isAscii(absolute)) {
            return Path.of(absolute);
        }
        StringBuilder uri = new StringBuilder("file://");
        for (byte b : encode(absolute)) {
            uri.append(b == '/' ? "/" : "%" + HexFormat.of().toHexDigits(b));
        }
        return Path.of(URI.create(uri.toString()));
    }

    /** The inverse of {@link #toPath}. */
    static String of(Path absolute) {
        if (isAscii(absolute.toString()) && absolute.toString().indexOf('?') < 0) {
            return absolute.toString();
        }
        String raw = absolute.toUri().getRawPath().replaceFirst("(?<=.)/$", "");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int at = 0;
        while (at < raw.length()) {
            boolean escaped = raw.charAt(at) == '%';
            bytes.write(escaped ? HexFormat.fromHexDigits(raw, at + 1, at + 3) : raw.charAt(at));
            at += escaped ? 3 : 1;
        }
        return decode(bytes.toByteArray());
    }

    private static boolean isAscii(String text) {
        return text.chars().allMatch(c -> c < 0x80);
    }
}
