package io.tarmill.ingest;

import io.tarmill.store.Threads;
import io.tarmill.store.pack.Codec;
import io.tarmill.store.pack.Frame;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.zip.CRC32C;

/**
 * Cuts what is written to it into pieces, has them compressed, and passes the frames on in order. It can take one
 * member after another. Its failures are unchecked, to keep them apart from those of the decoder that writes to it.
 */
final class FrameSink extends OutputStream {
    /** The member has more bytes than it may. */
    static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    interface Target {
        void add(byte[] frame) throws IOException;
    }

    private final Executor executor;
    private final int window;
    private final CRC32C crc = new CRC32C();
    private final Deque<Future<byte[]>> frames = new ArrayDeque<>();
    private final Deque<byte[]> lentPieces = new ArrayDeque<>();
    private Target target = frame -> {};
    private byte[] piece = new byte[Frame.TARGET_SIZE];
    private int filled;
    private long size;
    private long limit;

    /** Keeps up to {@code window} pieces with the executor. */
    FrameSink(Executor executor, int window) {
        this.executor = executor;
        this.window = window;
    }

    void begin(Target to, long mostBytes) {
        target = to;
        limit = mostBytes;
        frames.clear();
        lentPieces.clear();
        crc.reset();
        filled = 0;
        size = 0;
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        size += length;
        if (size > limit) {
            throw new TooLarge();
        }
        for (int done = 0; done < length; ) {
            if (filled == piece.length) {
                send();
                piece = frames.size() > window ? receive() : new byte[piece.length];
            }
            int count = Math.min(length - done, piece.length - filled);
            System.arraycopy(bytes, offset + done, piece, filled, count);
            filled += count;
            done += count;
        }
    }

    long size() {
        return size;
    }

    /** Adds the member to a shared frame instead, if it is small enough. */
    boolean moveTo(Frame.Builder frame, String path) {
        if (size == filled) {
            frame.add(path, piece, 0, filled);
        }
        return size == filled;
    }

    /** Passes on the last frames, and returns the member's checksum. */
    int finish() {
        send();
        while (!frames.isEmpty()) {
            piece = receive();
        }
        return (int) crc.getValue();
    }

    private void send() {
        byte[] bytes = piece;
        int length = filled;
        crc.update(bytes, 0, length);
        FutureTask<byte[]> task = new FutureTask<>(() -> Codec.compress(bytes, 0, length));
        executor.execute(task);
        frames.add(task);
        lentPieces.add(bytes);
        filled = 0;
    }

    /** Passes on the oldest frame, and returns the buffer that it was made from. */
    private byte[] receive() {
        try {
            target.add(Threads.result(frames.remove()));
            return lentPieces.remove();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
