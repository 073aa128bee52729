package io.tarmill.source.decode;

import java.nio.ByteBuffer;

/**
 * Room for the bytes of small members on their way through the pool. They come and go in order, so one array is used
 * round and round, which spares the reading thread the clearing of fresh memory and the collector the copying.
 */
public final class RingBuffer {
    private final int capacity;
    private byte[] bytes = new byte[0];
    private long taken;
    private volatile long freed;

    RingBuffer(int capacity) {
        this.capacity = capacity;
    }

    /** For the reading thread. It never waits: when the ring is full, the room is new. */
    public ByteBuffer take(int size) {
        int at = (int) (taken % capacity);
        long start = at + size <= capacity ? taken : taken + capacity - at;
        if (start + size - freed > capacity) {
            return ByteBuffer.allocate(size);
        }
        if (bytes.length == 0) {
            bytes = new byte[capacity];
        }
        taken = start + size;
        return ByteBuffer.wrap(bytes).slice((int) (start % capacity), size);
    }

    /** For the reading thread: stands for all that it has taken so far. */
    public long position() {
        return taken;
    }

    /** Says that nothing before a {@link #position} will be read again. */
    public void freeUpTo(long position) {
        freed = position;
    }
}
