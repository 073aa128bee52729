package io.tarmill.pipeline.launch;

import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.fs.Ticker;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.LaunchedWorkers;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps as many workers launched as a run can use, on a thread of its own, and leaves none behind. */
public final class WorkerFleet implements AutoCloseable {
    private static final long TICK_MILLIS = 1000;
    private static final long STORE_MILLIS = 15_000;
    private static final long FAREWELL_MILLIS = 30_000;

    private final JobFolder job;
    private final WorkerCommand command;
    private final int mostWorkers;
    private final int cpusPerFile;
    private final Consumer<String> notes;
    private final List<Launch> launches = new ArrayList<>();
    private final List<LaunchedWorkers.Queue> queues = new ArrayList<>();
    private final LaunchedWorkers.Counts before;
    private volatile @Nullable Ticker ticker;
    private volatile boolean closed;
    private final long origin = System.nanoTime();

    private volatile @Nullable TarmillException failure;
    private int slotsOfWorker;
    private List<Integer> storedCounts = List.of();
    private long storedAt;

    private WorkerFleet(
            JobFolder job,
            EngineRequest request,
            int cpusPerFile,
            Optional<LaunchedWorkers> earlier,
            Consumer<String> notes)
            throws IOException {
        this.job = job;
        this.cpusPerFile = cpusPerFile;
        this.notes = notes;
        command = WorkerCommand.of(job, request);
        mostWorkers = request.launches().mostWorkers();
        before = earlier.map(found -> found.counts().afterTheRun()).orElse(new LaunchedWorkers.Counts(0, 0, 0, 0));
        for (List<String> words : request.launches().commands()) {
            Optional<BatchQueue> queue = BatchQueue.of(words, command.nameFor(words), command, notes);
            if (queue.isEmpty() || !queues.contains(queue.get().stored())) {
                queue.map(BatchQueue::stored).ifPresent(queues::add);
                launches.add(new Launch(
                        words.get(0), queue.isPresent() ? queue.get() : new ChildLaunch(words, command), notes));
            }
        }
        earlier.stream()
                .flatMap(found -> found.queues().stream())
                .filter(left -> !queues.contains(left))
                .forEach(this::cancelLeftOver);
    }

    /**
     * Cancels what a killed run has left queued, unless this one adopts it. Null if there is nothing to launch or
     * cancel.
     */
    public static @Nullable WorkerFleet open(
            JobFolder job, EngineRequest request, int cpusPerFile, Consumer<String> notes) throws IOException {
        Optional<LaunchedWorkers> earlier = LaunchedWorkers.read(job);
        boolean leftOver = earlier.filter(found -> !found.queues().isEmpty()
                                || !found.counts().equals(found.counts().afterTheRun()))
                        .isPresent()
                && Installation.home().isPresent();
        if (request.launches().commands().isEmpty() && !leftOver) {
            return null;
        }
        WorkerFleet fleet = new WorkerFleet(job, request, cpusPerFile, earlier, notes);
        // Before any is submitted, so that the next run knows where to look.
        fleet.store();
        return fleet;
    }

    /** {@code giveUp} is called if the run has no slot, and no launch can work. */
    public void follow(Supplier<WorkerDemand> demand, Runnable giveUp) {
        if (!launches.isEmpty()) {
            ticker = new Ticker("launch", TICK_MILLIS, () -> tick(demand.get(), giveUp), thrown -> {
                failure = TarmillException.storage(
                        "launching workers has failed: " + thrown + ". What was finished is kept.");
                giveUp.run();
            });
        }
    }

    /** Why it has given up, if it has. */
    public Optional<TarmillException> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public void close() throws IOException {
        closed = true;
        Optional.ofNullable(ticker).ifPresent(Ticker::abandon);
        synchronized (this) {
            launches.forEach(launch -> launch.poll(now(), true));
            launches.forEach(Launch::cancelAll);
            for (long pause = 100, end = now() + FAREWELL_MILLIS; live() > 0 && now() < end; pause += 100) {
                Threads.sleep(pause);
                launches.forEach(launch -> launch.poll(now(), true));
            }
            launches.forEach(launch -> launch.method.kill());
            if (live() == 0) {
                queues.clear();
            }
            command.deleteOptions();
            store();
        }
    }

    private synchronized void tick(WorkerDemand demand, Runnable giveUp) {
        if (closed || failure != null) {
            return;
        }
        launches.forEach(launch -> launch.poll(now(), false));
        int[] slots = launches.stream()
                .flatMapToInt(Launch::cores)
                .map(cores -> Math.max(cores / cpusPerFile, 1))
                .toArray();
        slotsOfWorker = (int) Arrays.stream(slots).average().orElse(slotsOfWorker);
        // Until one has shown its size, there is no telling how many are needed.
        int wanted = Math.min(demand.workers(slotsOfWorker == 0 ? Integer.MAX_VALUE : slotsOfWorker), mostWorkers);
        int surplus = counts().queued() + counts().running() - wanted;
        if (surplus < 0 && live() < mostWorkers) {
            launches.stream()
                    .filter(launch -> launch.canStart(now()))
                    .min(Comparator.comparingInt(Launch::live))
                    .ifPresent(launch -> launch.start(now()));
        }
        for (Launch launch : launches) {
            surplus -= surplus > 0 && launch.method instanceof BatchQueue ? launch.cancelQueued(surplus) : 0;
        }
        List<String> complaints =
                launches.stream().flatMap(launch -> launch.hopeless().stream()).toList();
        if (wanted > 0 && demand.ownSlots() + demand.machines() == 0 && complaints.size() == launches.size()) {
            failure = TarmillException.storage(String.join(".\n", complaints)
                    + ".\nWhat was finished is kept. When that is fixed, run the same command to go on.");
            giveUp.run();
        }
        try {
            storeIfChanged();
        } catch (IOException e) {
            // Only what `status` shows is late, and a storage that fails shows in the ledger.
        }
    }

    private void cancelLeftOver(LaunchedWorkers.Queue left) {
        try {
            BatchQueue queue = BatchQueue.of(
                            Stream.concat(Stream.of(left.program()), left.cluster().stream())
                                    .toList(),
                            left.name(),
                            command,
                            notes)
                    .orElse(null);
            Set<String> ids = queue == null ? Set.of() : queue.poll(why -> {}).keySet();
            if (queue != null && !ids.isEmpty()) {
                queue.cancel(ids);
                notes.accept("cancelled " + Words.count(ids.size(), "worker")
                        + " that an earlier run had left in the queue");
            }
        } catch (IOException e) {
            notes.accept("warning: an earlier run may have left jobs named " + left.name() + " in the queue: "
                    + e.getMessage());
        }
    }

    private void storeIfChanged() throws IOException {
        LaunchedWorkers.Counts counts = counts();
        List<Integer> now = List.of(counts.queued(), counts.running(), counts.ended());
        if (!now.equals(storedCounts) || (counts.running() > 0 && now() - storedAt > STORE_MILLIS)) {
            store();
            storedCounts = now;
        }
    }

    /** Stores the figures as they are now. */
    public synchronized void store() throws IOException {
        new LaunchedWorkers(counts(), queues).write(job);
        storedAt = now();
    }

    private LaunchedWorkers.Counts counts() {
        return launches.stream()
                .map(Launch::counts)
                .reduce(
                        before,
                        (a, b) -> new LaunchedWorkers.Counts(
                                a.queued() + b.queued(),
                                a.running() + b.running(),
                                a.ended() + b.ended(),
                                a.coreHours() + b.coreHours()));
    }

    private int live() {
        return launches.stream().mapToInt(Launch::live).sum();
    }

    private long now() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - origin);
    }
}
