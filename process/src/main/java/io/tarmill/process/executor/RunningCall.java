package io.tarmill.process.executor;

import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.process.protocol.Allowance;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceProgress;
import io.tarmill.process.protocol.Steering;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.SavedCheckpoint;
import io.tarmill.store.result.CheckpointPack;
import io.tarmill.store.workspace.LiveFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A call that has begun. Other threads watch and steer it. */
final class RunningCall {
    private static final long PUBLISH_MILLIS = 700;

    final SliceCalls.Files files;
    final CallInputs inputs;
    final Allowance allowance;
    final @Nullable SavedCheckpoint from;
    final AttemptControl control;
    private long publishedAt = -PUBLISH_MILLIS;
    private long publishedBytes = -1;
    private boolean ended;

    /** It begins with the checkpoint {@code from}, if there is one. */
    RunningCall(SliceCalls.Files files, CallInputs inputs, @Nullable SavedCheckpoint from, Storage storage)
            throws IOException {
        this.files = files;
        this.inputs = inputs;
        this.from = from;
        allowance = files.items().get(0).allowance();
        Duration timeout = allowance.timeoutMillis() == 0 ? null : Duration.ofMillis(allowance.timeoutMillis());
        control = new AttemptControl(
                timeout, allowance.memory(), from == null ? List.of() : CheckpointPack.read(storage, from));
    }

    List<Integer> numbers() {
        return files.items().stream().map(Slice.Item::number).toList();
    }

    long millis() {
        return control.millis();
    }

    SliceProgress.Call progress() {
        return new SliceProgress.Call(numbers(), millis(), control.memoryInUse(), control.lastLine());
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
        return !units.isEmpty() && numbers().stream().anyMatch(units::contains);
    }

    /**
     * Writes out what it has printed, for those of its files that are followed. {@code ending} is empty while it runs.
     */
    synchronized void publish(LiveFiles live, Set<Integer> followed, String ending) {
        if (!hasAnyOf(followed) || ended || (ending.isEmpty() && millis() - publishedAt < PUBLISH_MILLIS)) {
            return;
        }
        ended = !ending.isEmpty();
        publishedAt = millis();
        List<LiveFiles.Tail> printed = control.printed();
        long bytes = printed.stream().mapToLong(LiveFiles.Tail::length).sum() + followed.hashCode();
        try {
            for (int file : numbers()) {
                if (followed.contains(file) && (ended || bytes != publishedBytes)) {
                    live.publish(file, new LiveFiles.Printed(control.startMillis(), printed, ending));
                }
            }
            publishedBytes = bytes;
        } catch (IOException e) {
            // No result depends on it, and the next try may work.
        }
    }
}
