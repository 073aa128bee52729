package io.tarmill.store;

import org.jspecify.annotations.Nullable;

/** A failure whose message is meant for the user: it says what failed, where, and what to do next. */
public final class TarmillException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean usage;

    private TarmillException(boolean usage, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.usage = usage;
    }

    /** The request was wrong, and nothing was changed. */
    public static TarmillException usage(String message) {
        return new TarmillException(true, message, null);
    }

    /** The source or the storage failed, or another run holds the job. What was finished is kept. */
    public static TarmillException storage(String message) {
        return storage(message, null);
    }

    public static TarmillException storage(String message, @Nullable Throwable cause) {
        return new TarmillException(false, message, cause);
    }

    public boolean isUsage() {
        return usage;
    }
}
