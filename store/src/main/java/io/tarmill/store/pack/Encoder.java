package io.tarmill.store.pack;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.CountedPiece;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.SheetRow;
import java.util.Arrays;

/** Writes the values that stored records are made of; {@link Decoder} reads them. */
public final class Encoder {
    private byte[] bytes = new byte[256];
    private int size;

    /** A number that is not negative, seven bits a byte, lowest first. */
    public Encoder number(long value) {
        room(10);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            bytes[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[size++] = (byte) rest;
        return this;
    }

    /** A number that may be -1, for "unknown" or "none". */
    public Encoder optional(long value) {
        return number(Math.max(value, -1) + 1);
    }

    public Encoder text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    public Encoder bytes(byte[] value) {
        number(value.length);
        room(value.length);
        System.arraycopy(value, 0, bytes, size, value.length);
        size += value.length;
        return this;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes, size);
    }

    private void room(int more) {
        if (size + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(size + more, bytes.length * 2));
        }
    }

    public Encoder attributes(InputAttributes of) {
        CountedPiece counted = of.counted();
        SheetRow row = of.sheetRow();
        optional(of.modifiedMillis())
                .number((counted == null ? 0 : counted.index() << 3)
                        | (row == null ? 0 : 4)
                        | (of.folder() ? 2 : 0)
                        | (of.runnable() ? 1 : 0));
        return counted != null ? number(counted.records()) : row != null ? text(row.json()) : this;
    }
}
