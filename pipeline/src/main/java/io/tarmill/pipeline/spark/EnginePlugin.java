package io.tarmill.pipeline.spark;

import static java.util.Objects.requireNonNull;

import io.tarmill.engine.Agent;
import io.tarmill.engine.Engine;
import io.tarmill.engine.Roster;
import io.tarmill.process.executor.ExecutorAgent;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.ExceptionFailure;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskEndReason;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.scheduler.cluster.ExecutorInfo;
import org.jspecify.annotations.Nullable;

/**
 * Starts the agent of each executor, and carries its messages over Spark's own authenticated connection. Spark makes
 * plugins by name, and a JVM has one Spark context, so both ends are found through static fields.
 */
public final class EnginePlugin implements SparkPlugin {
    static final Roster ROSTER = new Roster();

    /** The property of a job that has the number of its task. */
    static final String TASK_NUMBER = "tarmill.task";

    /** The numbers of the tasks that have a slot. */
    static final Set<String> RUNNING = ConcurrentHashMap.newKeySet();

    /** By the number of a job that has several tasks, how many of them have succeeded. */
    static final Map<String, AtomicInteger> SUCCEEDED = new ConcurrentHashMap<>();

    private static final AtomicReference<@Nullable Agent> AGENT = new AtomicReference<>();

    /** The body of every task. */
    record Body<T>(Engine.Task<T> task) implements Function<Integer, T> {
        @Override
        public T call(Integer unused) throws IOException {
            TaskContext context = TaskContext.get();
            Agent agent = requireNonNull(AGENT.get(), "spark.plugins must include " + EnginePlugin.class.getName());
            return task.run(new Engine.Site(
                    SparkEnv.get().executorId(),
                    context.taskAttemptId(),
                    context.cpus(),
                    context::isInterrupted,
                    agent));
        }
    }

    @Override
    public DriverPlugin driverPlugin() {
        return new DriverPlugin() {
            @Override
            public Map<String, String> init(SparkContext spark, PluginContext context) {
                spark.addSparkListener(new Listener(spark.getConf().getInt("spark.task.cpus", 1)));
                return Map.of();
            }

            @Override
            public void shutdown() {
                ROSTER.clear();
                SUCCEEDED.clear();
            }

            @Override
            public Object receive(Object message) throws IOException {
                return SerializationUtils.serialize(ROSTER.answer(decode(message)));
            }
        };
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorPlugin() {
            @Override
            public void init(PluginContext context, Map<String, String> unused) {
                Optional<String> gpus = Optional.ofNullable(context.resources().get("gpu"))
                        .map(allotted -> String.join(",", allotted.addresses()));
                AGENT.set(new ExecutorAgent(context.executorID(), message -> ask(context, message), gpus));
            }

            @Override
            public void onTaskStart() {
                countTask(1);
            }

            @Override
            public void onTaskSucceeded() {
                countTask(-1);
            }

            @Override
            public void onTaskFailed(TaskFailedReason reason) {
                countTask(-1);
            }

            private void countTask(int change) {
                Optional.ofNullable(AGENT.get()).ifPresent(agent -> agent.countTask(change));
            }

            @Override
            public void shutdown() {
                Optional.ofNullable(AGENT.get()).ifPresent(Agent::close);
            }
        };
    }

    /** Spark is given only bytes, since its threads do not see the classes of an application's jar. */
    private static Serializable ask(PluginContext context, Serializable message) throws IOException {
        try {
            return decode(context.ask(SerializationUtils.serialize(message)));
        } catch (Exception e) {
            throw new IOException("the driver does not answer: " + e.getMessage(), e);
        }
    }

    private static Serializable decode(Object bytes) throws IOException {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream((byte[]) bytes))) {
            return (Serializable) in.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException("the driver and this executor run different releases of tarmill", e);
        }
    }

    private static final class Listener extends SparkListener {
        /** Spark blames the application for these, though one is a worker told to go, the other a silent machine. */
        private static final Pattern WHOLE_MACHINE = Pattern.compile("Worker shutting down|heartbeat timed out");

        private final int cpusPerTask;
        private final Map<Integer, String> taskOfStage = new HashMap<>();

        Listener(int cpusPerTask) {
            this.cpusPerTask = cpusPerTask;
        }

        @Override
        public void onExecutorAdded(SparkListenerExecutorAdded event) {
            ExecutorInfo executor = event.executorInfo();
            ROSTER.joined(new Engine.Joined(
                    event.executorId(), executor.executorHost(), executor.totalCores() / cpusPerTask));
        }

        @Override
        public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
            ROSTER.left(event.executorId(), event.reason());
        }

        @Override
        public void onStageSubmitted(SparkListenerStageSubmitted event) {
            Optional.ofNullable(event.properties())
                    .map(properties -> properties.getProperty(TASK_NUMBER))
                    .ifPresent(number -> taskOfStage.put(event.stageInfo().stageId(), number));
        }

        @Override
        public void onTaskStart(SparkListenerTaskStart event) {
            Optional.ofNullable(taskOfStage.get(event.stageId())).ifPresent(RUNNING::add);
        }

        @Override
        public void onTaskEnd(SparkListenerTaskEnd event) {
            Optional.ofNullable(taskOfStage.get(event.stageId())).ifPresent(RUNNING::remove);
            ROSTER.taskEnded(event.taskInfo().taskId(), isSuspicious(event.reason()));
            Optional.ofNullable(taskOfStage.get(event.stageId()))
                    .filter(number -> event.taskInfo().successful())
                    .map(SUCCEEDED::get)
                    .ifPresent(AtomicInteger::incrementAndGet);
        }

        @Override
        public void onStageCompleted(SparkListenerStageCompleted event) {
            String number = taskOfStage.remove(event.stageInfo().stageId());
            if (number != null) {
                RUNNING.remove(number);
                SUCCEEDED.remove(number);
            }
        }

        /** Not so for a worker that is lost, a preemption or a decommission. */
        private static boolean isSuspicious(TaskEndReason reason) {
            return reason instanceof ExecutorLostFailure loss
                    ? loss.exitCausedByApp()
                            && !WHOLE_MACHINE.matcher(loss.toErrorString()).find()
                    : reason instanceof ExceptionFailure;
        }
    }
}
