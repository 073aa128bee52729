package io.tarmill.process.driver;

import io.tarmill.engine.Engine;
import io.tarmill.process.plan.FailureLimit;
import io.tarmill.process.plan.Machine;
import io.tarmill.process.plan.Planner;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.process.protocol.Steering;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.ThisHost;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** Runs the program on every pending file of a job, also on those that arrive in the catalog meanwhile. */
public final class ProcessStage {
    private static final long TICK_MILLIS = 15;
    private static final long ABORT_PATIENCE_MILLIS = 15_000;
    private static final long NO_EXECUTOR_MILLIS = 60_000;
    /** How long a pool whose machines are all set aside may wait for a better one. */
    private static final long ALL_ASIDE_MILLIS = 600_000;

    private static final long ALL_ASIDE_AT_FIRST_MILLIS = 60_000;
    /** Long enough for an executor whose writes fail only because it is going down to be gone. */
    private static final long NO_STORAGE_MILLIS = 15_000;

    /**
     * Where the stage runs.
     *
     * @param alone whether this JVM is the only executor that there will ever be
     * @param chosen the inputs that may run at all
     * @param reuse is given the units that have become ready, and settles those that need no call
     * @param firstSoftware is told what the first executor has installed, if the driver could not find that out. It
     *     answers why the run has to end, or with an empty text
     * @param noExecutorHint what to check if no executor comes
     * @param clock in milliseconds from about now, for the pacing of calls
     * @param notes for what the user should hear unasked
     * @param details for what {@code --verbose} adds
     */
    public record Setting(
            Engine engine,
            boolean alone,
            IntPredicate chosen,
            Consumer<int[]> reuse,
            Function<Map<String, String>, String> firstSoftware,
            String noExecutorHint,
            LongSupplier clock,
            Consumer<String> notes,
            Consumer<String> details) {}

    private final Job job;
    private final Lease lease;
    private final Setting setting;
    private final Dispatcher dispatcher;
    private final Planner planner;
    private final JobSpec.Limits limits;
    private final RunningAttempts current;
    private final FailureLimit limit;
    private final Set<String> toldAside = new HashSet<>();
    private final long origin = System.nanoTime();
    private final AtomicReference<@Nullable String> halt = new AtomicReference<>();
    private volatile long abortedAt = -1;
    private volatile String waitingFor = "";
    private int queued;
    private long lastHadExecutor;
    private long lastHadSoundExecutor;

    public ProcessStage(Job job, JobSpec.Limits limits, Assignment assignment, Lease lease, Setting setting)
            throws IOException {
        this.job = job;
        this.lease = lease;
        this.setting = setting;
        dispatcher = new Dispatcher(job, assignment, lease, limits, setting, this::stop);
        planner = dispatcher.planner;
        this.limits = limits;
        current = new RunningAttempts(job, lease.epoch(), planner, dispatcher.times, this::nameOf);
        limit = new FailureLimit(job, limits.maxFailures());
        setting.engine().connect(dispatcher);
    }

    /**
     * Blocks until no file is pending, or the run is halted.
     *
     * @param moreInputs whether the catalog may still grow
     * @param meanwhile is called often while files are running
     * @return why it was halted, if it was
     */
    public Optional<String> run(BooleanSupplier moreInputs, IORunnable meanwhile) throws IOException {
        SliceTasks tasks = new SliceTasks(setting.engine());
        try {
            long nextRound = 0;
            while (true) {
                // Asked first, so that inputs which came with its last word are queued below.
                boolean more = moreInputs.getAsBoolean() && halt.get() == null;
                queueNewInputs();
                dispatcher.pacing.queueDue(planner);
                // In this order, since a slice that ends may leave files to wait.
                boolean idle = planner.isIdle() && (dispatcher.pacing.delayed() == 0 || halt.get() != null);
                if ((idle && !more) || hasWaitedOutAbort()) {
                    break;
                }
                tasks.topUp(planner.tasksWanted(), planner.anyAtWork(), now());
                if (now() >= nextRound) {
                    if (planner.anyAtWork()) {
                        meanwhile.run();
                    }
                    round(more);
                    nextRound = now() + (planner.anySuccess() ? 1000 : 100);
                }
                Threads.sleep(TICK_MILLIS);
            }
            dispatcher.checkpoints.flushLedgerAndSweep();
            return Optional.ofNullable(halt.get());
        } catch (IOException | RuntimeException e) {
            saveWhatIsFinished(e);
            throw e;
        } finally {
            waitingFor = "";
            current.withdraw();
            tasks.cancel();
        }
    }

    /** Lets the running files finish, and then ends the run. */
    public void stop(String why) {
        halt.compareAndSet(null, why);
        planner.drain();
    }

    /** Stops the running files, uncounted, and then ends the run. Files that are finished are kept. */
    public void abort() {
        stop("interrupted");
        dispatcher.steer(Steering.Halt.GENTLY);
        abortedAt = abortedAt < 0 ? now() : abortedAt;
    }

    /** As {@link #abort}, with no grace. */
    public void hurry() {
        abort();
        dispatcher.steer(Steering.Halt.AT_ONCE);
    }

    /** The median time of the done files, in milliseconds; -1 while there is none. */
    public long usualMillis() {
        return dispatcher.times.count() == 0 ? -1 : dispatcher.times.median();
    }

    /** See {@link RunningAttempts#secondsLeft}. */
    public double secondsLeft(double byRate) {
        return current.secondsLeft(byRate);
    }

    /** The files that are finished but not yet in the ledger, because their slice is still running. */
    public int unrecorded() {
        return planner.unrecorded();
    }

    /**
     * As far as this stage knows it: without the pool's address and the time left.
     *
     * @param ingested the bytes of the source that each executor has read
     */
    public Activity activity(ToLongFunction<String> ingested) {
        return new Activity(
                null,
                planner.filesPerSecond(),
                -1,
                planner.machines(this::nameOf, ingested),
                waitingFor,
                current.straggler());
    }

    private String nameOf(Machine machine) {
        return setting.alone() ? ThisHost.NAME : Activity.Machine.nameOf(machine.host, machine.executor);
    }

    /** A checkpoint takes as long to store as it takes. */
    private boolean hasWaitedOutAbort() {
        return abortedAt >= 0
                && now() - abortedAt > limits.stopping().graceMillis() + ABORT_PATIENCE_MILLIS
                && !(limits.checkpointing().wanted() && planner.anyHeardWithin(ABORT_PATIENCE_MILLIS));
    }

    private void queueNewInputs() {
        int ready = job.units().ready();
        if (queued < ready) {
            int[] units = IntStream.range(queued, ready)
                    .map(job.units()::readyAfter)
                    .filter(setting.chosen())
                    .toArray();
            queued = ready;
            setting.reuse().accept(units);
            for (int unit : units) {
                limit.saw(unit);
                if (job.isPending(unit)) {
                    planner.add(unit, job.units().get(unit).weight());
                }
            }
        }
    }

    private void round(boolean moreInputs) throws IOException {
        dispatcher.requests.take(now());
        if (dispatcher.requests.isPastDeadline(now())) {
            stop("`tarmill stop` asked for it");
            abort();
        }
        dispatcher.steer(Steering.Halt.NO);
        dispatcher.checkpoints.flushLedgerAndSweep();
        lease.check();
        current.publishIfDue(now());
        planner.expire();
        dispatcher.pacing.review(planner, dispatcher.withoutPack(ThisHost.NAME)).ifPresent(this::stop);
        if (!planner.isJudging()) {
            limit.reached(planner.anySuccess(), !moreInputs, dispatcher.requests.cancelled())
                    .ifPresent(this::stop);
        }
        List<Activity.Machine> machines = planner.machines(this::nameOf, executor -> 0);
        Optional<SliceFault> common = planner.hopeless().or(planner::commonFault);
        dispatcher.requireSourceAsItWas();
        watchFaults(machines, common);
        String was = waitingFor;
        waitingFor = waitingFor(machines, moreInputs);
        if (!waitingFor.isEmpty() && !waitingFor.equals(was)) {
            (planner.weightWanted() > 0 && !machines.isEmpty() ? setting.notes() : setting.details())
                    .accept("waiting for " + waitingFor);
        }
        if (!machines.isEmpty() || planner.waiting() == 0) {
            lastHadExecutor = now();
        } else if (now() - lastHadExecutor > NO_EXECUTOR_MILLIS) {
            String loss = dispatcher.lastLoss().isEmpty() ? "" : " The last one left with: " + dispatcher.lastLoss();
            setting.notes().accept("there has been no executor for a minute. " + setting.noExecutorHint() + loss);
            lastHadExecutor = now() + 9 * NO_EXECUTOR_MILLIS;
        }
    }

    private void watchFaults(List<Activity.Machine> machines, Optional<SliceFault> common) throws IOException {
        long patience = planner.anySuccess() ? ALL_ASIDE_MILLIS : ALL_ASIDE_AT_FIRST_MILLIS;
        if (common.isEmpty() || halt.get() != null) {
            lastHadSoundExecutor = now();
        } else if (setting.alone()
                || planner.hopeless().isPresent()
                || now() - lastHadSoundExecutor > (common.get().ofStorage() ? NO_STORAGE_MILLIS : patience)) {
            // A run that has taken over sweeps away what this one was writing.
            lease.confirm();
            throw TarmillException.storage((setting.alone() ? "" : "no machine can go on: ")
                    + common.get().message().replaceFirst("\\.$", "")
                    + ".\nWhat was finished is kept. When that is fixed, run the same command to go on.");
        }
        for (Activity.Machine machine : machines) {
            if (!machine.setAside().isEmpty() && toldAside.add(machine.name())) {
                setting.notes().accept(machine.name() + " is set aside, at no cost to any file: " + machine.setAside());
            } else if (machine.setAside().isEmpty() && toldAside.remove(machine.name())) {
                setting.notes().accept(machine.name() + " works again");
            }
        }
    }

    private String waitingFor(List<Activity.Machine> machines, boolean moreInputs) {
        int busy = machines.stream().mapToInt(Activity.Machine::busy).sum();
        if (halt.get() != null) {
            return "the running files to " + (abortedAt < 0 ? "finish" : "stop");
        } else if (planner.waiting() == 0 && dispatcher.pacing.delayed() > 0) {
            return "the time to try files again";
        } else if (planner.waiting() == 0) {
            return moreInputs ? (busy == 0 ? "ingest to store more inputs" : "") : "the last files to finish";
        } else if (machines.isEmpty()) {
            return "an executor. " + setting.noExecutorHint();
        } else if (limits.gpusPerFile() > 0 && machines.stream().allMatch(machine -> machine.slots() == 0)) {
            return "a machine with GPUs";
        } else if (planner.weightWanted() > 0) {
            return "a machine with " + Words.size(planner.weightWanted() * limits.memoryPerFile())
                    + " of memory for one file";
        }
        return planner.commonFault().isPresent() ? "a machine that works; all are set aside" : "";
    }

    private void saveWhatIsFinished(Exception failure) {
        abort();
        try {
            while (!planner.isIdle() && !hasWaitedOutAbort()) {
                Threads.sleep(TICK_MILLIS);
            }
            job.ledger().flush();
        } catch (IOException | RuntimeException alsoFailed) {
            // The packs are there for the next run to adopt.
            failure.addSuppressed(alsoFailed);
        }
    }

    private long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - origin);
    }
}
