package io.tarmill.process.plan;

import io.tarmill.process.protocol.Message;

/**
 * When the next call may begin, anywhere in the job. Calls are evenly spaced: by {@code --rate}, and further apart
 * while
 * many say "not now". It knows no real time; times are in milliseconds. Safe for many threads.
 */
public final class CallRate {
    /** Calls arrive a little unevenly, and a server that counts each second would see one too many. */
    private static final double SLACK = 1.02;

    /** Turns are given out so far ahead. One that a lost executor had is wasted. */
    private static final long AHEAD = 1000;

    private static final long WINDOW = 1000;
    private static final int FEW = 3;
    private static final int ENOUGH_FOR_A_SHARE = 8;

    /** Refusals are many if they pass their usual share by this. */
    private static final double MANY = 0.1;

    /** What the usual share loses in a window, so that it is put to the test again. */
    private static final double FORGETTING = 0.003;

    private static final double SLOWEST = 1;
    private static final double FIRST_GROWTH = 0.02;

    /** After so long without a refusal, calls need no turns again. */
    private static final long QUIET = 30_000;

    private final double most;
    private double next;
    private long lastRefusal = -QUIET;

    /** In calls a second. */
    private double limit = Double.POSITIVE_INFINITY;

    private double growth = FIRST_GROWTH;

    /** The share of the calls that are refused however slowly they come. */
    private double usual;

    // Just before the last slowing; the share is negative once another window has passed.
    private double rateBefore;
    private double shareBefore = -1;

    /** The first window after that is passed over, since the service still counts the calls before it. */
    private boolean settling;

    private long windowStart;
    private int starts;
    private int refusals;

    /** {@code perSecond} is 0 for no limit. */
    public CallRate(double perSecond) {
        most = perSecond == 0 ? Double.POSITIVE_INFINITY : perSecond / SLACK;
    }

    /** Whether each call has to ask for its {@link #turn}. */
    public synchronized boolean isPaced(long now) {
        return Double.isFinite(Math.min(most, limit)) || now - lastRefusal < QUIET;
    }

    /** The calls a second that refusals have slowed it to; 0 if they have not. */
    public synchronized double slowedTo() {
        return limit < most ? limit : 0;
    }

    public synchronized Message.Turn turn(long now) {
        review(now);
        next = Math.max(next, (double) now);
        long wait = (long) (next - now);
        if (wait > AHEAD) {
            return new Message.Turn(false, Math.min(wait - AHEAD, AHEAD), true);
        }
        next += 1000 / Math.min(most, limit);
        starts++;
        return new Message.Turn(true, wait, isPaced(now));
    }

    public synchronized void refused(long now) {
        if (!isPaced(now)) {
            beginWindow(now);
        }
        lastRefusal = now;
        refusals++;
    }

    private void review(long now) {
        int calls = Math.max(starts, refusals);
        if (now - windowStart < WINDOW || calls < (refusals == 0 ? FEW : ENOUGH_FOR_A_SHARE)) {
            return;
        }
        double rate = 1000.0 * calls / (now - windowStart);
        double share = (double) refusals / calls;
        boolean unchanged = shareBefore >= 0 && Math.abs(share - shareBefore) < shareBefore / 3;
        boolean early = settling;
        settling = false;
        shareBefore = early ? shareBefore : -1;
        if (early) {
            beginWindow(now);
            return;
        } else if (refusals == calls) {
            slowTo(Math.min(limit, rate) / 2);
        } else if (refusals < FEW || share <= usual + MANY) {
            usual = Math.max(usual - FORGETTING, 0);
            limit = limit > 2 * rate ? Double.POSITIVE_INFINITY : limit * (1 + growth);
            growth = Math.min(2 * growth, 1);
        } else if (unchanged) {
            // Slowing has not helped, so these refusals are not about the rate.
            usual = share;
            limit = rateBefore;
        } else {
            rateBefore = rate;
            shareBefore = share;
            settling = true;
            slowTo(0.9 * rate * (1 - share) / (1 - usual));
        }
        beginWindow(now);
    }

    private void slowTo(double rate) {
        limit = Math.max(rate, Math.min(SLOWEST, most / 4));
        growth = FIRST_GROWTH;
    }

    private void beginWindow(long now) {
        windowStart = now;
        starts = 0;
        refusals = 0;
    }
}
