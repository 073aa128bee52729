package io.tarmill.store.job;

import java.util.Locale;

/** Why a file failed. A cause is stored as its ordinal, so new ones go at the end. */
public enum Cause {
    /** An exit code other than 0, or an exception. */
    EXIT,
    SIGNAL,
    TIMEOUT,
    MEMORY,
    /** The program succeeded without writing a declared output. */
    MISSING_OUTPUT,
    /** A reducer cannot read an output. */
    BAD_OUTPUT,
    /** The input cannot be read from the source or put at its path, so the program was not started. */
    BAD_INPUT,
    /** The file kills its executor. */
    LOST,
    /** The scratch disk was full. That is this file's doing only if no other ran meanwhile. */
    DISK,
    /** {@code tarmill cancel} has ended it. */
    CANCELLED,
    /** It has said "not now", and the job has had no success for an hour. */
    TRY_LATER;

    /** Whether it follows from the file and the program alone, and not from limits, machines or the user. */
    boolean isProgramsOwn() {
        return this == EXIT || this == SIGNAL || this == MISSING_OUTPUT;
    }

    /** Whether one such attempt fails the file, because another would end the same way. */
    boolean isFinal() {
        return this == LOST || this == BAD_INPUT || this == DISK || this == CANCELLED || this == TRY_LATER;
    }

    /** The spelling that users see and type. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
