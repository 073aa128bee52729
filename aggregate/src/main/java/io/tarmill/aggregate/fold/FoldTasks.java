package io.tarmill.aggregate.fold;

import io.tarmill.aggregate.reducer.ReducerSetup;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;

/** Has orders filled, and keeps account of the time that this takes. It is used from one thread. */
final class FoldTasks {
    private static final int RUNS_A_TASK = 8;
    private static final long SMALL_BYTES = 4 << 20;

    private final ReducerSetup setup;
    private final Supplier<JavaSparkContext> spark;
    private long taskNanos;
    private long waitedNanos;
    private volatile boolean followedRun;

    FoldTasks(ReducerSetup setup, Supplier<JavaSparkContext> spark) {
        this.setup = setup;
        this.spark = spark;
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
    List<PartialMaker.Receipt> fill(List<PartialMaker.Order> orders, Runnable checkpoint) throws IOException {
        // While a run goes on, a task may wait minutes for a slot, and the first few results should show sooner.
        // At its end, the last few are not worth a task's start.

        if (followedRun && setup.allBuiltIn() && isSmall(orders)) {
            return PartialMaker.fill(setup, orders.iterator());
        }
        long start = System.nanoTime();
        try {
            List<PartialMaker.Receipt> receipts = outcome(submit(orders), checkpoint);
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

    private JavaFutureAction<List<PartialMaker.Receipt>> submit(List<PartialMaker.Order> orders) {
        JavaSparkContext context = spark.get();
        context.setLocalProperty("spark.scheduler.pool", "aggregate");
        context.setJobGroup("tarmill-aggregate", "aggregate", true);
        // Neighbouring runs often lie in one pack, whose index a task then reads once.
        int tasks = orders.get(0).run() == null
                ? orders.size()
                : Math.min(orders.size(), Math.max(orders.size() / RUNS_A_TASK, 2 * context.defaultParallelism()));
        ReducerSetup sent = setup;
        return context.parallelize(orders, tasks)
                .mapPartitions(some -> PartialMaker.fill(sent, some).iterator())
                .collectAsync();
    }

    private static <T> T outcome(Future<T> job, Runnable checkpoint) throws IOException {
        try {
            while (true) {
                checkpoint.run();
                try {
                    return job.get(50, TimeUnit.MILLISECONDS);
                } catch (TimeoutException stillRunning) {
                    // Look at the checkpoint again.
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted");
        } catch (ExecutionException e) {
            throw explain(e);
        } finally {
            if (!job.isDone()) {
                job.cancel(true);
            }
        }
    }

    /** The task's own exception where there is one, since Spark's message is a stack trace. */
    private static IOException explain(ExecutionException failure) {
        IOException own = ExceptionUtils.throwableOfType(failure, IOException.class);
        return own != null
                ? own
                : new IOException(
                        Words.firstLine(ExceptionUtils.getRootCause(failure).toString()), failure);
    }
}
