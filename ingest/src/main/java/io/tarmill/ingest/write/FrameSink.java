package io.tarmill.ingest.write;

import io.tarmill.bzip2.Crc32c;
import io.tarmill.source.decode.LateCopy;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.pack.Codec;
import io.tarmill.store.pack.Frame;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;

/**
 * Cuts what is written to it into pieces, has them compressed, and passes the frames on in order. It can take one
 * member after another. Its failures are unchecked, to keep them apart from those of the decoder that writes to it.
 */
final class FrameSink extends OutputStream {
    /** The member has more bytes than it may. */
    static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** What became of a piece. */
    private record Compressed(LateCopy piece, ByteBuffer frame, int crc) {}

    private final Executor executor;
    private final int window;
    private final Deque<Future<Compressed>> frames = new ArrayDeque<>();
    private final Deque<LateCopy> sparePieces = new ArrayDeque<>();
    private IOConsumer<byte[]> target = frame -> {};
    private LateCopy piece = emptyPiece();
    private int crc;
    private long size;
    private long limit;

    /** Keeps up to {@code window} pieces with the executor. */
    FrameSink(Executor executor, int window) {
        this.executor = executor;
        this.window = window;
    }

    void begin(IOConsumer<byte[]> to, long mostBytes) {
        target = to;
        limit = mostBytes;
        frames.clear();
        piece.clear();
        crc = 0;
        size = 0;
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            if (piece.isFull()) {
                send();
            }
            int count = piece.write(bytes, offset + done, length - done);
            advance(count);
            done += count;
        }
    }

    /** Takes all of a stream, straight into the pieces. */
    void readFrom(InputStream in) throws IOException {
        for (int next = in.read(); next >= 0; next = in.read()) {
            write(next);
            advance(piece.read(in));
        }
    }

    private void advance(int count) {
        size += count;
        if (size > limit) {
            throw new TooLarge();
        }
    }

    long size() {
        return size;
    }

    /** Adds the member to a shared frame instead, if it is small enough. */
    boolean moveTo(Frame.Builder frame, String path) {
        boolean small = size == piece.size();
        if (small) {
            frame.add(path, piece.settled(), piece.start(), piece.size());
        }
        return small;
    }

    /** Passes on the last frames, and returns the member's checksum. */
    int finish() {
        send();
        while (!frames.isEmpty()) {
            receive();
        }
        return crc;
    }

    private void send() {
        LateCopy full = piece;
        FutureTask<Compressed> task = new FutureTask<>(() -> {
            byte[] bytes = full.settled();
            return new Compressed(
                    full, ByteBuffer.wrap(Codec.compress(bytes, 0, full.size())), Hashes.crc(bytes, 0, full.size()));
        });
        executor.execute(task);
        frames.add(task);
        piece = emptyPiece();
        if (frames.size() > window) {
            receive();
        }
    }

    private LateCopy emptyPiece() {
        return sparePieces.isEmpty() ? new LateCopy(ByteBuffer.allocate(Frame.TARGET_SIZE)) : sparePieces.pop();
    }

    /** Passes on the oldest frame. */
    private void receive() {
        Compressed oldest = Uncheck.apply(Threads::result, frames.remove());
        crc = Crc32c.join(crc, oldest.crc(), oldest.piece().size());
        oldest.piece().clear();
        sparePieces.push(oldest.piece());
        Uncheck.accept(target, oldest.frame().array());
    }
}
