package io.tarmill.process.executor;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.runner.Calls;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.process.protocol.Steering;
import io.tarmill.store.catalog.InputReader;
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
    private final InputReader reader;
    private final SliceTurns turns;

    /** Whether it begins no further call. */
    private boolean ending;

    /** One that leaves the pack sound, so that the files before it are kept. Any other is thrown. */
    private @Nullable SliceFault fault;

    private boolean metFullDisk;
    private int checkpoints;
    private Restarts restarts = new Restarts();

    SliceWork(SliceRun run, Assignment assignment, Storage storage, InputReader reader, Launcher launcher)
            throws IOException {
        this.run = run;
        this.assignment = assignment;
        this.storage = storage;
        this.launcher = launcher;
        slice = run.slice;
        this.reader = reader;
        turns = new SliceTurns(run);
        live = new LiveFiles(storage, assignment.live());
        results = new SliceResults(storage, slice, assignment, run.driver::stored);
    }

    Message.Finished callAll() throws IOException {
        try (Calls calls = launcher.calls()) {
            for (long wait = beginCalls(calls); wait > 0 || !run.isIdle(); wait = beginCalls(calls)) {
                Calls.Ended ended = calls.next(
                        wait > 0 ? Math.min(wait, SliceRun.LONGEST_WAIT_MILLIS) : SliceRun.LONGEST_WAIT_MILLIS);
                if (ended != null) {
                    settle(run.end(ended), ended);
                }
            }
        }
        return results.finish(run.calls.finished(), fault, metFullDisk);
    }

    @Override
    public void close() throws IOException {
        results.close();
    }

    /** Begins as many as can run now. Returns for how many milliseconds the next waits for its turn, or 0. */
    private long beginCalls(Calls calls) throws IOException {
        while ((run.isIdle() || (calls.hasRoom(!slice.watched() && !turns.arePaced()) && !run.calls.hasSuspects()))
                && goesOn()) {
            long wait = turns.take();
            if (wait != 0) {
                ending |= wait < 0;
                return wait;
            }
            SliceCalls.Files files = run.calls.next(item -> item.single() || isCancelled(item));
            if (files.items().isEmpty() || isCancelled(files.items().get(0))) {
                finish(files, false);
            } else {
                begin(files, calls);
            }
        }
        return 0;
    }

    private boolean goesOn() {
        return fault == null
                && !ending
                && run.steering().halt() == Steering.Halt.NO
                && run.calls.hasNext()
                && !results.isDue();
    }

    private void begin(SliceCalls.Files files, Calls calls) throws IOException {
        if (slice.watched()) {
            run.driver.checkIn(run);
        }
        fault = slice.alone() ? lackOfRoom() : null;
        SavedCheckpoint from = restarts.newest() == null ? files.items().get(0).checkpoint() : restarts.newest();
        CallInputs inputs = null;
        try {
            if (fault == null) {
                inputs = new CallInputs(files.items(), reader, assignment);
                RunningCall call = new RunningCall(run.calls.first(inputs.units.size(), files), inputs, from, storage);
                call.control.doubleInterval(restarts.doublings());
                run.begin(call, calls);
            }
        } catch (IOException e) {
            failed(files, inputs, from, e);
        }
    }

    private void failed(
            SliceCalls.Files files, @Nullable CallInputs inputs, @Nullable SavedCheckpoint from, IOException failure)
            throws IOException {
        Slice.Item first = files.items().get(0);
        if (failure instanceof DamagedException damage
                && inputs != null
                && from != null
                && damage.finding().contains(from.pack())) {
            Consequence consequence = new Consequence(Consequence.Effect.DROPS_CHECKPOINT, from.pack(), null);
            store(
                    files,
                    inputs,
                    List.of(Outcome.unmeasured(first.number(), Cause.BAD_INPUT, damage.finding(), consequence)),
                    null);
        } else if (fault == null) {
            fault = SliceRun.faultOf(failure).at(first.name());
        }
    }

    private void settle(RunningCall call, Calls.Ended ended) throws IOException {
        try (Attempt attempt = ended.attempt()) {
            StopReason stop =
                    attempt == null ? call.control.reason() : attempt.stop().orElse(null);
            ending |= stop == StopReason.LEAVING || stop == StopReason.LOW_MEMORY;
            if (attempt != null || stop != null) {
                call.publish(
                        live,
                        run.steering().followed(),
                        attempt == null ? "stopped" : attempt.failure().isEmpty() ? "succeeded" : attempt.detail());
            }
            if (ended.fault() != null) {
                failed(call.files, call.inputs, call.from, ended.fault());
            } else if (attempt != null) {
                judge(call, attempt);
            } else if (ended.suspect()) {
                run.calls.suspect(call.files);
            } else {
                run.calls.unbegin(call.files);
            }
        }
        fault = fault == null && metFullDisk ? lackOfRoom() : fault;
    }

    /** Whether the run has to halt, since no result of this program can be trusted. */
    private boolean halts(RunningCall call, Attempt attempt) throws IOException {
        Optional<String> original = call.inputs.changedOriginal();
        Optional<String> changed = attempt.changedShipped().isEmpty()
                ? Optional.empty()
                : attempt.changedShipped().stream()
                        .filter(assignment.shippedByWord()::contains)
                        .findFirst();
        if (original.isPresent()) {
            run.driver.halt(original.get() + " has changed while the program had a link to it, so that result is"
                    + " dropped. Restore the file, and leave out --link-inputs if the program writes to its input");
        } else if (changed.isPresent()) {
            run.driver.halt("the program changes " + changed.get() + ", which was shipped because the command names"
                    + " it, so what that file holds would enter every result. If it is left from an earlier run,"
                    + " delete it; if each file is to begin with it, add --files " + ShellWords.quote(changed.get()));
        }
        return original.isPresent() || changed.isPresent();
    }

    private void judge(RunningCall call, Attempt attempt) throws IOException {
        List<CallUnit> units = call.inputs.units;
        SavedCheckpoint from = call.from;
        long start = call.control.startMillis();
        if (!attempt.unkept().isEmpty()) {
            run.driver.notify(
                    "unkept",
                    "the program writes files that are not kept, such as " + attempt.unkept()
                            + ". To keep one, add --output");
        }
        if (!attempt.notice().isEmpty()) {
            run.driver.notify(attempt.notice().split(",", 2)[0], attempt.notice());
        }
        if (halts(call, attempt)) {
            ending = true;
            return;
        } else if (attempt.later().isPresent()) {
            turns.refused(call, attempt);
            finish(call.files, false);
            return;
        } else if (attempt.failure().isPresent() && units.size() > 1) {
            if (attempt.stop().isEmpty()) {
                run.calls.halve(call.files);
            } else {
                run.calls.repeat(call.files);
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
                : AttemptOutcomes.effectOf(attempt, call.allowance, assignment.program());
        if (effect == Consequence.Effect.UNCOUNTED && saved == null) {
            run.calls.repeat(call.files);
            return;
        }
        Consequence consequence = new Consequence(effect, from == null ? "" : from.pack(), saved);
        List<Outcome> outcomes = hopeless.map(why -> AttemptOutcomes.of(units, attempt, start, consequence, why))
                .orElseGet(() -> AttemptOutcomes.of(units, attempt, start, consequence));
        if (again && saved != null) {
            results.add(units, outcomes, attempt, run.calls.finished());
            results.store();
            run.calls.repeat(call.files);
        } else {
            store(call.files, call.inputs, outcomes, attempt);
        }
    }

    /** The slice is done with these units. One that has saved its state or was cancelled is heard of at once. */
    private void store(SliceCalls.Files files, CallInputs inputs, List<Outcome> outcomes, @Nullable Attempt attempt)
            throws IOException {
        Outcome first = outcomes.get(0);
        results.add(inputs.units, inputs.identified(outcomes), attempt, run.calls.finishedWith(files));
        if (first.consequence().saved() != null || first.cause() == Cause.CANCELLED) {
            results.store();
        }
        finish(files, !first.succeeded());
    }

    private void finish(SliceCalls.Files files, boolean failed) {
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
