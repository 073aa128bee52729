package io.tarmill.ingest.share;

import io.tarmill.engine.Submitted;

/** The machines that can scan. One thread uses it. */
public interface ScanPool {

    /** How many scans can run at once now. It is first asked when there is something to share. */
    int slots();

    /** Throws {@link TarmillException} if the machines are gone for good. */
    Submitted<ScanResult> submit(ScanOrder order);

    /** A scan has come back, and so many bytes of the source are taken from it. */
    void credit(ScanResult result, long bytes);

    /** The smallest share of the source that is worth an order. */
    default long leastBytes() {
        return 4 << 20;
    }
}
