package io.tarmill.source.decode;

import io.tarmill.bzip2.Bzip2Position;
import io.tarmill.bzip2.ParallelBzip2InputStream;
import io.tarmill.store.fs.Threads;
import java.io.Closeable;
import java.io.InputStream;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The one pool that decodes bzip2 blocks and compresses frames. No task on it waits for another. */
public final class CodecPool implements Closeable {
    /** What a piece of work in flight may hold at the very worst, four times over. */
    private static final long HEAP_PER_TASK = 64L << 20;

    private static final int LARGEST_WINDOW = 1024;

    /** About what one task compresses. */
    private static final int BYTES_OF_A_TASK = 1 << 20;

    /** In tasks. */
    private static final int LARGEST_RING = 256;

    private final ThreadPoolExecutor pool;
    private final RingBuffer ring;

    public CodecPool(int threads) {
        pool = new ThreadPoolExecutor(
                threads, threads, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Threads.named("codec"));
        // After a stop, the reader may offer more work before it notices.
        pool.setRejectedExecutionHandler((task, closed) -> cancel(task));
        pool.allowCoreThreadTimeOut(true);
        ring = new RingBuffer(Math.min(window() + 4, LARGEST_RING) * BYTES_OF_A_TASK);
    }

    /** How many tasks one producer keeps in flight. */
    public int window() {
        long affordable = Runtime.getRuntime().maxMemory() / HEAP_PER_TASK;
        return (int) Math.max(2, Math.min(Math.min(4L * pool.getCorePoolSize() + 8, LARGEST_WINDOW), affordable));
    }

    public RingBuffer ring() {
        return ring;
    }

    public ExecutorService pool() {
        return pool;
    }

    public ParallelBzip2InputStream bzip2(InputStream in, Bzip2Position from) {
        return new ParallelBzip2InputStream(in, pool.getCorePoolSize(), pool, from);
    }

    @Override
    public void close() {
        pool.shutdownNow().forEach(CodecPool::cancel);
    }

    private static void cancel(Runnable task) {
        if (task instanceof Future<?> future) {
            future.cancel(false);
        }
    }
}
