package io.tarmill.store.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.CountedPiece;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.SheetRow;
import java.util.Arrays;

/** Reads what {@link Encoder} wrote. The bytes have passed a checksum before they come here. */
public final class Decoder {
    private final byte[] bytes;
    private int at;

    public Decoder(byte[] bytes) {
        this(bytes, 0);
    }

    public Decoder(byte[] bytes, int at) {
        this.bytes = bytes;
        this.at = at;
    }

    public long number() {
        long value = 0;
        int shift = 0;
        byte next;
        do {
            next = bytes[at++];
            value |= (next & 0x7FL) << shift;
            shift += 7;
        } while (next < 0);
        return value;
    }

    /** A number that fits 32 bits. */
    public int integer() {
        return (int) number();
    }

    public long optional() {
        return number() - 1;
    }

    public String text() {
        int length = skipBytes();
        return length == 0 ? "" : new String(bytes, at - length, length, UTF_8);
    }

    public byte[] bytes() {
        int length = skipBytes();
        return Arrays.copyOfRange(bytes, at - length, at);
    }

    /** Passes over a text or bytes, and returns their length. */
    public int skipBytes() {
        int length = integer();
        at += length;
        return length;
    }

    public int position() {
        return at;
    }

    public boolean hasMore() {
        return at < bytes.length;
    }

    public InputAttributes attributes() {
        long modified = optional();
        long bits = number();
        return new InputAttributes(
                modified,
                (bits & 1) != 0,
                (bits & 2) != 0,
                bits > 7 ? new CountedPiece(bits >> 3, number()) : null,
                (bits & 4) == 0 ? null : new SheetRow(text(), true));
    }
}
