package io.tarmill.pipeline.run;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.io.function.IORunnable;

/** The ways in which a run ends early, and who has to hear of it. Whoever signs up late hears at once. */
final class StopControl {
    private final long stopAfterMillis;
    private final long start = System.nanoTime();
    private final CompletableFuture<String> stopped = new CompletableFuture<>();
    private final CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    private final CompletableFuture<Boolean> hurried = new CompletableFuture<>();

    StopControl(long stopAfterMillis) {
        this.stopAfterMillis = stopAfterMillis;
    }

    /** Called now and then. */
    void check(boolean stopRequested) {
        if (stopRequested) {
            stop("`tarmill stop` asked for it");
        } else if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) >= stopAfterMillis) {
            stop("--stop-after has passed");
        }
    }

    /** Lets the running files finish. */
    void stop(String why) {
        stopped.complete(why);
    }

    /** Stops the running files too. */
    void interrupt() {
        stop("interrupted");
        interrupted.complete(true);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Listeners only set flags.
    void onStop(Consumer<String> listener) {
        stopped.thenAccept(listener);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void onInterrupt(Runnable listener) {
        interrupted.thenRun(listener);
    }

    /** Gives those no grace. */
    void hurry() {
        interrupt();
        hurried.complete(true);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void onHurry(Runnable listener) {
        hurried.thenRun(listener);
    }

    /** Runs a step that {@code cancel} can break off, and says whether it got to its end. */
    boolean unlessInterrupted(IORunnable step, Runnable cancel) throws IOException {
        onInterrupt(cancel);
        try {
            if (!isInterrupted()) {
                step.run();
            }
        } catch (IOException | RuntimeException e) {
            if (!isInterrupted()) {
                throw e;
            }
        }
        return !isInterrupted();
    }

    /** For before the first step that could not be taken back. */
    void throwIfInterrupted() throws InterruptedIOException {
        if (isInterrupted()) {
            throw new InterruptedIOException("interrupted before the job was changed");
        }
    }

    boolean isInterrupted() {
        return interrupted.isDone();
    }

    /** Why the run was stopped, or empty. */
    String reason() {
        return stopped.getNow("");
    }
}
