package io.tarmill.engine;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A task whose outcome a {@link Future} has. */
public abstract class FutureSubmitted<F, T> implements Submitted<T> {
    private final Future<F> future;
    private final Engine.Lane lane;

    protected FutureSubmitted(Future<F> future, Engine.Lane lane) {
        this.future = future;
        this.lane = lane;
    }

    protected abstract T resultOf(F value);

    /** What to throw for a future that has failed with this. */
    protected IOException failureOf(Throwable thrown) {
        return thrown instanceof IOException own ? own : new IOException(thrown.toString(), thrown);
    }

    @Override
    public boolean await(long millis) throws InterruptedIOException {
        try {
            if (millis > 0) {
                future.get(millis, TimeUnit.MILLISECONDS);
            }
        } catch (ExecutionException | CancellationException | TimeoutException toldBelow) {
            // A failure is left for result() to throw.
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
        return future.isDone();
    }

    @Override
    public T result() throws IOException {
        try {
            return resultOf(future.get());
        } catch (ExecutionException e) {
            throw failureOf(requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
    }

    @Override
    public void cancel() {
        if (!future.isDone()) {
            future.cancel(lane != Engine.Lane.FILES);
        }
    }
}
