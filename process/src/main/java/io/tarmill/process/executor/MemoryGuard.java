package io.tarmill.process.executor;

import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.os.FreeMemory;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** For a job with no limit on memory: has this executor run fewer files at once, before the kernel picks a victim. */
final class MemoryGuard {
    /** If the running files hold less, the shortage is not theirs, and stopping one would not end it. */
    private static final long WORTH_STOPPING = 64L << 20;

    private static final long FIRST_CALM_NANOS = TimeUnit.MINUTES.toNanos(1);

    private int mostAtOnce = Integer.MAX_VALUE;
    private long largest;
    private long calmSince;
    private long calmNeeded = FIRST_CALM_NANOS / 2;

    synchronized int mostAtOnce() {
        return mostAtOnce;
    }

    /** Called often. Returns whether it has stopped a call. The last one is never stopped. */
    synchronized boolean check(List<RunningCall> calls, FreeMemory memory) {
        long now = System.nanoTime();
        long held = 0;
        for (RunningCall call : calls) {
            held += Math.max(call.control.memoryInUse(), 0);
            largest = Math.max(largest, call.control.memoryInUse());
        }
        if (memory.spare() >= 0) {
            calmSince = memory.spare() > largest ? calmSince : now;
            if (mostAtOnce < Integer.MAX_VALUE && now - calmSince > calmNeeded) {
                mostAtOnce++;
                calmSince = now;
            }
            return false;
        }
        calmSince = now;
        List<RunningCall> stopping =
                calls.stream().filter(call -> call.control.reason() != null).toList();
        if (memory.isCritical()) {
            stopping.forEach(call -> call.control.hurry());
        }
        if (!stopping.isEmpty() || calls.size() < 2 || held < WORTH_STOPPING) {
            return false;
        }
        mostAtOnce = calls.size() - 1;
        calmNeeded = Math.min(2 * calmNeeded, 64 * FIRST_CALM_NANOS);
        Collections.min(calls, Comparator.comparingLong(RunningCall::millis))
                .control
                .stop(StopReason.LOW_MEMORY);
        return true;
    }
}
