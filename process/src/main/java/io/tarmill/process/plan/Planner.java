package io.tarmill.process.plan;

import static java.util.Objects.requireNonNull;

import io.tarmill.process.protocol.MachineFit;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.process.protocol.SliceProgress;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.journal.Activity;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides which files run where. A slice is cut at the moment a slot asks for one, from that machine's measured speed,
 * so nothing is ever bound to a machine that is not running it. Every file that is pending is either in the backlog or
 * in a running slice. It knows nothing of Spark, of storage or of real time. Safe for many threads.
 */
public final class Planner {
    /** Longer than Spark takes to give up on an executor; it covers a report of that which never came. */
    private static final long SILENCE_MILLIS = 300_000;

    /** After an executor has left, the ends of its tasks tell why. They come at once, so this too is only a cover. */
    private static final long AFTER_LEAVING_MILLIS = 10_000;

    /** Enough for dynamic allocation to see a backlog. A longer queue only slows Spark's scheduler. */
    private static final int MOST_QUEUED = 1000;

    private static final int SPARE_TASKS = 4;
    private static final int MOST_BREAKDOWNS = 4;

    private final ResultLog resultLog;
    private final LongSupplier clock;
    private final int filesPerCall;
    private final MachinePool pool;
    private final WaitingLines waiting;
    private final LossSearch losses = new LossSearch();
    private final LargestFiles largest = new LargestFiles();
    private final FileRate rate = new FileRate();
    private final RunningSlices running = new RunningSlices();
    /** The tasks that hold a slot on a doubted machine until it can be tested. */
    private final Map<Long, Machine> awaitingProbe = new HashMap<>();

    /** The tasks that have found only files too heavy for their machine. */
    private final Set<Long> foundNothing = new HashSet<>();

    private @Nullable Machine beingCleared;

    /** The machine that takes no other file until a heavy one fits. */
    private @Nullable Machine makingRoom;

    private @Nullable SliceFault hopeless;
    private long slices;
    private boolean draining;

    /**
     * After {@code failuresBeforeDoubt} failures in a row, a machine must run a file that is known to succeed. Slices
     * hold a multiple of {@code filesPerCall}, which is all that a slot runs at once.
     */
    public Planner(ResultLog resultLog, LongSupplier clock, int failuresBeforeDoubt, int filesPerCall) {
        this.filesPerCall = filesPerCall;
        this.resultLog = resultLog;
        this.clock = clock;
        pool = new MachinePool(failuresBeforeDoubt);
        waiting = new WaitingLines(resultLog, losses);
    }

    /** Queues a file, if it is pending. */
    public synchronized void add(int unit) {
        waiting.add(unit, false);
    }

    /** The same for one that is new to this run, with its size or -1. */
    public synchronized void add(int unit, long bytes) {
        largest.saw(unit, bytes);
        add(unit);
    }

    /** Takes a file that is pending no more out of the queue. */
    public synchronized void remove(int unit) {
        waiting.remove(unit);
    }

    public synchronized void joined(String executor, int slots) {
        pool.get(executor).slots = slots;
    }

    public synchronized void left(String executor) {
        Machine machine = pool.get(executor);
        pool.remove(executor);
        awaitingProbe.values().removeIf(machine::equals);
        beingCleared = machine == beingCleared ? null : beingCleared;
        makingRoom = machine == makingRoom ? null : makingRoom;
        running.stream()
                .filter(slice -> slice.machine == machine)
                .forEach(slice -> slice.heard = clock.getAsLong() + AFTER_LEAVING_MILLIS - SILENCE_MILLIS);
    }

    /** Gives out no more files, and has every slice end after its running file. */
    public synchronized void drain() {
        draining = true;
    }

    public synchronized boolean isDraining() {
        return draining;
    }

    public synchronized int newSlotNumber(String executor, String host) {
        return pool.newSlotNumber(executor, host);
    }

    /** Answers a task that has a slot and wants work. */
    public synchronized PlannerOrder ask(String executor, String host, MachineFit fit, long task) {
        if (pool.isGone(executor)) {
            return new PlannerOrder.Leave();
        }
        Machine machine = pool.get(executor);
        machine.host = host;
        machine.fit = fit;
        machine.slots = Math.max(machine.slots, machine.busy + 1);
        Optional<PlannerOrder> test = test(machine, task);
        if (test.isPresent()) {
            return test.get();
        } else if (draining || waiting() == 0) {
            return new PlannerOrder.Leave();
        } else if (pool.isFull(machine, 1)) {
            return new PlannerOrder.Wait();
        } else if (machine.fault() != null) {
            return retryAside(machine, task);
        } else if (waiting.anyNeedsOwnMachine() && (beingCleared == null || machine.sharesHostWith(beingCleared))) {
            return runAlone(machine, task);
        }
        int weight = waiting.heaviestFor(machine);
        if (weight > 0
                && (!pool.isFull(machine, weight)
                        || makingRoom == null
                        || makingRoom.fault() != null
                        || machine.sharesHostWith(makingRoom))) {
            return runHeavy(machine, task, weight);
        }
        makingRoom = machine == makingRoom ? null : makingRoom;
        if (waiting.onlyHeavy() > 0 && foundNothing.add(task)) {
            // A task that ended at once would only be followed by the next.
            return new PlannerOrder.Wait();
        }
        int large = largest.first(pool.usableSlots(), waiting::isOrdinary);
        if (large != 0) {
            waiting.remove(large);
            return start(machine, task, List.of(large), false);
        }
        long size = SliceSize.atStart(machine, pool, running.size(), waiting.ordinaryFiles());
        List<Integer> units = waiting.take((size + filesPerCall - 1) / filesPerCall * filesPerCall);
        return units.isEmpty() ? new PlannerOrder.Leave() : start(machine, task, units, false);
    }

    /** Takes note of the progress of a machine's slices, and returns how many files each should keep. */
    public synchronized List<Integer> checkIn(List<SliceProgress> slices) {
        int slots = pool.usableSlots();
        return slices.stream().map(progress -> checkIn(progress, slots)).toList();
    }

    private int checkIn(SliceProgress progress, int slots) {
        RunningSlice slice = running.get(progress.slice());
        if (slice == null) {
            return 0;
        }
        long now = clock.getAsLong();
        int finishedBefore = slice.finishedFiles();
        slice.heard = now;
        slice.calls = progress.calls();
        // Check-ins may overtake each other.
        if (progress.finished() >= slice.finished) {
            slice.begun =
                    progress.finished() > slice.finished ? progress.begun() : Math.max(slice.begun, progress.begun());
            slice.finished = progress.finished();
        }
        count(slice.machine, slice.finishedFiles() - finishedBefore);
        for (; slice.kept > progress.kept(); slice.kept--) {
            add(slice.order.units().get(slice.kept - 1));
        }
        if (draining
                || slice.machine.sharesHostWith(beingCleared)
                || slice.machine.sharesHostWith(makingRoom)
                || largest.first(slots, waiting::isOrdinary) != 0) {
            return SliceSize.least(slice);
        }
        return SliceSize.toKeep(slice, waiting() > 0 ? 0 : slots - running.size(), now);
    }

    /**
     * Takes in the end of a slice, also of one that was given up for lost.
     *
     * @return what the task does next: end, or see to a test of its machine
     */
    public synchronized PlannerOrder finished(Message.Finished report) {
        Origin origin = report.origin();
        List<Outcome> outcomes = report.outcomes();
        SliceFault fault = report.fault();
        if (origin != null) {
            resultLog.record(origin, outcomes);
        }
        RunningSlice slice = running.get(report.slice());
        if (slice == null) {
            return new PlannerOrder.Leave();
        }
        Machine machine = slice.machine;
        if (slice.order.probe()) {
            outcomes.forEach(outcome -> judge(machine, outcome));
        } else {
            count(machine, report.finished() - slice.finishedFiles());
            machine.measure(report.finished(), clock.getAsLong() - slice.start);
            saw(machine, outcomes);
        }
        int next = Math.max(report.finished(), slice.released);
        if (fault != null) {
            boolean current = !slice.order.probe() && next < slice.order.units().size();
            if (current
                    && machine.fault() == null
                    && losses.breakDown(slice.order.units().get(next)) >= MOST_BREAKDOWNS) {
                hopeless = fault;
            }
            machine.setAside(fault, clock.getAsLong());
        } else if (report.metFullDisk()) {
            losses.metFullDisk(slice.order.units().get(next));
        }
        if (fault == null && !report.metFullDisk()) {
            // What it has not begun is as good as new.
            for (; slice.kept > next; slice.kept--) {
                waiting.add(slice.order.units().get(slice.kept - 1), false);
            }
        }
        end(slice);
        return test(machine, slice.task).orElse(new PlannerOrder.Leave());
    }

    /**
     * A task has ended. If its slice has not, the slice is lost.
     *
     * @param suspicious whether its running file may have brought that about
     */
    public synchronized void taskEnded(long task, boolean suspicious) {
        awaitingProbe.remove(task);
        foundNothing.remove(task);
        RunningSlice slice = running.ofTask(task);
        if (slice != null) {
            if (suspicious) {
                suspect(slice);
            }
            end(slice);
        }
    }

    /** Takes in a pack of a slice that goes on, also of one that was given up for lost. */
    public synchronized void stored(Message.Stored report) {
        resultLog.record(report.origin(), report.outcomes());
        RunningSlice slice = running.get(report.slice());
        if (slice != null) {
            saw(slice.machine, report.outcomes());
            for (; slice.released < report.finished(); slice.released++) {
                waiting.add(slice.order.units().get(slice.released), true);
            }
        }
    }

    /** The calls that are running, but for probes. */
    public synchronized List<CurrentCall> current() {
        return running.current(clock.getAsLong());
    }

    /**
     * If only files wait that no machine has the memory for: how many usual files the least of them stands for. Else 0.
     */
    public synchronized int weightWanted() {
        int weight = waiting.onlyHeavy();
        return pool.machines().stream().anyMatch(machine -> machine.canHold(weight)) ? 0 : weight;
    }

    /** Gives up the slices that have not been heard of for long. */
    public synchronized void expire() {
        long now = clock.getAsLong();
        running.stream()
                .filter(slice -> now - slice.heard > SILENCE_MILLIS)
                .toList()
                .forEach(this::end);
    }

    /** How many tasks should be running or queued: up to twice the slots, so that dynamic allocation sees a backlog. */
    public synchronized int tasksWanted() {
        if (draining || waiting() == 0) {
            return 0;
        }
        int slots = pool.allSlots();
        boolean someHeld = pool.usableSlots() < slots
                || waiting.anyNeedsOwnMachine()
                || waiting.onlyHeavy() > 0
                || pool.machines().stream().anyMatch(m -> m.exclusive || m.fit.most() < slots || pool.doubts(m));
        return (int) Math.min(
                (long) (someHeld ? slots : running.size()) + waiting(),
                (long) slots + Math.min(slots, MOST_QUEUED) + SPARE_TASKS);
    }

    /** Whether nothing is running, and nothing is left to give out. */
    public synchronized boolean isIdle() {
        return running.isEmpty() && (draining || (waiting() == 0 && awaitingProbe.isEmpty()));
    }

    /** Whether some recorded failures may yet be pardoned. */
    public synchronized boolean isJudging() {
        return !awaitingProbe.isEmpty() || pool.machines().stream().anyMatch(machine -> machine.probing);
    }

    /** Whether some slice has checked in within this time. */
    public synchronized boolean anyHeardWithin(long millis) {
        return running.stream().anyMatch(slice -> clock.getAsLong() - slice.heard < millis);
    }

    public synchronized boolean anyAtWork() {
        return !running.isEmpty();
    }

    public synchronized boolean anySuccess() {
        return pool.probeFile() != 0;
    }

    /** What goes wrong, once one file has broken down machine after machine. */
    public synchronized Optional<SliceFault> hopeless() {
        return Optional.ofNullable(hopeless);
    }

    public synchronized Optional<SliceFault> commonFault() {
        return pool.commonFault();
    }

    /** The files that running slices have finished, but not stored yet. */
    public synchronized int unrecorded() {
        return running.unrecordedFiles();
    }

    public synchronized int waiting() {
        return waiting.size();
    }

    public synchronized double filesPerSecond() {
        return rate.perSecond(clock.getAsLong());
    }

    public synchronized List<Activity.Machine> machines(
            Function<Machine, String> naming, ToLongFunction<String> ingested) {
        return pool.machines().stream()
                .map(machine -> machine.activity(
                        naming.apply(machine), clock.getAsLong(), ingested.applyAsLong(machine.executor)))
                .toList();
    }

    /** If the machine is in doubt: the order to run the probe file, or to wait until that can be done. */
    private Optional<PlannerOrder> test(Machine machine, long task) {
        awaitingProbe.remove(task);
        if (draining || !pool.doubts(machine) || pool.isGone(machine.executor)) {
            return Optional.empty();
        } else if (pool.probeFile() != 0 && !machine.probing && !pool.hostIsReserved(machine)) {
            return Optional.of(start(machine, task, List.of(pool.probeFile()), true));
        } else if (pool.probeFile() != 0 || pool.awaitsFirstResult(machine)) {
            awaitingProbe.put(task, machine);
            return Optional.of(new PlannerOrder.Wait());
        }
        return Optional.empty();
    }

    private void judge(Machine machine, Outcome probe) {
        List<Integer> failed = machine.takeUnvouched();
        if (probe.succeeded()) {
            machine.saw(List.of(probe));
            machine.takeBack();
        } else {
            String said = probe.detail().isEmpty() ? "" : ": " + probe.detail();
            machine.setAside(
                    new SliceFault("a file that has succeeded before fails here" + said, false), clock.getAsLong());
            pardon(failed);
        }
    }

    /** A pardoned file that was still pending is in the backlog or running already. */
    private void pardon(List<Integer> units) {
        List<Integer> givenUp =
                units.stream().filter(unit -> !resultLog.isPending(unit)).toList();
        resultLog.pardon(units);
        givenUp.forEach(unit -> waiting.add(unit, true));
    }

    private PlannerOrder retryAside(Machine machine, long task) {
        if (!machine.hasRested(clock.getAsLong())) {
            return new PlannerOrder.Wait();
        }
        // A probe stores nothing, so it cannot show that the storage works again.
        boolean probe =
                pool.probeFile() != 0 && !requireNonNull(machine.fault()).ofStorage();
        List<Integer> units = probe ? List.of(pool.probeFile()) : waiting.take(1);
        return units.isEmpty() ? new PlannerOrder.Wait() : start(machine, task, units, probe);
    }

    private PlannerOrder runAlone(Machine machine, long task) {
        beingCleared = pool.busyOnHostOf(machine) > 0 ? machine : null;
        List<Integer> units = beingCleared != null ? List.of() : waiting.takeOneToRunAlone();
        if (units.isEmpty()) {
            return new PlannerOrder.Wait();
        }
        machine.exclusive = true;
        return start(machine, task, units, false);
    }

    private PlannerOrder runHeavy(Machine machine, long task, int weight) {
        if (pool.isFull(machine, weight)) {
            makingRoom = machine;
            return new PlannerOrder.Wait();
        }
        makingRoom = null;
        List<Integer> units = waiting.takeHeavy(weight);
        return units.isEmpty() ? new PlannerOrder.Wait() : start(machine, task, units, false);
    }

    private void saw(Machine machine, List<Outcome> outcomes) {
        pool.saw(machine, outcomes);
        outcomes.stream()
                .filter(outcome -> outcome.consequence().saved() != null)
                .forEach(outcome -> losses.acquit(outcome.unit()));
        if (outcomes.stream().anyMatch(outcome -> pool.probeFile() == 0 || outcome.succeeded())) {
            machine.takeBack();
        }
    }

    private PlannerOrder start(Machine machine, long task, List<Integer> units, boolean probe) {
        PlannerOrder.Run order = new PlannerOrder.Run(
                ++slices, units, units.stream().anyMatch(losses::isWatched), probe, machine.exclusive);
        int weight = resultLog.weight(units.get(0));
        running.add(new RunningSlice(order, machine, task, clock.getAsLong(), weight));
        machine.load += weight;

        machine.busy++;
        machine.probing |= probe;
        count(machine, 0);
        return order;
    }

    private void end(RunningSlice slice) {
        Machine machine = slice.machine;
        running.remove(slice);
        machine.busy--;
        machine.load -= slice.weight;
        machine.exclusive = false;
        if (slice.order.probe()) {
            machine.probing = false;
        }
        slice.keptFiles().forEach(unit -> waiting.add(unit, true));
        if (machine.fault() != null) {
            beingCleared = machine == beingCleared ? null : beingCleared;
            // Its other slices end one by one after the verdict, with failures of the same kind.
            pardon(machine.takeUnvouched());
        }
    }

    private void suspect(RunningSlice slice) {
        List<Integer> units = slice.keptFiles();
        units.forEach(losses::watch);
        int end = slice.order.watched() && !units.isEmpty() ? Math.min(slice.begun, slice.kept) : 0;
        for (int unit : units.size() == 1 ? units : slice.order.units().subList(Math.min(slice.finished, end), end)) {
            if (losses.strike(unit)) {
                resultLog.convict(unit, slice.machine.host);
            }
        }
    }

    private void count(Machine machine, int units) {
        long now = clock.getAsLong();
        machine.rate.add(Math.max(units, 0), now);
        rate.add(Math.max(units, 0), now);
    }
}
