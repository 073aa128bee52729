package io.tarmill.process.plan;

import io.tarmill.process.protocol.SliceProgress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The slices that are running, by their number and by their task. */
final class RunningSlices {
    private final Map<Long, RunningSlice> byNumber = new HashMap<>();
    private final Map<Long, RunningSlice> byTask = new HashMap<>();

    void add(RunningSlice slice) {
        byNumber.put(slice.order.slice(), slice);
        byTask.put(slice.task, slice);
    }

    void remove(RunningSlice slice) {
        byNumber.remove(slice.order.slice());
        byTask.remove(slice.task);
    }

    @Nullable
    RunningSlice get(long number) {
        return byNumber.get(number);
    }

    @Nullable
    RunningSlice ofTask(long task) {
        return byTask.get(task);
    }

    Stream<RunningSlice> stream() {
        return byNumber.values().stream();
    }

    int size() {
        return byNumber.size();
    }

    boolean isEmpty() {
        return byNumber.isEmpty();
    }

    List<CurrentCall> current(long now) {
        List<CurrentCall> calls = new ArrayList<>();
        for (RunningSlice slice : byNumber.values()) {
            for (SliceProgress.Call call : slice.order.probe() ? List.<SliceProgress.Call>of() : slice.calls) {
                calls.add(new CurrentCall(slice.machine, call.units(), call, Math.max(now - slice.heard, 0)));
            }
        }
        return calls;
    }

    int unrecordedFiles() {
        return stream()
                .mapToInt(slice -> Math.max(slice.finishedFiles() - slice.released, 0))
                .sum();
    }
}
