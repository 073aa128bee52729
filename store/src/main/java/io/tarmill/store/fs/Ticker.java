package io.tarmill.store.fs;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls something again and again in the background, and not once more after it is closed. The first failure ends
 * that, and is never lost: a listener hears of it at once, and {@link #close} throws it.
 */
public final class Ticker implements AutoCloseable {
    private final ScheduledExecutorService timer;
    private final Runnable tick;
    private final Consumer<Throwable> onFailure;
    private @Nullable Throwable failure;

    @SuppressWarnings("FutureReturnValueIgnored") // tick() throws nothing.
    public Ticker(String name, long millis, Runnable tick, Consumer<Throwable> onFailure) {
        this.tick = tick;
        this.onFailure = onFailure;
        timer = Executors.newSingleThreadScheduledExecutor(Threads.named(name));
        timer.scheduleWithFixedDelay(this::tick, millis, millis, TimeUnit.MILLISECONDS);
    }

    private synchronized void tick() {
        try {
            if (!timer.isShutdown()) {
                tick.run();
            }
        } catch (RuntimeException | Error e) {
            timer.shutdown();
            failure = e;
            onFailure.accept(e);
        }
    }

    /** Ends the ticks, without waiting for one that is going on. */
    public void abandon() {
        timer.shutdown();
    }

    @Override
    public synchronized void close() {
        timer.shutdown();
        if (failure != null) {
            throw Threads.unchecked(failure);
        }
    }
}
