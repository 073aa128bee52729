package io.tarmill.process.plan;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/** The waiting files that are so large that the job would wait for them, were they to start late. */
final class LargestFiles {
    /** A file is large from this many times the mean size. */
    private static final int TIMES_THE_MEAN = 4;

    /** It goes first if it is at least such a part of one slot's share. So few do, and the rest keep their order. */
    private static final int PARTS_OF_A_SHARE = 32;

    private static final int MOST_KEPT = 1 << 15;

    private record Sized(long bytes, int unit) {}

    private final NavigableSet<Sized> large =
            new TreeSet<>(Comparator.comparingLong(Sized::bytes).thenComparing(Sized::unit, Comparator.reverseOrder()));

    private double bytesInAll;
    private long files;

    /** Told once of each file that is queued. */
    void saw(int unit, long bytes) {
        if (bytes >= 0) {
            bytesInAll += bytes;
            files++;
        }
        if (bytes > 0 && bytes >= TIMES_THE_MEAN * bytesInAll / files) {
            large.add(new Sized(bytes, unit));
            if (large.size() > MOST_KEPT) {
                large.pollFirst();
            }
        }
    }

    /** The file that should start now, or 0. With one slot, the order makes no difference. */
    int first(int slots, IntPredicate waits) {
        while (!large.isEmpty() && !waits.test(large.last().unit())) {
            large.pollLast();
        }
        boolean due = slots > 1 && !large.isEmpty() && large.last().bytes() >= bytesInAll / slots / PARTS_OF_A_SHARE;
        return due ? large.last().unit() : 0;
    }
}
