package io.tarmill.ingest;

import java.io.IOException;

/** One archive or folder of a source. */
abstract class Part {
    private final String key;
    private final String address;
    private volatile long position;

    Part(String key, String address) {
        this.key = key;
        this.address = address;
    }

    abstract Mark.Copy copy() throws IOException;

    /** Refuses it if it is no source at all. */
    abstract void probe() throws IOException;

    /** Opens it at a mark that was made on this very copy. */
    abstract Members open(Mark from) throws IOException;

    /** Its length in bytes, or -1. */
    abstract long size();

    /** Its path below the fixed part of a glob; empty if the source is no glob. */
    final String key() {
        return key;
    }

    /** What messages call it. */
    final String address() {
        return address;
    }

    /** How many of its bytes have been read or passed over. */
    final long position() {
        return position;
    }

    final void moveTo(long offset) {
        position = offset;
    }

    final Members openAtStart() throws IOException {
        return open(Mark.start(copy()));
    }
}
