package io.tarmill.process.executor;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.process.protocol.SliceProgress;
import io.tarmill.process.protocol.Steering;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One slice on its executor, as other threads see and steer it. */
final class SliceRun {
    /** The slice's way to the driver. */
    interface Reporter {
        void checkIn(SliceRun slice);

        void stored(Message.Stored pack) throws IOException;

        /** Tells the user, once for each topic. */
        void notify(String topic, String text);

        void halt(String why) throws IOException;
    }

    final Slice slice;
    final Reporter driver;
    final SliceCalls calls;
    private final Assignment assignment;
    private final AtomicBoolean tending = new AtomicBoolean();
    private volatile Steering steering;
    private volatile @Nullable SliceWork work;
    private volatile @Nullable RunningCall current;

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
        RunningCall call = current;
        return calls.progress(call == null ? null : call.progress());
    }

    @Nullable
    RunningCall current() {
        return current;
    }

    /** See {@link SliceCalls#keep}. */
    boolean keep(int files) {
        return calls.keep(files);
    }

    /** Called now and then. What takes time is left to the {@code helpers}. */
    void obey(Steering now, Executor helpers) {
        steering = now;
        RunningCall call = current;
        SliceWork begun = work;
        if (call != null) {
            call.obey(now);
        }
        if (call == null || begun == null) {
            return;
        }
        // A program that has been told to stop may outlast this process.
        boolean store =
                begun.results.isHeldUp(call.millis()) || (call.control.reason() != null && begun.results.holdsAny());
        if ((store || call.hasAnyOf(now.followed())) && !tending.getAndSet(true)) {
            helpers.execute(() -> {
                try {
                    if (store) {
                        begun.results.store();
                    }
                    call.publish(begun.live, now.followed(), "");
                } catch (IOException e) {
                    // The slice's own thread meets it next.
                } finally {
                    tending.set(false);
                }
            });
        }
    }

    Message.Finished run(Storage storage, Launcher launcher) throws IOException {
        if (slice.pack().isEmpty()) {
            try (SliceInputs inputs = new SliceInputs(storage, assignment)) {
                return new Message.Finished(slice.id(), null, probe(inputs, launcher), null);
            }
        }
        try (SliceWork begun = new SliceWork(this, assignment, storage, launcher)) {
            work = begun;
            return begun.callAll();
        }
    }

    Steering steering() {
        return steering;
    }

    void endCall() {
        current = null;
    }

    /** Getting as far as a checkpoint shows that the machine works. */
    private List<Outcome> probe(SliceInputs inputs, Launcher launcher) throws IOException {
        List<CallUnit> units = inputs.forOneCall(calls.next(file -> true));
        RunningCall call = new RunningCall(units, slice.units().get(0).allowance(), List.of());
        try (Attempt probe = attempt(call, units, launcher)) {
            if (probe != null && AttemptOutcomes.asksForRestart(probe, assignment.program())) {
                return List.of(
                        new Outcome(call.files.get(0), null, 0, "", call.startMillis, probe.wallMillis(), -1, -1));
            }
            return probe == null || probe.stop().isPresent()
                    ? List.of()
                    : AttemptOutcomes.of(units, probe, call.startMillis, Consequence.PLAIN);
        }
    }

    /** Runs the program; nothing if it was stopped before the program had its files. */
    @Nullable
    Attempt attempt(RunningCall call, List<CallUnit> units, Launcher launcher) throws IOException {
        current = call;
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
}
