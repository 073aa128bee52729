package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.os.Capacity;
import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.os.Libc;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.ship.Shipment;
import io.tarmill.exec.workdir.Scratch;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Recipe;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one program on many files on this machine. Any number of threads may call {@link #run} at once; each open
 * {@link Attempt} has a slot of its own, so the caller decides how many there are.
 */
public final class Launcher implements AutoCloseable {
    /** Gives each new slot its value of <code>{%}</code>. */
    @FunctionalInterface
    public interface SlotNumbers {
        int next() throws IOException;
    }

    private final LauncherContext shared;
    private final ProcessorClass processor;
    private final SlotNumbers numbers;
    private final Function<Slot, Runner> runners;
    private final List<Slot> slots = new ArrayList<>();
    private final NavigableMap<Integer, Slot> free = new TreeMap<>();
    private int running;

    /**
     * Unpacks the shipment and gets ready.
     *
     * @param shipment what {@link Shipment#writeTo} wrote; it is read here, and not closed
     * @param scratch the folder of {@code --scratch}; null for the system's
     */
    public Launcher(Program program, InputStream shipment, @Nullable Path scratch) throws IOException {
        this(program, shipment, scratch, new AtomicInteger()::incrementAndGet);
    }

    /** For a launcher that is one of several on its host. */
    public Launcher(Program program, InputStream shipment, @Nullable Path scratch, SlotNumbers numbers)
            throws IOException {
        this(program, shipment, scratch, numbers, null);
    }

    Launcher(
            Program program,
            InputStream shipment,
            @Nullable Path scratch,
            SlotNumbers numbers,
            @Nullable Map<String, String> inherited)
            throws IOException {
        this.numbers = numbers;
        try {
            Map<String, String> variables = inherited == null ? Libc.rawEnvironment() : inherited;
            shared = new LauncherContext(program, shipment, Scratch.open(scratch, variables), variables);
        } catch (UnsatisfiedLinkError | NoClassDefFoundError e) {
            throw MachineFault.ofLibrary(e);
        }
        processor = new ProcessorClass(shared);
        runners = switch (program.recipe().kind()) {
            case COMMAND, SHELL -> CommandRunner::new;
            case PYTHON, RESIDENT, OCTAVE, MATLAB -> ResidentRunner::new;
            case PROCESSOR -> slot -> new ProcessorRunner(slot, processor);
        };
    }

    /** This machine's cores, or those of the Slurm, Grid Engine, PBS or LSF job that this process is in. */
    public static int defaultCores() {
        return Capacity.cores(System.getenv(), Runtime.getRuntime().availableProcessors());
    }

    /** How many files can run at once on so many cores, and in this machine's memory. At least 1. */
    public static int slotsThatFit(int cores, Program program) {
        return slots(cores, program.memoryPerFile() > 0 ? Capacity.memory() : 0, program);
    }

    /** As {@link #slotsThatFit}, for all the memory of this machine, whatever is allocated to this process. */
    public static int slotsThatFitTheHost(Program program) {
        return slots(Integer.MAX_VALUE, Capacity.hostMemory(), program);
    }

    private static int slots(int cores, long memory, Program program) {
        long slots = cores / program.cpusPerFile();
        if (program.memoryPerFile() > 0) {
            slots = Math.min(slots, memory / program.memoryPerFile() / program.programsPerSlot());
        }
        return (int) Math.max(1, slots);
    }

    /** Comes before the first attempt of a program that takes GPUs. Each slot keeps its devices. */
    public void use(Gpus gpus) {
        shared.gpus = gpus;
    }

    /** What the user should know of the scratch folder. */
    public Optional<String> warning() throws IOException {
        return shared.scratch.noexecWarning();
    }

    /** Throws if the scratch disk stays so full that no file can be blamed for filling it. */
    public void requireRoom() throws MachineFault, InterruptedException {
        shared.scratch.space.requireRoom();
    }

    /** Finds the {@link #software} with a launcher of its own, which is closed again, and maybe does {@link #check}. */
    public static Map<String, String> inspect(
            Program program, IOConsumer<OutputStream> shipment, @Nullable Path scratch, Gpus gpus, boolean check)
            throws IOException, InterruptedException {
        try (Scratch own = Scratch.open(scratch, Libc.rawEnvironment());
                Spool spool = Scratch.spoolIn(own.disk)) {
            shipment.accept(spool);
            try (InputStream in = spool.open();
                    Launcher launcher = new Launcher(program, in, scratch)) {
                launcher.use(gpus);
                if (check) {
                    launcher.check();
                }
                return launcher.software();
            }
        } catch (UnsatisfiedLinkError | NoClassDefFoundError e) {
            throw MachineFault.ofLibrary(e);
        }
    }

    /** What is installed here and runs for the program, as in {@link Software}. */
    public Map<String, String> software() throws IOException {
        return shared.program.recipe().kind() == Recipe.Kind.PROCESSOR ? processor.software() : shared.software();
    }

    /**
     * Makes sure that the program can be started here. It runs on no file.
     *
     * @throws IllegalArgumentException with a message for the user, if it cannot
     */
    public void check() throws IOException, InterruptedException {
        Slot slot = take();
        try {
            slot.runner.check();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    e.getMessage()
                            + warning().map(text -> "\nNote that " + text).orElse(""),
                    e);
        } finally {
            release(slot);
            leave();
        }
    }

    /** For the calls of one slot, until it is closed. */
    public Calls calls() throws IOException {
        if (!shared.program.sharesDirectory()) {
            return new SeparateCalls(this, shared.program.concurrency());
        }
        try {
            Slot slot = take();
            Runnable done = () -> {
                release(slot);
                leave();
            };
            return shared.program.concurrency() > 1 ? new ConcurrentCalls(slot, done) : new QueuedCalls(slot, done);
        } catch (InterruptedException e) {
            throw new InterruptedIOException(e.getMessage());
        }
    }

    /**
     * Calls the program once, in a directory of its own: on one unit, or on a batch of them. A failure of the program
     * is a result, not an
     * exception.
     *
     * @throws MachineFault if the machine is at fault; the attempt does not count
     * @throws IOException unchanged, if the writer of an input throws one of its own
     * @throws InterruptedException if it is stopped before the program has its files, the thread is interrupted or the
     *     launcher closed; the processes are gone by then
     */
    Attempt run(List<CallUnit> units, AttemptControl control) throws IOException, InterruptedException {
        AttemptFindings findings = new AttemptFindings(shared.scratch.space);
        try {
            control.begin(findings);
            return run(units, control, findings);
        } finally {
            control.endInterrupts();
        }
    }

    /** The same with the program's own limits, from no checkpoint, and with no means to stop it gently. */
    public Attempt run(List<CallUnit> units) throws IOException, InterruptedException {
        Attempt attempt =
                run(units, new AttemptControl(shared.program.timeout(), shared.program.memoryPerFile(), List.of()));
        if (attempt.stop().isPresent()) {
            attempt.close();
            throw new InterruptedException("all of tarmill's processes were told to end");
        }
        return attempt;
    }

    private Attempt run(List<CallUnit> units, AttemptControl control, AttemptFindings findings)
            throws IOException, InterruptedException {
        CallInput input = CallInput.of(shared.program, units);
        Slot slot;
        try {
            slot = take();
        } catch (MachineFault e) {
            failIfDiskWasFull(findings, e);
            return new Attempt(new Placeholders(input, 0), findings, List.of(), call -> "", () -> {});
        }
        Attempt attempt = null;
        try {
            Placeholders call = new Placeholders(input, slot.number);
            List<List<AttemptOutput>> outputs = List.of();
            try {
                outputs = runIn(slot, call, control, findings);
                failIfDiskWasFull(findings, null);
            } catch (MachineFault e) {
                failIfDiskWasFull(findings, e);
            }
            if (findings.failure == Cause.DISK) {
                outputs = List.of();
                findings.saving.checkpoint = List.of();
                slot.reset();
            }
            attempt = new Attempt(call, findings, outputs, slot.runner::commandLine, () -> release(slot));
            return attempt;
        } finally {
            if (attempt == null) {
                release(slot);
            }
            leave();
        }
    }

    private List<List<AttemptOutput>> runIn(
            Slot slot, Placeholders call, AttemptControl control, AttemptFindings findings)
            throws IOException, InterruptedException {
        try {
            return slot.runner.run(call, control, findings);
        } catch (UnreadInput e) {
            if (!InPlaceFailure.isBadInput(e.failure)) {
                throw e.failure;
            }
            findings.fail(Cause.BAD_INPUT, String.valueOf(e.failure.getMessage()));
            return List.of();
        } catch (IOException e) {
            shared.throwIfInterrupted();
            throw MachineFault.ofScratch(e);
        }
    }

    /** A full disk explains whatever else came of the attempt, a success too. Any other fault is thrown. */
    private void failIfDiskWasFull(AttemptFindings findings, @Nullable MachineFault fault) throws MachineFault {
        if (fault != null) {
            findings.disk.heard(String.valueOf(fault.getMessage()));
        }
        if (findings.metFullDisk()) {
            findings.failure = null;
            findings.stop = null;
            findings.fail(Cause.DISK, shared.scratch.space.filledAlone());
        } else if (fault != null) {
            throw fault;
        }
    }

    private synchronized Slot take() throws IOException, InterruptedException {
        shared.throwIfInterrupted();
        Map.Entry<Integer, Slot> lowest = free.pollFirstEntry();
        if (lowest == null) {
            int number = numbers.next();
            try {
                slots.add(new Slot(shared, slots.size() + 1, number, runners));
            } catch (IOException e) {
                throw MachineFault.ofScratch(e);
            }
        }
        running++;
        return lowest == null ? slots.get(slots.size() - 1) : lowest.getValue();
    }

    private void release(Slot slot) {
        slot.clear();
        synchronized (this) {
            free.put(slot.number, slot);
        }
    }

    private synchronized void leave() {
        running--;
        if (shared.closing) {
            notifyAll();
        }
    }

    /** Interrupts the attempts that are running, ends the resident programs and removes the scratch. */
    @Override
    public synchronized void close() {
        if (shared.closing) {
            return;
        }
        shared.closing = true;
        boolean interrupted = Thread.interrupted();
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(10);
        while (running > 0 && System.nanoTime() - deadline < 0) {
            try {
                wait(100);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        slots.forEach(Slot::windDown);
        slots.forEach(Slot::close);
        shared.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
