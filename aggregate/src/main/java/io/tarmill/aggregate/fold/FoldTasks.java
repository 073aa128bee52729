package io.tarmill.aggregate.fold;

import io.tarmill.aggregate.reducer.ReducerSetup;
import io.tarmill.engine.Engine;
import io.tarmill.engine.Submitted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Has orders filled, and keeps account of the time that this takes. It is used from one thread. */
final class FoldTasks {
    private static final int RUNS_A_TASK = 8;
    private static final long POLL_MILLIS = 50;
    private static final long SMALL_BYTES = 4 << 20;

    private final ReducerSetup setup;
    private final Engine engine;
    private long taskNanos;
    private long waitedNanos;
    private volatile boolean followedRun;

    FoldTasks(ReducerSetup setup, Engine engine) {
        this.setup = setup;
        this.engine = engine;
    }

    /** Says that files are run beside the folding. Any thread may call it. */
    void followRun() {
        followedRun = true;
    }

    /** How long tasks have held slots so far. */
    long taskNanos() {
        return taskNanos;
    }

    /** How long the driver has only waited for tasks so far. */
    long waitedNanos() {
        return waitedNanos;
    }

    /** Returns one receipt for each order. */
    List<PartialMaker.Receipt> fill(List<PartialMaker.Order> orders, Runnable cancelCheck) throws IOException {
        // While a run goes on, a task may wait minutes for a slot, and the first few results should show sooner.
        // At its end, the last few are not worth a task's start.

        if (followedRun && setup.allBuiltIn() && isSmall(orders)) {
            return PartialMaker.fill(setup, orders.iterator());
        }
        long start = System.nanoTime();
        try {
            List<PartialMaker.Receipt> receipts = outcome(submit(orders), cancelCheck);
            taskNanos +=
                    receipts.stream().mapToLong(PartialMaker.Receipt::nanos).sum();
            return receipts;
        } finally {
            waitedNanos += System.nanoTime() - start;
        }
    }

    private static boolean isSmall(List<PartialMaker.Order> orders) {
        return orders.size() <= 2
                && orders.stream()
                        .allMatch(order -> order.run() != null && order.run().packBytes() <= SMALL_BYTES);
    }

    private List<Submitted<List<PartialMaker.Receipt>>> submit(List<PartialMaker.Order> orders) {
        engine.start();
        int slots = engine.executors().stream().mapToInt(Engine.Joined::slots).sum();
        // Neighbouring runs often lie in one pack, whose index a task then reads once.
        long tasks = orders.get(0).run() == null
                ? orders.size()
                : Math.min(orders.size(), Math.max(orders.size() / RUNS_A_TASK, 2 * Math.max(slots, 2)));
        ReducerSetup sent = setup;
        List<Submitted<List<PartialMaker.Receipt>>> submitted = new ArrayList<>();
        for (int task = 0; task < tasks; task++) {
            List<PartialMaker.Order> some = List.copyOf(orders.subList(
                    (int) (orders.size() * (long) task / tasks), (int) (orders.size() * (task + 1L) / tasks)));
            submitted.add(
                    engine.submit(Engine.Lane.AGGREGATE, site -> PartialMaker.fill(sent, some.iterator()), List.of()));
        }
        return submitted;
    }

    /** A failure of any task ends the others. */
    private static <T> List<T> outcome(List<Submitted<List<T>>> tasks, Runnable cancelCheck) throws IOException {
        try {
            List<T> all = new ArrayList<>();
            for (Submitted<List<T>> task : tasks) {
                for (cancelCheck.run(); !task.await(POLL_MILLIS); cancelCheck.run()) {
                    for (Submitted<List<T>> other : tasks) {
                        if (other.await(0)) {
                            other.result();
                        }
                    }
                }
                all.addAll(task.result());
            }
            return all;
        } finally {
            tasks.forEach(Submitted::cancel);
        }
    }
}
