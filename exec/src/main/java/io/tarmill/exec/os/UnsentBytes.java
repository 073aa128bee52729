package io.tarmill.exec.os;

import static java.util.Objects.requireNonNull;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** What is on its way into a pipe. It lies outside the heap, since it may be a whole input. For one thread. */
public final class UnsentBytes extends OutputStream {
    private static final long USUAL = 1 << 20;

    private @Nullable Pointer block;
    private long capacity;
    private long start;
    private long end;

    /** The machine will not give so much memory. */
    public static final class NoRoom extends IOException {
        private static final long serialVersionUID = 1L;
    }

    public long size() {
        return end - start;
    }

    @Override
    public void write(int value) throws NoRoom {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws NoRoom {
        if (block != null && end + count > capacity && start > 0) {
            Libc.memmove(block, block.share(start), size());
            end -= start;
            start = 0;
        }
        if (block == null || end + count > capacity) {
            long wanted = Math.max(USUAL, (end + count) / 4 * 5);
            Pointer larger = Libc.realloc(block, wanted);
            if (larger == null) {
                throw new NoRoom();
            }
            block = larger;
            capacity = wanted;
        }
        block.write(end, bytes, offset, count);
        end += count;
    }

    /** Replaces what was written when the size was {@code at}. Nothing may have been sent since. */
    public void overwrite(long at, byte[] bytes) {
        requireNonNull(block).write(start + at, bytes, 0, bytes.length);
    }

    /** Takes back what was written since the size was this. */
    public void truncate(long size) {
        end = start + size;
    }

    /** Writes what the pipe takes now. All is dropped if it has no reader. */
    void sendTo(int pipe) {
        if (size() > 0) {
            long count = Libc.write(pipe, requireNonNull(block).share(start), size());
            boolean full = count < 0 && (Native.getLastError() == Libc.EAGAIN || Native.getLastError() == Libc.EINTR);
            start = count >= 0 ? start + count : full ? start : end;
        }
        if (size() == 0 && capacity > 4 * USUAL) {
            close();
        } else if (size() == 0) {
            start = 0;
            end = 0;
        }
    }

    /** Drops all. It can still be used. */
    @Override
    public void close() {
        Libc.free(block);
        block = null;
        capacity = 0;
        start = 0;
        end = 0;
    }
}
