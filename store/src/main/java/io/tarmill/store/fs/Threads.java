package io.tarmill.store.fs;

import io.tarmill.store.TarmillException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.function.IOConsumer;

/** Background threads that do not keep the JVM alive, and waiting that reports an interrupt as I/O does. */
public final class Threads {
    private Threads() {}

    public static ThreadFactory named(String name) {
        return work -> {
            Thread thread = new Thread(work, "tarmill-" + name);
            thread.setDaemon(true);
            return thread;
        };
    }

    public static <T> Future<T> start(String name, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        named(name).newThread(task).start();
        return task;
    }

    /** Gives the task each number below {@code count}, on so many threads. The first failure ends it. */
    public static void forEach(String name, int count, int threads, IOConsumer<Integer> task) throws IOException {
        AtomicInteger next = new AtomicInteger();
        List<Future<Boolean>> started = new ArrayList<>();
        while (started.size() < Math.min(count, threads)) {
            started.add(start(name, () -> {
                for (int at = next.getAndIncrement(); at < count; at = next.getAndIncrement()) {
                    task.accept(at);
                }
                return true;
            }));
        }
        try {
            for (Future<Boolean> thread : started) {
                result(thread);
            }
        } finally {
            next.set(count);
        }
    }

    /** Waits for a result, and throws what the other thread threw. */
    public static <T> T result(Future<T> future) throws IOException {
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw interrupted();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException io) {
                throw io;
            } else if (e.getCause() instanceof Error error) {
                throw error;
            } else if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new IOException(e.getCause());
        }
    }

    /** What to throw for the failure of another thread. An error is thrown at once. */
    public static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof TarmillException known
                ? TarmillException.storage(String.valueOf(known.getMessage()), known)
                : new IllegalStateException(failure.toString(), failure);
    }

    public static void sleep(long millis) throws InterruptedIOException {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** What to throw on catching an {@link InterruptedException}. It sets the thread's flag again. */
    public static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("interrupted");
    }
}
