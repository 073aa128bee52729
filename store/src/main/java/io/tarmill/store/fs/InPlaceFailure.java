package io.tarmill.store.fs;

import java.io.IOException;

/** An input cannot be had from its source. The message has no full stop at its end. */
public final class InPlaceFailure extends IOException {
    private static final long serialVersionUID = 1L;

    public enum Reason {
        /** The input's own fault. The message begins with "it". */
        BAD_INPUT,
        /** Its file is not the one that the catalog means, or is gone. */
        CHANGED,
        UNREADABLE
    }

    public final Reason reason;
    public final StampedFile file;

    public InPlaceFailure(Reason reason, StampedFile file, String message) {
        super(message);
        this.reason = reason;
        this.file = file;
    }

    public static boolean isBadInput(IOException e) {
        return e instanceof InPlaceFailure failure && failure.reason == Reason.BAD_INPUT;
    }
}
