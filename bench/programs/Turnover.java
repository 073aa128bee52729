package io.tarmill.process.driver;

import io.tarmill.engine.Driver;
import io.tarmill.engine.Engine;
import io.tarmill.engine.Submitted;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.spark.SparkEngine;
import io.tarmill.store.job.JobSpec;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Prints how many slices a second a driver can hand to free slots, while so many slots are taken. It runs tarmill's
 * own supply of tasks on Spark's real scheduler. Each slot is a thread that does nothing.
 */
public class Turnover {
    private static final Semaphore LEAVE = new Semaphore(0);
    private static final AtomicLong STARTED = new AtomicLong();
    private static final int SECONDS = 10;
    private static final int TICK_MILLIS = 15;

    /** Runs a task that holds its slot until told, in place of the one that it is given. */
    private record Holding(Engine spark) implements Engine {
        @Override
        public List<Submitted<?>> submitCopies(Lane lane, Task<?> task, int copies) {
            return spark.submitCopies(lane, Holding::hold, copies);
        }

        private static boolean hold(Site site) {
            STARTED.incrementAndGet();
            LEAVE.acquireUninterruptibly();
            return true;
        }

        @Override
        public <T> Submitted<T> submit(Lane lane, Task<T> task, List<Joined> preferred) {
            return spark.submit(lane, task, preferred);
        }

        @Override
        public void connect(Driver driver) {
            spark.connect(driver);
        }

        @Override
        public List<Joined> executors() {
            return spark.executors();
        }

        @Override
        public void start() {
            spark.start();
        }

        @Override
        public boolean isStarted() {
            return spark.isStarted();
        }

        @Override
        public void close() throws IOException {
            spark.close();
        }
    }

    /** The arguments are the slots, and the tasks that are to wait for one. */
    public static void main(String[] args) throws Exception {
        int slots = Integer.parseInt(args[0]);
        int wanted = slots + Integer.parseInt(args[1]);
        Request request = Request.EMPTY.with(Flag.MASTER, "local[" + slots + "]");
        SliceTasks tasks = new SliceTasks(new Holding(new SparkEngine(
                EngineRequest.of(request), request.storage("."), JobSpec.Limits.DEFAULT, slots, note -> {})));
        long start = System.nanoTime();
        while (STARTED.get() < slots) {
            tasks.topUp(wanted, true, 0);
            Thread.sleep(TICK_MILLIS);
        }
        double filling = (System.nanoTime() - start) / 1e9;
        long ended = 0;
        long countedFrom = 0;
        for (int round = 0; round < 2; round++) {
            // The first round warms the JVM up.
            countedFrom = STARTED.get();
            for (long end = System.nanoTime() + SECONDS * 1_000_000_000L; System.nanoTime() < end; ) {
                for (; STARTED.get() - ended > slots - 20; ended++) {
                    LEAVE.release();
                }
                tasks.topUp(wanted, true, 0);
                Thread.sleep(TICK_MILLIS);
            }
        }
        System.out.printf(
                "%6d slots: all taken after %.0f s, then %d slices a second%n",
                slots, filling, (STARTED.get() - countedFrom) / SECONDS);
        Runtime.getRuntime().halt(0);
    }
}
