package io.tarmill.engine;

import java.io.IOException;
import java.io.InterruptedIOException;

/** A task on its way. */
public interface Submitted<T> {
    /** Says whether it has ended, after waiting for that up to so long. */
    boolean await(long millis) throws InterruptedIOException;

    /** False while it waits for a slot. */
    boolean isRunning();

    /** Once it has ended. Throws what the task threw, as an {@link IOException} or the cause of one. */
    T result() throws IOException;

    /** Does nothing if it has ended. */
    void cancel();

    /** The task has no outcome, because each executor that had it was lost. */
    final class Lost extends IOException {
        private static final long serialVersionUID = 1L;

        public Lost(String message, Throwable cause) {
            super(message, cause);
        }
    }
}
