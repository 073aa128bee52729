package io.tarmill.source.decode;

import io.tarmill.bzip2.Loan;
import io.tarmill.bzip2.ParallelBzip2InputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fills a part of an array, but leaves the copying to the thread that will use the bytes, where the source lends them.
 * Copying is otherwise the largest part of the reading thread's work, which more cores cannot divide.
 */
public final class LateCopy {
    /** A stream that can lend, as {@link ParallelBzip2InputStream#borrow} does. */
    public interface Lender {
        @Nullable
        Loan borrow(int length) throws IOException;
    }

    private record Owed(Loan loan, int at) {}

    private final byte[] into;
    private final int start;
    private final int capacity;
    private final List<Owed> owed = new ArrayList<>(1);
    private int size;

    public LateCopy(ByteBuffer room) {
        into = room.array();
        start = room.arrayOffset();
        capacity = room.remaining();
    }

    /** Reads until it is full or the stream ends, and returns how much that was. */
    public int read(InputStream in) throws IOException {
        int before = size;
        while (!isFull()) {
            Loan loan = borrow(in, capacity - size);
            int count = loan == null
                    ? in.read(into, start + size, capacity - size)
                    : loan.bytes().remaining();
            if (count < 0) {
                break;
            }
            if (loan != null) {
                owed.add(new Owed(loan, start + size));
            }
            size += count;
        }
        return size - before;
    }

    /** Copies as many bytes as fit, and returns how many that was. */
    public int write(byte[] bytes, int offset, int length) {
        int count = Math.min(length, capacity - size);
        System.arraycopy(bytes, offset, into, start + size, count);
        size += count;
        return count;
    }

    public int size() {
        return size;
    }

    public boolean isFull() {
        return size == capacity;
    }

    /** Makes it empty. What is still owed lands first, and so never on top of later bytes. */
    public void clear() {
        settled();
        size = 0;
    }

    public InputStream open() {
        return new ByteArrayInputStream(settled(), start, size);
    }

    /** Where its bytes begin in the {@link #settled} array. */
    public int start() {
        return start;
    }

    /** The whole array, with all that was read in its place. */
    public byte[] settled() {
        for (Owed each : owed) {
            try (Loan loan = each.loan()) {
                ByteBuffer bytes = loan.bytes();
                bytes.get(into, each.at(), bytes.remaining());
            }
        }
        owed.clear();
        return into;
    }

    private static @Nullable Loan borrow(InputStream in, int length) throws IOException {
        if (in instanceof ParallelBzip2InputStream bzip2) {
            return bzip2.borrow(length);
        }
        return in instanceof Lender lender ? lender.borrow(length) : null;
    }
}
