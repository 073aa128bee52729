package io.tarmill.process.driver;

import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.State;
import io.tarmill.store.workspace.Job;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How long the done files have taken, each to three digits. Safe for many threads. */
final class DoneTimes {
    /** Of the files that were done before this run, about so many stand for all. */
    private static final int SAMPLE = 5000;

    private final Ledger ledger;
    private final NavigableMap<Long, Long> units = new TreeMap<>();
    private long count;

    DoneTimes(Job job) {
        ledger = job.ledger();
        int[] done = job.inState(State.DONE).stream().toArray();
        int step = done.length / SAMPLE + 1;
        for (int i = 0; i < done.length; i += step) {
            ledger.deciding(done[i]).ifPresent(entry -> add(millisOf(entry.outcome()), step));
        }
    }

    /** Takes an outcome that the ledger has. */
    void saw(Outcome outcome) {
        if (outcome.succeeded()) {
            add(millisOf(outcome), 1);
        }
    }

    synchronized long count() {
        return count;
    }

    /** In milliseconds; 0 while there is none. */
    synchronized long median() {
        long passed = 0;
        for (Map.Entry<Long, Long> time : units.entrySet()) {
            passed += time.getValue();
            if (2 * passed > count) {
                return time.getKey();
            }
        }
        return 0;
    }

    /** With the attempts whose checkpoints it went on from. */
    private long millisOf(Outcome success) {
        return success.wallMillis()
                + (success.consequence().resumedFrom().isEmpty()
                        ? 0
                        : ledger.history(success.unit()).stream()
                                .map(Ledger.Entry::outcome)
                                .filter(earlier -> earlier.consequence().saved() != null)
                                .mapToLong(Outcome::wallMillis)
                                .sum());
    }

    private synchronized void add(long millis, int weight) {
        long unit = 1;
        while (millis / unit >= 1000) {
            unit *= 10;
        }
        units.merge(millis / unit * unit, (long) weight, Long::sum);
        count += weight;
    }
}
