package io.tarmill.process.plan;

import io.tarmill.process.protocol.SliceProgress;
import java.util.List;

/** What the planner knows of a slice that it has given out. */
final class RunningSlice {
    final PlannerOrder.Run order;
    final Machine machine;
    final long task;
    final long start;

    /** The memory that it takes, in files of the usual size. */
    final int weight;

    long heard;
    int finished;
    int begun;
    int kept;

    /** How many of its first files it answers for no more, since their attempts are recorded. */
    int released;

    /** As of {@link #heard}. */
    List<SliceProgress.Call> calls = List.of();

    RunningSlice(PlannerOrder.Run order, Machine machine, long task, long now, int weight) {
        this.weight = weight;
        this.order = order;
        this.machine = machine;
        this.task = task;
        start = now;
        heard = now;
        kept = order.units().size();
    }

    int finishedFiles() {
        return order.probe() ? 0 : finished;
    }

    /** The files that it answers for: not those that it has handed back, nor that of a probe. */
    List<Integer> keptFiles() {
        return order.units().subList(Math.min(released, kept), order.probe() ? 0 : kept);
    }
}
