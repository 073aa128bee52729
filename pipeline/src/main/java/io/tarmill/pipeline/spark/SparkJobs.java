package io.tarmill.pipeline.spark;

import io.tarmill.engine.Engine;
import io.tarmill.engine.FutureSubmitted;
import io.tarmill.engine.Submitted;
import io.tarmill.store.TarmillException;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import scala.Tuple2;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/**
 * Runs each task as a Spark job of its own, which Spark may queue and try again as it likes. Copies of a task share a
 * job, since Spark's scheduler looks at every job whenever a task ends.
 */
final class SparkJobs {
    private final JavaSparkContext spark;
    private final JavaRDD<Integer> anywhere;
    private final AtomicLong tasks = new AtomicLong();

    SparkJobs(JavaSparkContext spark) {
        this.spark = spark;
        anywhere = spark.parallelize(List.of(0), 1);
    }

    <T> Submitted<T> submit(Engine.Lane lane, Engine.Task<T> task, List<Engine.Joined> preferred) {
        return submit(
                lane,
                task,
                () -> preferred.isEmpty() ? anywhere : on(preferred),
                Long.toString(tasks.incrementAndGet()));
    }

    List<Submitted<?>> submitCopies(Engine.Lane lane, Engine.Task<?> task, int copies) {
        if (copies == 1) {
            return List.of(submit(lane, task, List.of()));
        }
        String number = Long.toString(tasks.incrementAndGet());
        AtomicInteger succeeded = new AtomicInteger();
        EnginePlugin.SUCCEEDED.put(number, succeeded);
        Submitted<?> job = submit(lane, task, () -> spark.parallelize(Collections.nCopies(copies, 0), copies), number);
        return IntStream.range(0, copies)
                .<Submitted<?>>mapToObj(place -> new Copy(job, succeeded, place))
                .toList();
    }

    /** One of a job's tasks. It has ended once more have succeeded than stand before it, or with the job. */
    private record Copy(Submitted<?> job, AtomicInteger succeeded, int place) implements Submitted<Boolean> {
        @Override
        public boolean await(long millis) throws InterruptedIOException {
            return hasSucceeded() || job.await(millis);
        }

        @Override
        public boolean isRunning() {
            return !hasSucceeded() && job.isRunning();
        }

        @Override
        public Boolean result() throws IOException {
            if (!hasSucceeded()) {
                job.result();
            }
            return true;
        }

        @Override
        public void cancel() {
            job.cancel();
        }

        private boolean hasSucceeded() {
            return succeeded.get() > place;
        }
    }

    private <T> Submitted<T> submit(
            Engine.Lane lane, Engine.Task<T> task, Supplier<JavaRDD<Integer>> places, String number) {
        String name = lane.name().toLowerCase(Locale.ROOT);
        spark.setLocalProperty("spark.scheduler.pool", lane == Engine.Lane.FILES ? null : name);
        spark.setLocalProperty(EnginePlugin.TASK_NUMBER, number);
        spark.setJobGroup("tarmill-" + name, name, lane != Engine.Lane.FILES);
        Future<List<T>> job;
        try {
            job = places.get().map(new EnginePlugin.Body<>(task)).collectAsync();
        } catch (IllegalStateException e) {
            requireRunning();
            throw e;
        }
        return new FutureSubmitted<>(job, lane) {
            @Override
            protected T resultOf(List<T> one) {
                return one.get(0);
            }

            /** Spark gives the task's own exception as the cause, and none if it only lost executors. */
            @Override
            protected IOException failureOf(Throwable thrown) {
                requireRunning();
                return thrown.getCause() == null
                        ? new Submitted.Lost(Words.firstLine(thrown.toString()), thrown)
                        : super.failureOf(thrown.getCause());
            }

            @Override
            public boolean isRunning() {
                return EnginePlugin.RUNNING.contains(number);
            }
        };
    }

    void stop() {
        spark.stop();
    }

    private void requireRunning() {
        if (spark.sc().isStopped()) {
            throw TarmillException.storage("Spark has stopped: its master is gone, or has ended this application."
                    + " What was finished is kept; run the same command to go on.");
        }
    }

    /** By reflection, since the Seq in the method's signature is another class in Scala 2.12 than in 2.13. */
    @SuppressWarnings("unchecked")
    private JavaRDD<Integer> on(List<Engine.Joined> executors) {
        ClassTag<Integer> tag = ClassTag$.MODULE$.apply(Integer.class);
        List<String> places = executors.stream()
                .map(executor -> "executor_" + executor.host() + "_" + executor.id())
                .toList();
        try {
            Object made =
                    MethodUtils.invokeMethod(spark.sc(), "makeRDD", seq(List.of(new Tuple2<>(0, seq(places)))), tag);
            return new JavaRDD<>((RDD<Integer>) made, tag);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    @SuppressWarnings("deprecation") // Scala 2.12 has no other.
    private static Object seq(List<?> list) {
        return scala.collection.JavaConverters.asScalaBuffer(list).toList();
    }
}
