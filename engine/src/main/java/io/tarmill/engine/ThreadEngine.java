package io.tarmill.engine;

import static java.util.Objects.requireNonNull;

import io.tarmill.store.fs.Threads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** One executor, whose slots are threads of this JVM. */
public final class ThreadEngine implements Engine {
    private static final String EXECUTOR = "driver";

    private final int slots;
    private final Agent.Factory agents;
    private final Roster roster = new Roster();
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("slot"));
    private final Map<Lane, Deque<Job<?>>> waiting = new EnumMap<>(Lane.class);
    private final List<Job<?>> running = new ArrayList<>();
    private @Nullable Agent agent;
    private long tasks;

    public ThreadEngine(int slots, Agent.Factory agents) {
        this.slots = slots;
        this.agents = agents;
        for (Lane lane : Lane.values()) {
            waiting.put(lane, new ArrayDeque<>());
        }
    }

    @Override
    public synchronized <T> Submitted<T> submit(Lane lane, Task<T> task, List<Joined> preferred) {
        if (threads.isShutdown()) {
            throw new CancellationException("the run has ended");
        }
        start();
        long number = ++tasks;
        Agent own = requireNonNull(agent);
        Callable<T> body = () -> {
            boolean failed = true;
            own.countTask(1);
            try {
                T result = task.run(new Site(EXECUTOR, number, 1, Thread.currentThread()::isInterrupted, own));
                failed = false;
                return result;
            } finally {
                own.countTask(-1);
                roster.taskEnded(number, failed);
            }
        };
        Job<T> job = new Job<>(new FutureTask<>(body), lane);
        requireNonNull(waiting.get(lane)).add(job);
        fillSlots();
        return job;
    }

    @Override
    public void connect(Driver driver) {
        roster.connect(driver);
    }

    @Override
    public List<Joined> executors() {
        return roster.executors();
    }

    @Override
    public synchronized void start() {
        if (agent == null) {
            agent = agents.start(EXECUTOR, roster::answer, Optional.empty());
            roster.joined(new Joined(EXECUTOR, "localhost", slots));
        }
    }

    @Override
    public synchronized boolean isStarted() {
        return agent != null;
    }

    @Override
    public void close() {
        Agent started;
        synchronized (this) {
            started = agent;
            threads.shutdown();
            waiting.values().forEach(jobs -> jobs.forEach(Job::cancel));
            waiting.values().forEach(Deque::clear);
            running.forEach(Job::cancel);
        }
        if (started != null) {
            started.close();
        }
        roster.clear();
    }

    /** A free slot goes to the lane that has the fewest. */
    private synchronized void fillSlots() {
        while (running.size() < slots) {
            Job<?> next = waiting.values().stream()
                    .filter(jobs -> !jobs.isEmpty())
                    .min(Comparator.comparingLong(jobs -> slotsOf(jobs.getFirst().lane)))
                    .map(Deque::remove)
                    .orElse(null);
            if (next == null) {
                return;
            }
            running.add(next);
            threads.execute(() -> {
                next.future.run();
                free(next);
            });
        }
    }

    private long slotsOf(Lane lane) {
        return running.stream().filter(job -> job.lane == lane).count();
    }

    private synchronized void free(Job<?> job) {
        running.remove(job);
        fillSlots();
    }

    private final class Job<T> extends FutureSubmitted<T, T> {
        final FutureTask<T> future;
        final Lane lane;

        Job(FutureTask<T> future, Lane lane) {
            super(future, lane);
            this.future = future;
            this.lane = lane;
        }

        @Override
        protected T resultOf(T value) {
            return value;
        }

        @Override
        public boolean isRunning() {
            synchronized (ThreadEngine.this) {
                return running.contains(this);
            }
        }
    }
}
