package io.tarmill.process;

import static java.util.Objects.requireNonNull;

import io.tarmill.store.Activity;
import io.tarmill.store.Origin;
import io.tarmill.store.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which files run where. A slice is cut at the moment a slot asks for one, from that machine's measured speed,
 * so nothing is ever bound to a machine that is not running it. Every file that is pending is either in the backlog or
 * in a running slice. It knows nothing of Spark, of storage or of real time. Safe for many threads.
 */
final class Planner {
    /** Bounds what a crash loses, and how long a new aggregate waits for a slot. */
    static final long SLICE_MILLIS = 60_000;
    /** A slice that has run this long hands back the files that it has not begun. */
    static final long OVERRUN_MILLIS = 90_000;
    /** Below this, a slice's own cost begins to show. */
    private static final long SHORTEST_SLICE_MILLIS = 1000;
    /** Longer than Spark takes to give up on an executor; it covers a report of that which never came. */
    private static final long SILENCE_MILLIS = 300_000;

    private static final int LARGEST_SLICE = 10_000;
    /** A slice has at most this many times the files that its machine has done for each slot. */
    private static final int GROWTH = 8;
    /** Until something succeeds, so that a broken program is halted after few files. */
    private static final int CAUTIOUS_SLICE = 8;

    private static final int CAUTIOUS_FILES = 1000;
    private static final int SPARE_TASKS = 4;
    private static final int MOST_BREAKDOWNS = 4;

    /** The record of results, which alone says whether a file still has to run. */
    interface Books {
        boolean isPending(int file);

        void record(Origin origin, List<Outcome> outcomes);

        void pardon(List<Integer> files);

        void convict(int file, String host);
    }

    private static final class Running {
        final Order.Run order;
        final Machine machine;
        final long task;
        final long start;
        long heard;
        int begun;
        int kept;

        Running(Order.Run order, Machine machine, long task, long now) {
            this.order = order;
            this.machine = machine;
            this.task = task;
            start = now;
            heard = now;
            kept = order.files().size();
        }

        int finishedFiles() {
            return order.probe() ? 0 : Math.max(begun - 1, 0);
        }
    }

    private final Books books;
    private final LongSupplier clock;
    private final Pool pool;
    private final Backlog backlog = new Backlog();
    private final Backlog needOwnMachine = new Backlog();
    /** Files on which machines break down wait until the others are through. */
    private final Backlog last = new Backlog();

    private final Losses losses = new Losses();
    private final Rate rate = new Rate();
    private final Map<Long, Running> running = new HashMap<>();
    private final Map<Long, Long> sliceOfTask = new HashMap<>();
    /** The tasks that hold a slot on a doubted machine until it can be tested. */
    private final Map<Long, Machine> awaitingProbe = new HashMap<>();

    private @Nullable Machine beingCleared;
    private @Nullable Fault hopeless;
    private long slices;
    private int highestGiven;
    private boolean draining;

    /** After {@code failuresBeforeDoubt} failures in a row, a machine must run a file that is known to succeed. */
    Planner(Books books, LongSupplier clock, int failuresBeforeDoubt) {
        this.books = books;
        this.clock = clock;
        pool = new Pool(failuresBeforeDoubt);
    }

    /** Queues a file, if it is pending. */
    synchronized void add(int file) {
        if (books.isPending(file)) {
            (losses.needsOwnMachine(file) ? needOwnMachine : losses.breaksMachines(file) ? last : backlog).add(file);
        }
    }

    synchronized void joined(String executor, int slots) {
        pool.get(executor).slots = slots;
    }

    synchronized void left(String executor) {
        Machine machine = pool.get(executor);
        pool.remove(executor);
        awaitingProbe.values().removeIf(machine::equals);
        beingCleared = machine == beingCleared ? null : beingCleared;
        loseAll(slice -> slice.machine == machine);
    }

    /** Gives out no more files, and has every slice end after its file in hand. */
    synchronized void drain() {
        draining = true;
    }

    /** Answers a task that has a slot and wants work. {@code fit} is how many files its host's memory holds. */
    synchronized Order ask(String executor, String host, int fit, long task) {
        Machine machine = pool.get(executor);
        machine.host = host;
        machine.fit = fit;
        machine.slots = Math.max(machine.slots, machine.busy + 1);
        Optional<Order> test = test(machine, task);
        if (test.isPresent()) {
            return test.get();
        } else if (draining || waiting() == 0) {
            return new Order.Leave();
        } else if (machine.exclusive || pool.hostIsFull(machine)) {
            return new Order.Wait();
        } else if (machine.fault() != null) {
            return retryAside(machine, task);
        } else if (needOwnMachine.size() > 0 && (beingCleared == null || beingCleared == machine)) {
            return runAlone(machine, task);
        }
        List<Integer> files = backlog.size() > 0 ? cut(backlog, sliceSize(machine)) : cut(last, 1);
        return files.isEmpty() ? new Order.Leave() : start(machine, task, files, false);
    }

    /** Takes note of a slice's progress, and returns how many files it should keep. */
    synchronized int checkIn(Progress progress) {
        Running slice = running.get(progress.slice());
        if (slice == null) {
            return 0;
        }
        long now = clock.getAsLong();
        int finishedBefore = slice.finishedFiles();
        slice.heard = now;
        slice.begun = Math.max(slice.begun, progress.begun());
        count(slice.machine, slice.finishedFiles() - finishedBefore);
        for (; slice.kept > progress.kept(); slice.kept--) {
            add(slice.order.files().get(slice.kept - 1));
        }
        if (draining || slice.machine == beingCleared || now - slice.start > OVERRUN_MILLIS) {
            return Math.max(slice.begun, 1);
        }
        int idle = waiting() > 0 ? 0 : pool.usableSlots() - running.size();
        int unbegun = slice.kept - Math.max(slice.begun, 1);
        boolean worthSharing = idle > 0 && now - slice.start > SHORTEST_SLICE_MILLIS;
        return worthSharing ? slice.kept - unbegun + unbegun / (idle + 1) : slice.kept;
    }

    /**
     * Takes in the end of a slice, also of one that was given up for lost.
     *
     * @param origin where its outcomes are stored; absent if they are not
     * @return what the task does next: end, or see to a test of its machine
     */
    synchronized Order finished(long id, @Nullable Origin origin, List<Outcome> outcomes, @Nullable Fault fault) {
        if (origin != null) {
            books.record(origin, outcomes);
        }
        Running slice = running.get(id);
        if (slice == null) {
            return new Order.Leave();
        }
        Machine machine = slice.machine;
        if (slice.order.probe()) {
            outcomes.forEach(outcome -> judge(machine, outcome));
        } else if (origin != null) {
            count(machine, outcomes.size() - slice.finishedFiles());
            machine.measure(outcomes.size(), clock.getAsLong() - slice.start);
            pool.saw(machine, outcomes);
            if (pool.canary() == 0 || outcomes.stream().anyMatch(Outcome::succeeded)) {
                machine.takeBack();
            }
        }
        if (fault != null) {
            boolean inHand = !slice.order.probe()
                    && outcomes.size() < slice.order.files().size();
            if (inHand
                    && machine.fault() == null
                    && losses.breakDown(slice.order.files().get(outcomes.size())) >= MOST_BREAKDOWNS) {
                hopeless = fault;
            }
            machine.setAside(fault, clock.getAsLong());
        }
        end(slice);
        return test(machine, slice.task).orElse(new Order.Leave());
    }

    /** A task has ended. If its slice has not, the slice is lost. */
    synchronized void taskEnded(long task) {
        awaitingProbe.remove(task);
        Running slice = running.get(sliceOfTask.get(task));
        if (slice != null) {
            lose(slice);
        }
    }

    /** Gives up the slices that have not been heard of for long. */
    synchronized void expire() {
        long now = clock.getAsLong();
        loseAll(slice -> now - slice.heard > SILENCE_MILLIS);
    }

    /** How many tasks should be running or queued: up to twice the slots, so that dynamic allocation sees a backlog. */
    synchronized int tasksWanted() {
        if (draining || waiting() == 0) {
            return 0;
        }
        int slots = pool.allSlots();
        boolean someHeld = pool.usableSlots() < slots
                || needOwnMachine.size() > 0
                || pool.machines().stream().anyMatch(m -> m.exclusive || m.fit < slots || pool.doubts(m));
        return (int) Math.min((long) (someHeld ? slots : running.size()) + waiting(), 2L * slots + SPARE_TASKS);
    }

    /** Whether nothing is running, and nothing is left to give out. */
    synchronized boolean isIdle() {
        return running.isEmpty() && (draining || (waiting() == 0 && awaitingProbe.isEmpty()));
    }

    /** Whether some recorded failures may yet be pardoned. */
    synchronized boolean isJudging() {
        return !awaitingProbe.isEmpty() || pool.machines().stream().anyMatch(machine -> machine.probing);
    }

    synchronized boolean anyAtWork() {
        return !running.isEmpty();
    }

    synchronized boolean anySuccess() {
        return pool.canary() != 0;
    }

    /** What goes wrong, once one file has broken down machine after machine. */
    synchronized Optional<Fault> hopeless() {
        return Optional.ofNullable(hopeless);
    }

    synchronized Optional<Fault> commonFault() {
        return pool.commonFault();
    }

    /** The files that running slices have finished, but not stored yet. */
    synchronized int unrecorded() {
        return running.values().stream().mapToInt(Running::finishedFiles).sum();
    }

    synchronized int waiting() {
        return backlog.size() + needOwnMachine.size() + last.size();
    }

    synchronized double filesPerSecond() {
        return rate.perSecond(clock.getAsLong());
    }

    synchronized List<Activity.Machine> machines(Function<Machine, String> naming) {
        return pool.machines().stream()
                .map(machine -> new Activity.Machine(
                        naming.apply(machine),
                        Math.min(machine.slots, machine.fit),
                        machine.busy,
                        machine.rate.count(),
                        machine.rate.perSecond(clock.getAsLong()),
                        Optional.ofNullable(machine.fault()).map(Fault::message).orElse("")))
                .toList();
    }

    /** If the machine is in doubt: the order to run the canary, or to wait until that can be done. */
    private Optional<Order> test(Machine machine, long task) {
        awaitingProbe.remove(task);
        if (draining || !pool.doubts(machine)) {
            return Optional.empty();
        } else if (pool.canary() != 0 && !machine.probing && !machine.exclusive) {
            return Optional.of(start(machine, task, List.of(pool.canary()), true));
        } else if (pool.canary() != 0 || pool.awaitsFirstResult(machine)) {
            awaitingProbe.put(task, machine);
            return Optional.of(new Order.Wait());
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
            machine.setAside(new Fault("a file that has succeeded before fails here" + said, false), clock.getAsLong());
            pardon(failed);
        }
    }

    /** A pardoned file that was still pending is in the backlog or running already. */
    private void pardon(List<Integer> files) {
        List<Integer> givenUp =
                files.stream().filter(file -> !books.isPending(file)).toList();
        books.pardon(files);
        givenUp.forEach(this::add);
    }

    private Order retryAside(Machine machine, long task) {
        if (!machine.hasRested(clock.getAsLong())) {
            return new Order.Wait();
        }
        // A probe stores nothing, so it cannot show that the storage works again.
        boolean probe = pool.canary() != 0 && !requireNonNull(machine.fault()).ofStorage();
        List<Integer> files = probe ? List.of(pool.canary()) : cut(backlog.size() > 0 ? backlog : last, 1);
        return files.isEmpty() ? new Order.Wait() : start(machine, task, files, probe);
    }

    private Order runAlone(Machine machine, long task) {
        beingCleared = machine.busy > 0 ? machine : null;
        List<Integer> files = machine.busy > 0 ? List.of() : cut(needOwnMachine, 1);
        if (files.isEmpty()) {
            return new Order.Wait();
        }
        machine.exclusive = true;
        return start(machine, task, files, false);
    }

    /** A minute's work; less while the machine is little known, and less again as the backlog runs out. */
    private long sliceSize(Machine machine) {
        int slots = Math.max(pool.usableSlots(), 1);
        int idle = Math.max(slots - running.size(), 1);
        // Most of a slot's share, not all: few slices are left to cut, and handing files back evens out the rest.
        long share = 3L * backlog.size() / (4L * slots) + 1;
        long worthwhile = Math.min(machine.filesIn(SHORTEST_SLICE_MILLIS), (backlog.size() + idle - 1L) / idle);
        long known = machine.hasReported() ? GROWTH * Math.max(machine.measuredFiles() / machine.slots, 1) : 1;
        boolean cautious = pool.canary() == 0 && machine.measuredFiles() < CAUTIOUS_FILES;
        return Math.min(
                Math.min(Math.max(share, worthwhile), machine.filesIn(SLICE_MILLIS)),
                Math.min(known, cautious ? CAUTIOUS_SLICE : LARGEST_SLICE));
    }

    private List<Integer> cut(Backlog from, long size) {
        List<Integer> files = new ArrayList<>();
        while (from.size() > 0 && files.size() < size) {
            boolean alone = losses.needsOwnSlice(from.peek());
            // Files that have come back do not wait on a long slice of new ones for their verdict.
            boolean firstNew = !files.isEmpty() && files.get(0) <= highestGiven && from.peek() > highestGiven;
            if ((alone && !files.isEmpty()) || firstNew) {
                break;
            }
            int file = from.take();
            // It may have been superseded meanwhile, or done by a slice that was thought lost.
            if (books.isPending(file)) {
                files.add(file);
                if (alone) {
                    break;
                }
            }
        }
        return files;
    }

    private Order start(Machine machine, long task, List<Integer> files, boolean probe) {
        Order.Run order = new Order.Run(++slices, files, files.stream().anyMatch(losses::isWatched), probe);
        running.put(order.slice(), new Running(order, machine, task, clock.getAsLong()));
        sliceOfTask.put(task, order.slice());
        machine.busy++;
        machine.probing |= probe;
        highestGiven = Math.max(highestGiven, files.get(files.size() - 1));
        count(machine, 0);
        return order;
    }

    private void end(Running slice) {
        Machine machine = slice.machine;
        running.remove(slice.order.slice());
        sliceOfTask.remove(slice.task);
        machine.busy--;
        machine.exclusive = false;
        if (slice.order.probe()) {
            machine.probing = false;
        } else {
            slice.order.files().subList(0, slice.kept).forEach(this::add);
        }
        if (machine.fault() != null) {
            beingCleared = machine == beingCleared ? null : beingCleared;
            // Its other slices end one by one after the verdict, with failures of the same kind.
            pardon(machine.takeUnvouched());
        }
    }

    private void loseAll(Predicate<Running> lost) {
        running.values().stream().filter(lost).toList().forEach(this::lose);
    }

    private void lose(Running slice) {
        List<Integer> files = slice.order.files().subList(0, slice.order.probe() ? 0 : slice.kept);
        files.forEach(losses::watch);
        int inHand = files.size() == 1 ? 0 : slice.order.watched() ? slice.begun - 1 : -1;
        if (inHand >= 0 && inHand < files.size() && losses.strike(files.get(inHand))) {
            books.convict(files.get(inHand), slice.machine.host);
        }
        end(slice);
    }

    private void count(Machine machine, int files) {
        long now = clock.getAsLong();
        machine.rate.add(Math.max(files, 0), now);
        rate.add(Math.max(files, 0), now);
    }
}
