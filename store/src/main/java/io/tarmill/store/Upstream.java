package io.tarmill.store;

/** How a job stands whose outputs are inputs, from the best to the worst. */
public enum Upstream {
    DONE,
    FAILED,
    /** It has pending or stale files, or has not read all of its source. */
    UNFINISHED
}
