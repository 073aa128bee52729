package io.tarmill.aggregate.io;

import io.tarmill.tables.Decimals;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;

/** Buffers small writes without the locks of the JDK's streams. {@link WireIn} reads its values. */
public final class WireOut {
    private final OutputStream out;
    private final byte[] buffer = new byte[1 << 15];
    private int size;

    public WireOut(OutputStream out) {
        this.out = out;
    }

    public void put(int b) throws IOException {
        if (size == buffer.length) {
            flush();
        }
        buffer[size++] = (byte) b;
    }

    public void put(byte[] bytes) throws IOException {
        if (bytes.length > buffer.length - size) {
            flush();
        }
        if (bytes.length > buffer.length) {
            out.write(bytes);
        } else {
            System.arraycopy(bytes, 0, buffer, size, bytes.length);
            size += bytes.length;
        }
    }

    /** Small numbers of either sign take few bytes. */
    public void number(long value) throws IOException {
        long rest = value << 1 ^ value >> 63;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            put((int) rest | 0x80);
        }
        put((int) rest);
    }

    public void bytes(byte[] value) throws IOException {
        number(value.length);
        put(value);
    }

    public void decimal(BigDecimal value) throws IOException {
        boolean small = value.precision() <= Decimals.DIGITS_IN_A_LONG;
        number(2L * value.scale() + (small ? 0 : 1));
        if (small) {
            number(
                    value.scale() == 0
                            ? value.longValue()
                            : value.scaleByPowerOfTen(value.scale()).longValue());
        } else {
            bytes(value.unscaledValue().toByteArray());
        }
    }

    /** Passes on what is buffered. */
    public void flush() throws IOException {
        out.write(buffer, 0, size);
        size = 0;
    }
}
