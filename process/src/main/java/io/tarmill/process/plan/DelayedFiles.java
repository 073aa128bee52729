package io.tarmill.process.plan;

import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Pacing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/**
 * The files that wait for a time, and hold no slot meanwhile: after a failure with {@code --backoff}, or after "not
 * now". It knows no real time; times are in milliseconds. Safe for many threads.
 */
public final class DelayedFiles {
    /** So long may files say "not now" while none succeeds. */
    public static final Duration PATIENCE = Duration.ofHours(1);

    private static final long FIRST_AFTER_REFUSAL = 1000;
    private static final long MOST_AFTER_REFUSAL = 60_000;
    private static final double JITTER = 1.5;

    private record Due(long time, int unit) {}

    private record Refusals(int count, String detail) {}

    private final Pacing pacing;
    private final Random random;
    private final Map<Integer, Long> notBefore = new HashMap<>();
    private final Map<Integer, Refusals> refused = new HashMap<>();

    /** Those that no slice has any more. */
    private final Queue<Due> held = new PriorityQueue<>(Comparator.comparingLong(Due::time));

    /** The first refusal since the last success; or -1. */
    private long refusedSince = -1;

    public DelayedFiles(Pacing pacing, Random random) {
        this.pacing = pacing;
        this.random = random;
    }

    /** {@code afterMillis} is 0 if the program has named no time. */
    public synchronized void refused(int unit, long afterMillis, String detail, long now) {
        int count = refused.containsKey(unit) ? refused.get(unit).count() + 1 : 1;
        refused.put(unit, new Refusals(count, detail));
        refusedSince = refusedSince < 0 ? now : refusedSince;
        long own = pacing.backoffMillis() > 0
                ? delay(count, pacing.backoffMillis(), pacing.mostBackoffMillis())
                : delay(count, FIRST_AFTER_REFUSAL, MOST_AFTER_REFUSAL);
        notBefore.put(unit, now + (afterMillis > 0 ? afterMillis : own));
    }

    /** {@code failures} is how many its file has had, and 0 unless that is to run again. */
    public synchronized void ended(Outcome outcome, int failures, long now) {
        refusedSince = outcome.succeeded() ? -1 : refusedSince;
        if (!refused.isEmpty()) {
            refused.remove(outcome.unit());
        }
        if (failures > 0 && pacing.backoffMillis() > 0) {
            notBefore.put(outcome.unit(), now + delay(failures, pacing.backoffMillis(), pacing.mostBackoffMillis()));
        }
    }

    /** For a file that is about to be queued: whether it stays here until it is {@link #due}. */
    public synchronized boolean holdsBack(int unit, long now) {
        Long time = notBefore.isEmpty() ? null : notBefore.remove(unit);
        return time != null && time > now && held.add(new Due(time, unit));
    }

    /** Takes out those whose time has come. */
    public synchronized List<Integer> due(long now) {
        List<Integer> units = new ArrayList<>();
        while (!held.isEmpty() && held.element().time() <= now) {
            units.add(held.remove().unit());
        }
        return units;
    }

    public synchronized int size() {
        return held.size();
    }

    public synchronized void keepOnly(IntPredicate isPending) {
        held.removeIf(file -> !isPending.test(file.unit()));
    }

    /** Once the patience is over, takes out the files that have said "not now", each with what it said last. */
    public synchronized Map<Integer, String> hopeless(long now) {
        Map<Integer, String> files = new TreeMap<>();
        if (refusedSince >= 0 && now - refusedSince >= PATIENCE.toMillis()) {
            refused.forEach((unit, said) -> files.put(unit, said.detail()));
            refused.clear();
        }
        return files;
    }

    /** It doubles with each time, and is drawn from up to half as much again, so that files do not return together. */
    private long delay(int times, long first, long most) {
        double least = Math.max((double) first, Math.min(Math.scalb((double) first, times - 1), most / JITTER));
        double longest = most > first ? Math.min(JITTER * least, (double) most) : JITTER * least;
        return (long) (least + random.nextDouble() * (longest - least));
    }
}
