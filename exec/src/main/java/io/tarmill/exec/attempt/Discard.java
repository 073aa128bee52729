package io.tarmill.exec.attempt;

/** Why nothing is kept of an attempt that was stopped. */
public enum Discard {
    /** It had printed a part of its output, and did not say by exit code 85 that its checkpoint accounts for that. */
    PRINTED,
    /** It died of the signal while it may have been saving. */
    TORN,
    /** It came to its end within the grace, and removed its checkpoint. */
    FINISHED
}
