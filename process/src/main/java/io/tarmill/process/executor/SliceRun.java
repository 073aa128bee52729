package io.tarmill.process.executor;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.process.protocol.Allowance;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.process.protocol.SliceProgress;
import io.tarmill.process.protocol.Steering;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.SavedCheckpoint;
import io.tarmill.store.pack.DamagedException;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.result.CheckpointPack;
import io.tarmill.store.workspace.LiveFiles;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One slice on its executor: calls the program on file after file, and has the attempts stored. */
final class SliceRun {
    /** The slice's way to the driver. */
    interface Reporter {
        void checkIn(SliceRun slice);

        void stored(Message.Stored pack) throws IOException;

        /** Tells the user, once for each topic. */
        void notify(String topic, String text);

        void halt(String why) throws IOException;
    }

    private final Slice slice;
    private final Assignment assignment;
    private final Program program;
    private final Reporter driver;
    private final SliceCalls calls;
    private final AtomicBoolean tending = new AtomicBoolean();
    private volatile Steering steering;
    private volatile @Nullable Work work;
    private volatile @Nullable RunningCall inHand;

    /** Whether it begins no further call. */
    private volatile boolean ending;

    private boolean metFullDisk;
    private int checkpoints;

    private Restarts restarts = new Restarts();

    /** What a slice that is no probe works with. */
    private record Work(Storage storage, Launcher launcher, SliceInputs inputs, SliceResults results, LiveFiles live) {}

    SliceRun(Slice slice, Assignment assignment, Steering steering, Reporter driver) {
        this.slice = slice;
        this.assignment = assignment;
        this.steering = steering;
        this.driver = driver;
        program = assignment.program();
        calls = new SliceCalls(slice, assignment.filesPerCall());
    }

    static SliceFault faultOf(Exception e) {
        return new SliceFault(
                requireNonNullElse(e.getMessage(), e.toString()),
                e instanceof IOException && !(e instanceof MachineFault));
    }

    SliceProgress progress() {
        RunningCall call = inHand;
        return calls.progress(call == null ? null : call.progress());
    }

    @Nullable
    RunningCall inHand() {
        return inHand;
    }

    /** See {@link SliceCalls#keep}. */
    boolean keep(int files) {
        return calls.keep(files);
    }

    /** Called now and then. What takes time is left to the {@code helpers}. */
    void obey(Steering now, Executor helpers) {
        steering = now;
        RunningCall call = inHand;
        Work begun = work;
        if (call != null) {
            call.obey(now);
        }
        if (call == null || begun == null) {
            return;
        }
        // A program that has been told to stop may outlast this process.
        boolean store = begun.results().isHeldUp(call.millis())
                || (call.control.reason() != null && begun.results().holdsAny());
        if ((store || call.hasAnyOf(now.followed())) && !tending.getAndSet(true)) {
            helpers.execute(() -> {
                try {
                    if (store) {
                        begun.results().store();
                    }
                    call.publish(begun.live(), now.followed(), "");
                } catch (IOException e) {
                    // The slice's own thread meets it next.
                } finally {
                    tending.set(false);
                }
            });
        }
    }

    Message.Finished run(Storage storage, Launcher launcher) throws IOException {
        SliceInputs inputs = new SliceInputs(storage, program);
        if (slice.pack().isEmpty()) {
            return new Message.Finished(slice.id(), null, probe(inputs, launcher), null);
        }
        try (SliceResults results = new SliceResults(storage, slice, assignment, driver::stored)) {
            Work begun = new Work(storage, launcher, inputs, results, new LiveFiles(storage, assignment.live()));
            work = begun;
            SliceFault fault = null;
            while (fault == null && !ending && steering.halt() == Steering.Halt.NO && !results.isDue()) {
                List<Slice.Item> files = calls.next(file -> file.single() || isCancelled(file));
                if (files.isEmpty()) {
                    break;
                } else if (isCancelled(files.get(0))) {
                    finish(1, false);
                } else {
                    fault = call(files, begun);
                }
            }
            return results.finish(calls.finished(), fault, metFullDisk);
        }
    }

    /** Getting as far as a checkpoint shows that the machine works. */
    private List<Outcome> probe(SliceInputs inputs, Launcher launcher) throws IOException {
        List<CallUnit> units = inputs.forOneCall(calls.next(file -> true));
        RunningCall call = new RunningCall(units, slice.files().get(0).allowance(), List.of());
        try (Attempt probe = attempt(call, units, launcher)) {
            if (probe != null && AttemptOutcomes.asksForRestart(probe, program)) {
                return List.of(
                        new Outcome(call.files.get(0), null, 0, "", call.startMillis, probe.wallMillis(), -1, -1));
            }
            return probe == null || probe.stop().isPresent()
                    ? List.of()
                    : AttemptOutcomes.of(units, probe, call.startMillis, Consequence.PLAIN);
        }
    }

    /** Returns a fault that leaves the pack sound, so that the files before it are kept; throws any other. */
    private @Nullable SliceFault call(List<Slice.Item> files, Work with) throws IOException {
        if (slice.watched()) {
            driver.checkIn(this);
        }
        SliceFault noRoom = slice.alone() ? lackOfRoom(with.launcher()) : null;
        if (noRoom != null) {
            return noRoom;
        }
        Slice.Item first = files.get(0);
        SavedCheckpoint from = restarts.newest() == null ? first.checkpoint() : restarts.newest();
        List<CallUnit> units = List.of();
        RunningCall call;
        Attempt attempt;
        try {
            units = with.inputs().forOneCall(files);
            call = new RunningCall(
                    units, first.allowance(), from == null ? List.of() : CheckpointPack.read(with.storage(), from));
            call.control.doubleInterval(restarts.doublings());
            attempt = attempt(call, units, with.launcher());
        } catch (IOException e) {
            if (e instanceof DamagedException damage
                    && from != null
                    && damage.finding().contains(from.pack())) {
                Consequence sequel = new Consequence(Consequence.Effect.DROPS_CHECKPOINT, from.pack(), null);
                store(
                        units,
                        List.of(Outcome.unmeasured(first.number(), Cause.BAD_INPUT, damage.finding(), sequel)),
                        null,
                        with);
                return null;
            }
            SliceFault fault = faultOf(e);
            return new SliceFault("at " + first.name() + ": " + fault.message(), fault.ofStorage());
        }
        try (attempt) {
            if (call.hasAnyOf(steering.followed())) {
                call.publish(
                        with.live(),
                        steering.followed(),
                        attempt == null ? "stopped" : attempt.failure().isEmpty() ? "succeeded" : attempt.detail());
            }
            StopReason stop = attempt == null
                    ? requireNonNullElse(call.control.reason(), StopReason.LEAVING)
                    : attempt.stop().orElse(null);
            ending = stop == StopReason.LEAVING || stop == StopReason.LOW_MEMORY;
            if (attempt != null) {
                judge(units, attempt, call.startMillis, first.allowance(), from, with);
            }
        } finally {
            inHand = null;
        }
        return metFullDisk ? lackOfRoom(with.launcher()) : null;
    }

    private void judge(
            List<CallUnit> units,
            Attempt attempt,
            long start,
            Allowance allowance,
            @Nullable SavedCheckpoint from,
            Work with)
            throws IOException {
        Optional<String> changed = attempt.changedShipped().stream()
                .filter(assignment.shippedByWord()::contains)
                .findFirst();
        if (changed.isPresent()) {
            ending = true;
            driver.halt("the program changes " + changed.get() + ", which was shipped because the command names it, so"
                    + " what that file holds would enter every result. If it is left from an earlier run, delete it; if"
                    + " each file is to begin with it, add --files " + ShellWords.quote(changed.get()));
            return;
        } else if (!attempt.unkept().isEmpty()) {
            driver.notify(
                    "unkept",
                    "the program writes files that nothing keeps, such as " + attempt.unkept()
                            + ". --output keeps one");
        }
        if (attempt.failure().isPresent() && units.size() > 1) {
            if (attempt.stop().isEmpty()) {
                calls.halve(units.size());
            }
            return;
        } else if (!slice.alone() && attempt.failure().equals(Optional.of(Cause.DISK))) {
            metFullDisk = true;
            ending = true;
            return;
        }
        SavedCheckpoint saved = attempt.checkpoint().isEmpty()
                ? null
                : CheckpointPack.write(
                                with.storage(),
                                PackNames.after(slice.pack(), assignment.checkpoints(), ++checkpoints),
                                attempt.checkpoint(),
                                from)
                        .orElse(null);
        AttemptOutcomes.lostWork(attempt, program).ifPresent(text -> driver.notify(text, text));
        boolean again = AttemptOutcomes.asksForRestart(attempt, program);
        Optional<String> hopeless = again ? restarts.after(attempt, saved) : Optional.empty();
        Consequence.Effect effect =
                hopeless.isPresent() ? Consequence.Effect.FINAL : AttemptOutcomes.effectOf(attempt, allowance, program);
        if (effect == Consequence.Effect.UNCOUNTED && saved == null) {
            return;
        }
        Consequence sequel = new Consequence(effect, from == null ? "" : from.pack(), saved);
        List<Outcome> outcomes = hopeless.map(why -> AttemptOutcomes.of(units, attempt, start, sequel, why))
                .orElseGet(() -> AttemptOutcomes.of(units, attempt, start, sequel));
        if (again && saved != null) {
            with.results().add(units, outcomes, attempt, calls.finished());
            with.results().store();
        } else {
            store(units, outcomes, attempt, with);
        }
    }

    /** The slice is done with these units. One that has saved its state or was cancelled is heard of at once. */
    private void store(List<CallUnit> units, List<Outcome> outcomes, @Nullable Attempt attempt, Work with)
            throws IOException {
        Outcome first = outcomes.get(0);
        with.results().add(units, outcomes, attempt, calls.finished() + units.size());
        if (first.sequel().saved() != null || first.cause() == Cause.CANCELLED) {
            with.results().store();
        }
        finish(units.size(), !first.succeeded());
    }

    private void finish(int files, boolean failed) {
        inHand = null;
        calls.finish(files, failed);
        restarts = new Restarts();
    }

    private boolean isCancelled(Slice.Item file) {
        return steering.cancelled().contains(file.number());
    }

    /** Runs the program; nothing if it was stopped before the program had its files. */
    private @Nullable Attempt attempt(RunningCall call, List<CallUnit> units, Launcher launcher) throws IOException {
        inHand = call;
        call.obey(steering);
        try {
            return launcher.run(units, call.control);
        } catch (InterruptedException | IOException e) {
            if (e instanceof IOException failure && call.control.reason() == null) {
                throw failure;
            }
            return null;
        } finally {
            // An interrupt would break the pack.
            Thread.interrupted();
        }
    }

    private static @Nullable SliceFault lackOfRoom(Launcher launcher) throws InterruptedIOException {
        try {
            launcher.requireRoom();
            return null;
        } catch (MachineFault e) {
            return faultOf(e);
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
    }
}
