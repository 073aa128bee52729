package io.tarmill.source.file;

import java.time.Duration;

/** When the next request may go to one server. After an overload they go one by one, closer with each success. */
final class ServerPace {
    private static final int WIDEST_GAP_IN_FIRST_GAPS = 16;

    private final long firstGap;
    private long next = System.nanoTime();
    private long gap;

    ServerPace(Duration firstGap) {
        this.firstGap = firstGap.toNanos();
    }

    /** Zero if the caller's request may start now, and else how long to wait before asking again. */
    synchronized Duration tryStart() {
        long now = System.nanoTime();
        if (next - now > 0) {
            return Duration.ofNanos(next - now);
        }
        next = now + gap;
        return Duration.ZERO;
    }

    /** Holds back all requests for that long, and widens the gaps between those after it. */
    synchronized void slowDown(Duration pause) {
        gap = Math.min(Math.max(2 * gap, firstGap), WIDEST_GAP_IN_FIRST_GAPS * firstGap);
        next = Math.max(next, System.nanoTime() + Math.max(pause.toNanos(), gap));
    }

    synchronized void succeeded() {
        gap = gap * 3 / 4;
    }
}
