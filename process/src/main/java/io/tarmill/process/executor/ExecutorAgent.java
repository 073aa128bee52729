package io.tarmill.process.executor;

import io.tarmill.engine.Agent;
import io.tarmill.exec.os.FreeMemory;
import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.MachineFit;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.Steering;
import io.tarmill.process.protocol.WorkerFiles;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.ThisHost;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.fs.Ticker;
import io.tarmill.store.workspace.StoredShipments;
import io.tarmill.text.Words;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** An executor's part in a run: it fetches slices for its tasks, and keeps the driver told how far they are. */
public final class ExecutorAgent implements Agent, SliceRun.Reporter {
    private static final long CHECK_IN_MILLIS = 400;
    private static final long WATCH_MILLIS = 100;

    /** Beyond the grace, for storing what is finished. Whoever ends this executor may not wait so long. */
    private static final long FAREWELL_MILLIS = 8000;

    private static final long FAREWELL_WITH_CHECKPOINTS_MILLIS = 600_000;

    private final String executor;
    private final Link driver;
    private final Optional<String> allottedGpus;
    private final Set<SliceRun> running = ConcurrentHashMap.newKeySet();
    private final AtomicInteger unreported = new AtomicInteger();

    /** The tasks that are at something else than slices, such as a fold. */
    private final AtomicInteger otherTasks = new AtomicInteger();

    private final Set<String> topics = ConcurrentHashMap.newKeySet();
    private final Ticker reporter;
    private final Ticker watcher;
    private final Executor helpers = Executors.newCachedThreadPool(Threads.named("slice-helper"));
    private final Optional<WorkerFiles> worker = WorkerFiles.ofThisExecutor();
    private final MemoryGuard memory = new MemoryGuard();
    private volatile Steering steering = Steering.NONE;
    private volatile Steering.Halt leaving = Steering.Halt.NO;

    private volatile @Nullable Assignment assignment;
    private MachineFit fit = MachineFit.ANY;
    private Gpus gpus = Gpus.NONE;
    private @Nullable Launcher launcher;
    private @Nullable String objection;

    public ExecutorAgent(String executor, Link driver, Optional<String> allottedGpus) {
        this.allottedGpus = allottedGpus;
        this.executor = executor;
        this.driver = driver;
        // The worker's idle time begins now, when it can first take a file.
        worker.ifPresent(WorkerFiles::showBusy);
        reporter = new Ticker("check-in", CHECK_IN_MILLIS, () -> checkIn(List.copyOf(running)), this::giveUp);
        // On a thread of its own, since a check-in may wait long for a driver that is gone.
        watcher = new Ticker("watch", WATCH_MILLIS, this::watch, this::giveUp);
    }

    @Override
    public void countTask(int change) {
        otherTasks.addAndGet(change);
    }

    /** Uses one slot for one slice, and for any test of this machine that the driver asks for. */
    @Override
    public void work(long task) throws IOException {
        countTask(-1);
        try {
            askAndRun(task);
        } finally {
            countTask(1);
        }
    }

    private void askAndRun(long task) throws IOException {
        Assignment job = assignment();
        Message.Next next = new Message.Next(null, true);
        boolean first = true;
        while (next.slice() != null || next.askAgain()) {
            Slice slice = next.slice();
            if (slice != null) {
                next = run(job, slice);
                continue;
            }
            // A task that ended at once on a closing executor would only be followed by the next.
            if (!first || isLeaving()) {
                Threads.sleep(CHECK_IN_MILLIS);
            }
            if (isLeaving()) {
                return;
            }
            next = ask(
                    new Message.Ask(executor, ThisHost.NAME, fit.atMost(memory.mostAtOnce()), task),
                    Message.Next.class);
            first = false;
        }
    }

    /** Ends the running files, lets the slices store and report what they have finished, and cleans up. */
    @Override
    public void close() {
        leave(Steering.Halt.GENTLY);
        Assignment job = assignment;
        long patience = job == null
                ? 0
                : job.program().stopping().graceMillis()
                        + (job.program().checkpointing().wanted() ? FAREWELL_WITH_CHECKPOINTS_MILLIS : FAREWELL_MILLIS);
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(patience);
        try {
            while (unreported.get() > 0 && System.nanoTime() - deadline < 0) {
                Threads.sleep(10);
            }
        } catch (InterruptedIOException e) {
            // Whoever stops this executor will not wait any longer.
        }
        reporter.abandon();
        watcher.abandon();
        IOUtils.closeQuietly(job == null ? null : job.sources());
        synchronized (this) {
            if (launcher != null) {
                launcher.close();
            }
        }
    }

    private Message.Next run(Assignment job, Slice slice) throws IOException {
        SliceRun run = new SliceRun(slice, job, orders(), this);
        unreported.incrementAndGet();
        running.add(run);
        worker.ifPresent(WorkerFiles::showBusy);
        try {
            Message.Finished finished;
            try {
                Storage storage = job.workspace().storage();
                finished = run.run(storage, launcher(job, storage));
            } catch (IOException | IllegalArgumentException e) {
                finished = new Message.Finished(slice.id(), null, List.of(), SliceRun.faultOf(e));
            } catch (LinkageError e) {
                finished =
                        new Message.Finished(slice.id(), null, List.of(), SliceRun.faultOf(MachineFault.ofLibrary(e)));
            } finally {
                running.remove(run);
            }
            return ask(finished, Message.Next.class);
        } catch (IOException | RuntimeException e) {
            if (isLeaving()) {
                // Much breaks in a JVM that is going down. A failed task would cast suspicion on the running file.
                return new Message.Next(null, false);
            }
            throw e;
        } finally {
            unreported.decrementAndGet();
        }
    }

    @Override
    public void checkIn(SliceRun slice) {
        checkIn(List.of(slice));
    }

    @Override
    public void stored(Message.Stored pack) throws IOException {
        try {
            ask(pack, Boolean.class);
        } catch (IOException e) {
            // The next run adopts the pack. A program that is told to stop must still get its checkpoint stored.
            if (!isLeaving()) {
                throw e;
            }
        }
    }

    private void checkIn(List<SliceRun> slices) {
        if (slices.isEmpty()) {
            return;
        }
        try {
            Message.Keep keep = ask(
                    new Message.CheckIn(slices.stream().map(SliceRun::progress).toList()), Message.Keep.class);
            steering = keep.steering();
            steer();
            List<SliceRun> shortened = new ArrayList<>();
            for (int i = 0; i < slices.size(); i++) {
                if (slices.get(i).keep(keep.units().get(i))) {
                    shortened.add(slices.get(i));
                }
            }
            // The driver gives those files to others only when it hears that they will not run here.
            checkIn(shortened);
        } catch (IOException e) {
            // The slices go on. If the driver is gone, Spark ends this executor and the next run adopts their packs.
        }
    }

    private <T> T ask(Message message, Class<T> answer) throws IOException {
        return answer.cast(driver.ask(message));
    }

    /** Looks after what does not depend on the driver. */
    private void watch() {
        leave(worker.map(WorkerFiles::asked).orElse(Steering.Halt.NO));
        if (unreported.get() > 0 || (otherTasks.get() > 0 && !isLeaving())) {
            worker.ifPresent(WorkerFiles::showBusy);
        } else if (isLeaving()) {
            worker.ifPresent(WorkerFiles::showLeft);
        }
        Assignment job = assignment;
        // A slot's calls may share one process, so its newest stands for it.
        List<RunningCall> calls = running.stream()
                .flatMap(slice -> slice.running().stream().min(Comparator.comparingLong(RunningCall::millis)).stream())
                .toList();
        if (job != null
                && job.program().memoryPerFile() == 0
                && !calls.isEmpty()
                && memory.check(calls, FreeMemory.now())) {
            String text = ThisHost.NAME
                    + " is short of memory, so its newest attempt is stopped, uncounted, and it runs "
                    + Words.count(memory.mostAtOnce(), "file") + " at once. --memory-per-file would plan for that";
            warn(text);
        }
    }

    private void leave(Steering.Halt how) {
        leaving = how.compareTo(leaving) > 0 ? how : leaving;
        steer();
    }

    private boolean isLeaving() {
        return leaving != Steering.Halt.NO;
    }

    private void steer() {
        running.forEach(slice -> slice.obey(orders(), helpers));
    }

    /** The driver's, and this executor's own if it is leaving. */
    private Steering orders() {
        Steering given = steering;
        return leaving.compareTo(given.halt()) > 0
                ? new Steering(leaving, given.cancelled(), given.followed(), given.timeoutMillis(), given.paced())
                : given;
    }

    private void warn(String text) {
        notify(text, text);
    }

    /** It does not wait, since the driver may be gone. */
    @Override
    public void notify(String topic, String text) {
        if (topics.add(topic)) {
            helpers.execute(() -> {
                try {
                    ask(new Message.Notice(topic, text), Boolean.class);
                } catch (IOException e) {
                    // Without a driver there is nobody to tell.
                }
            });
        }
    }

    @Override
    public void halt(String why) throws IOException {
        ask(new Message.Halt(why), Boolean.class);
    }

    @Override
    public Message.Turn turn() throws IOException {
        return ask(new Message.AskTurn(), Message.Turn.class);
    }

    @Override
    public void notNow(Message.NotNow call) throws IOException {
        ask(call, Boolean.class);
    }

    /** An executor that can no longer report or be steered must not go on with its files. */
    private void giveUp(Throwable failure) {
        leave(Steering.Halt.GENTLY);
        try {
            halt("the executor on " + ThisHost.NAME + " has failed: " + failure);
        } catch (IOException e) {
            // Without a driver, Spark ends this executor.
        }
    }

    private synchronized Assignment assignment() throws IOException {
        if (assignment == null) {
            assignment = ask(new Message.Hello(), Assignment.class);
            Program program = assignment.program();
            if (program.memoryPerFile() > 0) {
                fit = new MachineFit(
                        Launcher.slotsThatFit(Integer.MAX_VALUE, program), Launcher.slotsThatFitTheHost(program));
            }
            if (program.gpusPerFile() > 0) {
                gpus = Gpus.find(
                        allottedGpus.orElse(System.getenv().getOrDefault(Assignment.GPUS_VARIABLE, assignment.gpus())),
                        System.getenv());
                fit = fit.atMost(gpus.slots(program.gpusPerFile()));
            }
            if (fit.units() == 0) {
                warn(ThisHost.NAME + " has "
                        + Words.count(gpus.devices().size(), "GPU")
                        + ", too few for --gpus-per-file, so it takes no file. Name its devices with --gpus");
            }
        }
        return assignment;
    }

    private synchronized Launcher launcher(Assignment job, Storage storage) throws IOException {
        if (launcher == null) {
            String scratch = System.getenv().getOrDefault(Assignment.SCRATCH_VARIABLE, job.scratch());
            try (InputStream shipment = new BufferedInputStream(StoredShipments.open(storage, job.shipment()))) {
                launcher = new Launcher(
                        job.program(),
                        shipment,
                        scratch == null ? null : Path.of(scratch),
                        () -> ask(new Message.NewSlot(executor, ThisHost.NAME), Integer.class));
            }
            launcher.use(gpus);
            launcher.warning().ifPresent(text -> warn("on " + ThisHost.NAME + ", " + text));
        }
        if (objection == null) {
            objection = job.software() == null
                    ? ""
                    : ask(new Message.Installed(ThisHost.NAME, launcher.software()), String.class);
        }
        if (!objection.isEmpty()) {
            warn(objection);
            throw new MachineFault(objection);
        }
        return launcher;
    }
}
