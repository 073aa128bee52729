package io.tarmill.pipeline.run;

import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.store.job.JobSpec;
import java.util.concurrent.TimeUnit;

/**
 * Keeps the last aggregation from waiting in silence, or past a stop, for what may never come: an executor, or the end
 * of a command or class of the user's.
 */
final class AggregationWatch {
    private static final long GIVE_UP_SECONDS = 15;
    private static final long SPEAK_SECONDS = 60;
    private static final long GRACE_SECONDS = 10;

    private final RunContext context;
    private final Machines machines;
    private final boolean mayHang;
    private long lastSeen = System.nanoTime();
    private long unhurried = System.nanoTime();
    private boolean spoken;

    AggregationWatch(RunContext context, Machines machines, JobSpec spec) {
        this.context = context;
        this.machines = machines;
        mayHang = !spec.reducers().values().stream().allMatch(Reducers::isBuiltIn);
    }

    /** Called now and then, from one thread. */
    void check(boolean aggregating, boolean stopRequested) {
        StopControl control = context.control();
        if (!aggregating
                || !machines.engine().isStarted()
                || !machines.engine().executors().isEmpty()) {
            lastSeen = System.nanoTime();
        } else if (secondsSince(lastSeen) >= GIVE_UP_SECONDS
                && !control.reason().isEmpty()) {
            control.interrupt();
        } else if (secondsSince(lastSeen) >= SPEAK_SECONDS && !spoken) {
            spoken = true;
            String hint = machines.noExecutorHint(context.address());
            context.observer().note("the aggregates have waited a minute for an executor. " + hint);
        }
        if (!aggregating || !mayHang || !stopRequested || control.isInterrupted()) {
            unhurried = System.nanoTime();
        } else if (secondsSince(unhurried) >= GRACE_SECONDS) {
            context.observer()
                    .note("ending the reducers, which have had " + GRACE_SECONDS
                            + " s since the stop; the aggregates stay as they were");
            control.interrupt();
        }
    }

    private static long secondsSince(long nanos) {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - nanos);
    }
}
