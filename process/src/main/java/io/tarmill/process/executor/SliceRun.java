package io.tarmill.process.executor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.runner.Calls;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.process.protocol.SliceProgress;
import io.tarmill.process.protocol.Steering;
import io.tarmill.store.catalog.InputReader;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One slice on its executor, as other threads see and steer it. */
final class SliceRun {
    /** Between two looks at the steering. */
    static final long LONGEST_WAIT_MILLIS = 100;

    /** The slice's way to the driver. */
    interface Reporter {
        void checkIn(SliceRun slice);

        void stored(Message.Stored pack) throws IOException;

        /** Tells the user, once for each topic. */
        void notify(String topic, String text);

        void halt(String why) throws IOException;

        Message.Turn turn() throws IOException;

        void notNow(Message.NotNow call) throws IOException;
    }

    final Slice slice;
    final Reporter driver;
    final SliceCalls calls;
    private final Assignment assignment;
    private final AtomicBoolean tending = new AtomicBoolean();
    private volatile Steering steering;
    private volatile @Nullable SliceWork work;
    /** The calls that have begun and not been judged. */
    private final Map<AttemptControl, RunningCall> begun = new ConcurrentHashMap<>();

    SliceRun(Slice slice, Assignment assignment, Steering steering, Reporter driver) {
        this.slice = slice;
        this.assignment = assignment;
        this.steering = steering;
        this.driver = driver;

        calls = new SliceCalls(slice, assignment.filesPerCall());
    }

    static SliceFault faultOf(Exception e) {
        return new SliceFault(
                requireNonNullElse(e.getMessage(), e.toString()),
                e instanceof IOException && !(e instanceof MachineFault),
                e instanceof InPlaceFailure failure && failure.reason == InPlaceFailure.Reason.CHANGED
                        ? failure.file
                        : null);
    }

    SliceProgress progress() {
        return calls.progress(running().stream().map(RunningCall::progress).toList());
    }

    /** Not those that wait for their turn in a program's pipe. */
    List<RunningCall> running() {
        return begun.values().stream().filter(call -> !call.control.isWaiting()).toList();
    }

    boolean isIdle() {
        return begun.isEmpty();
    }

    /** See {@link SliceCalls#keep}. */
    boolean keep(int files) {
        return calls.keep(files);
    }

    /** Called now and then. What takes time is left to the {@code helpers}. */
    void obey(Steering now, Executor helpers) {
        steering = now;
        begun.values().forEach(call -> call.obey(now));
        List<RunningCall> running = running();
        SliceWork going = work;
        if (going == null) {
            return;
        }
        long shortest = running.stream().mapToLong(RunningCall::millis).min().orElse(0);
        // A program that has been told to stop may outlast this process.
        boolean store = going.results.isHeldUp(shortest)
                || (going.results.holdsAny() && running.stream().anyMatch(call -> call.control.reason() != null));
        if ((store || running.stream().anyMatch(call -> call.hasAnyOf(now.followed()))) && !tending.getAndSet(true)) {
            helpers.execute(() -> {
                try {
                    if (store) {
                        going.results.store();
                    }
                    running.forEach(call -> call.publish(going.live, now.followed(), ""));
                } catch (IOException e) {
                    // The slice's own thread meets it next.
                } finally {
                    tending.set(false);
                }
            });
        }
    }

    Message.Finished run(Storage storage, Launcher launcher) throws IOException {
        try (InputReader reader = CallInputs.reader(storage, assignment)) {
            if (slice.pack().isEmpty()) {
                return new Message.Finished(slice.id(), null, probe(reader, storage, launcher), null);
            }
            try (SliceWork going = new SliceWork(this, assignment, storage, reader, launcher)) {
                work = going;
                return going.callAll();
            }
        }
    }

    Steering steering() {
        return steering;
    }

    void begin(RunningCall call, Calls with) {
        begun.put(call.control, call);
        call.obey(steering);
        with.begin(call.inputs.units, call.control);
    }

    /** Returns the call, which is steered no more. */
    RunningCall end(Calls.Ended ended) {
        return requireNonNull(begun.remove(ended.control()));
    }

    /** Getting as far as a checkpoint, or as a service's "not now", shows that the machine works. */
    private List<Outcome> probe(InputReader reader, Storage storage, Launcher launcher) throws IOException {
        SliceTurns turns = new SliceTurns(this);
        for (long wait = turns.take(); wait != 0; wait = turns.take()) {
            if (wait < 0 || steering.halt() != Steering.Halt.NO) {
                return List.of();
            }
            Threads.sleep(Math.min(wait, LONGEST_WAIT_MILLIS));
        }
        SliceCalls.Files files = calls.next(file -> true);
        try (Calls with = launcher.calls()) {
            begin(new RunningCall(files, new CallInputs(files.items(), reader, assignment), null, storage), with);
            Calls.Ended ended = null;
            while (ended == null) {
                ended = with.next(LONGEST_WAIT_MILLIS);
            }
            RunningCall call = end(ended);
            long start = call.control.startMillis();
            try (Attempt probe = ended.attempt()) {
                if (ended.fault() != null) {
                    throw ended.fault();
                } else if (probe == null) {
                    return List.of();
                } else if (AttemptOutcomes.asksForRestart(probe, assignment.program())
                        || probe.later().isPresent()) {
                    return List.of(new Outcome(call.numbers().get(0), null, 0, "", start, probe.wallMillis(), -1, -1));
                }
                return probe.stop().isPresent()
                        ? List.of()
                        : AttemptOutcomes.of(call.inputs.units, probe, start, Consequence.PLAIN);
            }
        }
    }
}
