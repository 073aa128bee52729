package io.tarmill.process.executor;

import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.process.protocol.Allowance;
import io.tarmill.process.protocol.SliceProgress;
import io.tarmill.process.protocol.Steering;
import io.tarmill.store.result.CheckpointPack;
import io.tarmill.store.workspace.LiveFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** A call that is running, as other threads see it. */
final class RunningCall {
    private static final long PUBLISH_MILLIS = 700;

    final List<Integer> files;
    final AttemptControl control;
    final long startMillis = System.currentTimeMillis();

    private final long start = System.nanoTime();
    private long publishedAt = -PUBLISH_MILLIS;
    private long publishedBytes = -1;
    private boolean ended;

    RunningCall(List<CallUnit> units, Allowance allowance, List<CheckpointPack.Entry> checkpoint) {
        files = units.stream().map(CallUnit::number).toList();
        Duration timeout = allowance.timeoutMillis() == 0 ? null : Duration.ofMillis(allowance.timeoutMillis());
        control = new AttemptControl(timeout, allowance.memory(), checkpoint);
    }

    long millis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }

    SliceProgress.Call progress() {
        return new SliceProgress.Call(files.size(), millis(), control.memoryInUse(), control.lastLine());
    }

    void obey(Steering steering) {
        if (steering.halt() != Steering.Halt.NO) {
            control.stop(StopReason.LEAVING);
        } else if (hasAnyOf(steering.cancelled())) {
            control.stop(StopReason.CANCELLED);
        }
        if (steering.halt() == Steering.Halt.AT_ONCE) {
            control.hurry();
        }
        if (steering.timeoutMillis() > 0) {
            control.limitTime(Duration.ofMillis(steering.timeoutMillis()));
        }
    }

    boolean hasAnyOf(Set<Integer> units) {
        return !units.isEmpty() && files.stream().anyMatch(units::contains);
    }

    /**
     * Writes out what it has printed, for those of its files that are followed. {@code ending} is empty while it runs.
     */
    synchronized void publish(LiveFiles live, Set<Integer> followed, String ending) {
        if (ended || (ending.isEmpty() && millis() - publishedAt < PUBLISH_MILLIS)) {
            return;
        }
        ended = !ending.isEmpty();
        publishedAt = millis();
        List<LiveFiles.Tail> printed = control.printed();
        long bytes = printed.stream().mapToLong(LiveFiles.Tail::length).sum() + followed.hashCode();
        try {
            for (int file : files) {
                if (followed.contains(file) && (ended || bytes != publishedBytes)) {
                    live.publish(file, new LiveFiles.Printed(startMillis, printed, ending));
                }
            }
            publishedBytes = bytes;
        } catch (IOException e) {
            // No result depends on it, and the next try may work.
        }
    }
}
