package io.tarmill.process.executor;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.process.protocol.Allowance;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceFault;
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
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The calls of a slice that is no probe: it makes each, judges it, and has it stored. For one thread. */
final class SliceWork implements Closeable {
    final SliceResults results;
    final LiveFiles live;
    private final SliceRun run;
    private final Slice slice;
    private final Assignment assignment;
    private final Storage storage;
    private final Launcher launcher;
    private final SliceInputs inputs;

    /** Whether it begins no further call. */
    private boolean ending;

    private boolean metFullDisk;
    private int checkpoints;
    private Restarts restarts = new Restarts();

    SliceWork(SliceRun run, Assignment assignment, Storage storage, Launcher launcher) throws IOException {
        this.run = run;
        this.assignment = assignment;
        this.storage = storage;
        this.launcher = launcher;
        slice = run.slice;
        inputs = new SliceInputs(storage, assignment);
        live = new LiveFiles(storage, assignment.live());
        results = new SliceResults(storage, slice, assignment, run.driver::stored);
    }

    Message.Finished callAll() throws IOException {
        SliceFault fault = null;
        while (fault == null && !ending && run.steering().halt() == Steering.Halt.NO && !results.isDue()) {
            List<Slice.Item> items = run.calls.next(item -> item.single() || isCancelled(item));
            if (items.isEmpty()) {
                break;
            } else if (isCancelled(items.get(0))) {
                finish(1, false);
            } else {
                fault = call(items);
            }
        }
        return results.finish(run.calls.finished(), fault, metFullDisk);
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(results, inputs);
    }

    /** Returns a fault that leaves the pack sound, so that the files before it are kept; throws any other. */
    private @Nullable SliceFault call(List<Slice.Item> items) throws IOException {
        if (slice.watched()) {
            run.driver.checkIn(run);
        }
        SliceFault noRoom = slice.alone() ? lackOfRoom() : null;
        if (noRoom != null) {
            return noRoom;
        }
        Slice.Item first = items.get(0);
        SavedCheckpoint from = restarts.newest() == null ? first.checkpoint() : restarts.newest();
        List<CallUnit> units = List.of();
        RunningCall call;
        Attempt attempt;
        try {
            units = inputs.forOneCall(items);
            call = new RunningCall(
                    units, first.allowance(), from == null ? List.of() : CheckpointPack.read(storage, from));
            call.control.doubleInterval(restarts.doublings());
            attempt = run.attempt(call, units, launcher);
        } catch (IOException e) {
            if (e instanceof DamagedException damage
                    && from != null
                    && damage.finding().contains(from.pack())) {
                Consequence consequence = new Consequence(Consequence.Effect.DROPS_CHECKPOINT, from.pack(), null);
                store(
                        units,
                        List.of(Outcome.unmeasured(first.number(), Cause.BAD_INPUT, damage.finding(), consequence)),
                        null);
                return null;
            }
            return SliceRun.faultOf(e).at(first.name());
        }
        try (attempt) {
            if (call.hasAnyOf(run.steering().followed())) {
                call.publish(
                        live,
                        run.steering().followed(),
                        attempt == null ? "stopped" : attempt.failure().isEmpty() ? "succeeded" : attempt.detail());
            }
            StopReason stop = attempt == null
                    ? requireNonNullElse(call.control.reason(), StopReason.LEAVING)
                    : attempt.stop().orElse(null);
            ending = stop == StopReason.LEAVING || stop == StopReason.LOW_MEMORY;
            if (attempt != null) {
                judge(units, attempt, call.startMillis, first.allowance(), from);
            }
        } finally {
            run.endCall();
        }
        return metFullDisk ? lackOfRoom() : null;
    }

    private void judge(
            List<CallUnit> units, Attempt attempt, long start, Allowance allowance, @Nullable SavedCheckpoint from)
            throws IOException {
        Optional<String> original = inputs.changedOriginal();
        if (original.isPresent()) {
            ending = true;
            run.driver.halt(original.get() + " has changed while the program had a link to it, so that result is"
                    + " dropped. Restore the file, and leave out --link-inputs if the program writes to its input");
            return;
        }
        Optional<String> changed = attempt.changedShipped().stream()
                .filter(assignment.shippedByWord()::contains)
                .findFirst();
        if (changed.isPresent()) {
            ending = true;
            run.driver.halt(
                    "the program changes " + changed.get() + ", which was shipped because the command names it, so"
                            + " what that file holds would enter every result. If it is left from an earlier"
                            + " run, delete it; if"
                            + " each file is to begin with it, add --files " + ShellWords.quote(changed.get()));
            return;
        } else if (!attempt.unkept().isEmpty()) {
            run.driver.notify(
                    "unkept",
                    "the program writes files that nothing keeps, such as " + attempt.unkept()
                            + ". --output keeps one");
        }
        if (attempt.failure().isPresent() && units.size() > 1) {
            if (attempt.stop().isEmpty()) {
                run.calls.halve(units.size());
            }
            return;
        } else if (!slice.alone() && attempt.failure().equals(Optional.of(Cause.DISK))) {
            metFullDisk = true;
            ending = true;
            return;
        }
        SavedCheckpoint saved = attempt.saving().checkpoint.isEmpty()
                ? null
                : CheckpointPack.write(
                                storage,
                                PackNames.after(slice.pack(), assignment.checkpoints(), ++checkpoints),
                                attempt.saving().checkpoint,
                                from)
                        .orElse(null);
        AttemptOutcomes.lostWork(attempt, assignment.program()).ifPresent(text -> run.driver.notify(text, text));
        boolean again = AttemptOutcomes.asksForRestart(attempt, assignment.program());
        Optional<String> hopeless = again ? restarts.after(attempt, saved) : Optional.empty();
        Consequence.Effect effect = hopeless.isPresent()
                ? Consequence.Effect.FINAL
                : AttemptOutcomes.effectOf(attempt, allowance, assignment.program());
        if (effect == Consequence.Effect.UNCOUNTED && saved == null) {
            return;
        }
        Consequence consequence = new Consequence(effect, from == null ? "" : from.pack(), saved);
        List<Outcome> outcomes = hopeless.map(why -> AttemptOutcomes.of(units, attempt, start, consequence, why))
                .orElseGet(() -> AttemptOutcomes.of(units, attempt, start, consequence));
        if (again && saved != null) {
            results.add(units, outcomes, attempt, run.calls.finished());
            results.store();
        } else {
            store(units, outcomes, attempt);
        }
    }

    /** The slice is done with these units. One that has saved its state or was cancelled is heard of at once. */
    private void store(List<CallUnit> units, List<Outcome> outcomes, @Nullable Attempt attempt) throws IOException {
        Outcome first = outcomes.get(0);
        results.add(
                units,
                outcomes.stream().map(inputs::identified).toList(),
                attempt,
                run.calls.finished() + units.size());
        if (first.consequence().saved() != null || first.cause() == Cause.CANCELLED) {
            results.store();
        }
        finish(units.size(), !first.succeeded());
    }

    private void finish(int files, boolean failed) {
        run.endCall();
        run.calls.finish(files, failed);
        restarts = new Restarts();
    }

    private boolean isCancelled(Slice.Item item) {
        return run.steering().cancelled().contains(item.number());
    }

    private @Nullable SliceFault lackOfRoom() throws InterruptedIOException {
        try {
            launcher.requireRoom();
            return null;
        } catch (MachineFault e) {
            return SliceRun.faultOf(e);
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
    }
}
