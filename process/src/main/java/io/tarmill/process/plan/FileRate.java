package io.tarmill.process.plan;

import java.util.ArrayDeque;
import java.util.Deque;

/** Counts files, and tells how many a second there have been lately. */
final class FileRate {
    private static final long WINDOW_MILLIS = 60_000;

    private record Sample(long time, long count) {}

    private final Deque<Sample> samples = new ArrayDeque<>();
    private long count;

    /** Called with 0 when work begins, so that the time to the first file is part of the rate. */
    void add(long units, long now) {
        count += units;
        if (samples.isEmpty() || (units > 0 && now - samples.getLast().time() >= 1000)) {
            samples.addLast(new Sample(now, count));
        }
        // A few samples stay however old they are, for files that take longer than the window.
        while (samples.size() > 10 && now - samples.getFirst().time() > WINDOW_MILLIS) {
            samples.removeFirst();
        }
    }

    long count() {
        return count;
    }

    double perSecond(long now) {
        Sample first = samples.peekFirst();
        return first == null ? 0 : (count - first.count()) * 1000.0 / Math.max(now - first.time(), 1);
    }
}
