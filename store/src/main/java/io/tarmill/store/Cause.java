package io.tarmill.store;

import java.util.Locale;

/** Why a file failed. A cause is stored as its ordinal, so new ones go at the end. */
public enum Cause {
    EXIT,
    SIGNAL,
    TIMEOUT,
    MEMORY,
    MISSING_OUTPUT,
    BAD_OUTPUT,
    BAD_INPUT,
    LOST;

    /** The spelling that users see and type. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
