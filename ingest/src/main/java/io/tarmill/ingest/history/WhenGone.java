package io.tarmill.ingest.history;

/** What becomes of the inputs of a file that has gone from its source. Checkpoints hold these names. */
public enum WhenGone {
    /** The run is refused. */
    ASK,
    PRUNE,
    KEEP
}
