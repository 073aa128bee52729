package io.tarmill.aggregate.io;

import io.tarmill.tables.Decimals;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;

/**
 * Reads what {@link WireOut} wrote. A stream's checksum comes at its end, so no value is trusted with time or memory.
 */
public final class WireIn implements Closeable {
    private final InputStream in;
    private final byte[] buffer = new byte[1 << 15];
    private int at;
    private int end;

    public WireIn(InputStream in) {
        this.in = in;
    }

    public boolean hasMore() throws IOException {
        if (at == end) {
            at = 0;
            end = in.readNBytes(buffer, 0, buffer.length);
        }
        return at < end;
    }

    public long number() throws IOException {
        long value = 0;
        for (int shift = 0; hasMore(); shift += 7) {
            byte next = buffer[at++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value >>> 1 ^ -(value & 1);
            }
        }
        throw new EOFException("a partial ends in the middle of a number");
    }

    public byte[] bytes() throws IOException {
        int length = Math.toIntExact(number());
        if (length <= end - at) {
            at += length;
            return Arrays.copyOfRange(buffer, at - length, at);
        }
        ByteArrayOutputStream value = new ByteArrayOutputStream();
        while (value.size() < length) {
            if (!hasMore()) {
                throw new EOFException("a partial ends in the middle of a value");
            }
            int count = Math.min(length - value.size(), end - at);
            value.write(buffer, at, count);
            at += count;
        }
        return value.toByteArray();
    }

    public BigDecimal decimal() throws IOException {
        long head = number();
        if (Math.abs(head >> 1) > Decimals.LARGEST_SCALE) {
            throw new IOException("a partial holds an impossible number");
        }
        int scale = (int) (head >> 1);
        return (head & 1) == 0 ? BigDecimal.valueOf(number(), scale) : new BigDecimal(new BigInteger(bytes()), scale);
    }

    /** Copies all that is left. */
    public void transferTo(OutputStream out) throws IOException {
        out.write(buffer, at, end - at);
        at = end;
        in.transferTo(out);
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
