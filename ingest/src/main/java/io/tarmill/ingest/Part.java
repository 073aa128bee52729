package io.tarmill.ingest;

import java.io.IOException;

/** One archive or folder of a source. */
interface Part {
    /** Its path below the fixed part of a glob; empty if the source is no glob. */
    String key();

    /** What messages call it. */
    String address();

    Mark.Copy copy() throws IOException;

    /** Refuses it if it is no source at all. */
    void probe() throws IOException;

    /** Opens it at a mark that was made on this very copy. */
    Members open(Mark from) throws IOException;

    /** Its length in bytes, or -1. */
    long size();

    /** How many of those bytes have been read or passed over. */
    long position();

    default Members openAtStart() throws IOException {
        return open(Mark.start(copy()));
    }
}
