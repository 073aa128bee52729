package io.tarmill.exec.runner;

import static java.util.Objects.requireNonNull;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.os.Capacity;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.os.UnsentBytes;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Cause;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calls of a resident program that has one directory for all of them, and so can be sent several. */
abstract class ResidentCalls implements Calls, ChildProcess.Sink, ReplyReader.Listener {
    private static final int TICK_MILLIS = 20;
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS);

    /** An input in memory may take half of what the machine has. */
    private static final long MOST_BYTES = Capacity.memory() / 2;

    final Slot slot;
    final ResidentRunner runner;

    /** By their ids, in their order, until they end. */
    final Map<Long, SentCall> sent = new LinkedHashMap<>();

    /** Set while any is {@link #sent}. */
    @SuppressWarnings("NullAway.Init")
    ResidentProcess process;

    /** What is learnt of the process as a whole. A failure here ends it. */
    @SuppressWarnings("NullAway.Init")
    AttemptFindings whole;

    private final Runnable release;
    private final Deque<Ended> ended = new ArrayDeque<>();
    private @Nullable LimitMonitor monitor;
    private boolean directoryReady;
    private long lastTick = System.nanoTime();
    private long lastHeard = lastTick;

    ResidentCalls(Slot slot, Runnable release) {
        this.slot = slot;
        this.release = release;
        runner = (ResidentRunner) slot.runner;
    }

    /** A process is there, that may not be the last one. */
    abstract void attach();

    /** What the next request has for its mark. */
    abstract String mark();

    abstract void wasSent(SentCall call);

    /** Takes what the process writes to stdout or stderr. */
    abstract void printed(int stream, byte[] bytes, int count) throws IOException;

    /** The requests have been sent, as far as the pipe takes them. */
    void beforeListening() {}

    /** Ends the calls that have been answered. */
    abstract void collect() throws IOException, InterruptedException;

    /** Holds the running calls to their limits. */
    abstract void watch() throws IOException, InterruptedException;

    /** The calls that the program is at. */
    abstract Collection<SentCall> running();

    @Override
    public final void begin(List<CallUnit> units, AttemptControl control) {
        SentCall call = new SentCall(slot, units, control);
        try {
            try {
                control.begin(call.findings);
                send(call);
            } finally {
                control.endInterrupts();
            }
            if (call.findings.failure != null) {
                ended.add(Ended.with(control, call.asAttempt()));
            }
        } catch (InterruptedException | IOException e) {
            call.close();
            ended.add(Ended.after(control, e));
        }
    }

    private void send(SentCall call) throws IOException, InterruptedException {
        if (sent.isEmpty() && !prepare(call)) {
            return;
        }
        long most = call.control.memory > 0 ? Math.min(call.control.memory, MOST_BYTES) : MOST_BYTES;
        call.id = process.nextId();
        try {
            boolean ahead = !sent.isEmpty() && !mark().isEmpty();
            new ResidentRequest(call.id, slot.shared.program, call.files, runner.directory.path(), null, mark(), ahead)
                    .writeTo(process.child.unsent, most);
        } catch (ResidentRequest.TooLarge | UnsentBytes.NoRoom e) {
            call.findings.fail(
                    Cause.MEMORY,
                    "it does not fit in the " + Words.size(most)
                            + " that an input may take with --in-memory. Cut it with --split, or let the"
                            + " function take a path");
            return;
        } catch (InPlaceFailure e) {
            if (!InPlaceFailure.isBadInput(e)) {
                throw e;
            }
            call.findings.fail(Cause.BAD_INPUT, String.valueOf(e.getMessage()));
            return;
        }
        sent.put(call.id, call);
        wasSent(call);
    }

    /** Returns whether the program is ready. If not, the call's findings say why. */
    private boolean prepare(SentCall call) throws MachineFault, InterruptedException {
        try {
            if (!directoryReady) {
                runner.directory.installShipped();
                directoryReady = true;
            }
            ResidentProcess ready = runner.ready(call.findings, call.control.memory);
            if (ready != null && (ready != process || monitor == null)) {
                process = ready;
                whole = new AttemptFindings(slot.shared.scratch.space);
                monitor = new LimitMonitor(slot.shared, whole, ready.child.pid, () -> null, call.control.memory);
                attach();
            }
            runner.stopIfSpoilt();
            lastHeard = System.nanoTime();
            return ready != null;
        } catch (IOException e) {
            slot.shared.throwIfInterrupted();
            throw MachineFault.ofScratch(e);
        }
    }

    @Override
    public final @Nullable Ended next(long millis) throws IOException {
        if (!sent.isEmpty() && !ended.isEmpty()) {
            process.child.send();
        } else if (ended.isEmpty() && sent.isEmpty()) {
            Threads.sleep(millis);
        } else if (ended.isEmpty()) {
            try {
                listen((int) Math.min(millis, TICK_MILLIS));
            } catch (InterruptedException | IOException e) {
                Exception failure = e instanceof IOException io ? MachineFault.ofScratch(io) : e;
                runner.close();
                dropAll(call -> Ended.after(call.control, failure));
            }
        }
        return ended.poll();
    }

    private void listen(int millis) throws IOException, InterruptedException {
        long away = System.nanoTime() - lastHeard;
        if (away > TICK_NANOS) {
            running().forEach(call -> call.unheardMillis += Math.min(away / 1_000_000, call.control.millis()));
        }
        process.child.send();
        beforeListening();
        boolean alive = process.child.pump(millis, this);
        slot.shared.throwIfInterrupted();
        if (!alive) {
            process.child.drain(this);
        }
        collect();
        if (!sent.isEmpty() && System.nanoTime() - lastTick > TICK_NANOS && alive) {
            lastTick = System.nanoTime();
            requireNonNull(monitor).checkMemory();
            for (SentCall call : running()) {
                call.findings.memory = whole.memory;
                call.findings.peakMemory = Math.max(call.findings.peakMemory, whole.memory);
            }
            watch();
        }
        if (!sent.isEmpty() && (!alive || whole.failure != null)) {
            endProcess(false);
        } else if (whole.failure != null) {
            runner.stop();
        }
        lastHeard = System.nanoTime();
    }

    @Override
    public final void accept(int stream, byte[] bytes, int count) throws IOException {
        if (stream == ReplyReader.REPLIES) {
            process.replies.accept(bytes, count, this);
        } else {
            printed(stream, bytes, count);
        }
    }

    @Override
    public final OutputStream targetOf(ResidentReply reply, ResidentReply.Payload payload) {
        SentCall call = sent.get(reply.id);
        return call == null ? OutputStream.nullOutputStream() : call.answer.targetOf(reply, payload);
    }

    @Override
    public void heard(ResidentReply reply) {
        SentCall call = sent.get(reply.id);
        if (call == null || call.answer.last() != null) {
            broke("a reply has the \"id\" " + reply.id + ", which is that of no open request");
        } else {
            call.answer.heard(reply);
        }
    }

    @Override
    public final void broke(String why) {
        whole.fail(Cause.EXIT, why);
    }

    /** For calls that have been answered. One that has met a scheduler's signal may have been cut short. */
    final void end(List<SentCall> calls) throws IOException, InterruptedException {
        boolean signalled =
                slot.shared.watchdog.wereAllSignalled(0, calls.get(0).control.millis(), false);
        for (SentCall call : calls) {
            if (signalled) {
                call.findings.stopped(StopReason.LEAVING);
            }
            end(call);
        }
    }

    private void end(SentCall call) throws IOException {
        if (sent.size() == 1) {
            lookAtDirectory(call.findings);
        }
        ResidentReply last = call.answer.last();
        if (call.suspect || (last != null && last.skipped)) {
            call.close();
            ended.add(Ended.uncounted(call.control, call.suspect));
        } else {

            call.findings.peakMemory = Math.max(call.findings.peakMemory, whole.memory);
            ended.add(Ended.with(call.control, call.asAttempt()));
        }
        sent.remove(call.id);
    }

    /** Only when no call is running can a file be told from one that is in use. */
    private void lookAtDirectory(AttemptFindings findings) throws IOException {
        runner.directory.scan().keySet().stream()
                .sorted()
                .findFirst()
                .ifPresent(path ->
                        findings.notice = "the function leaves files in its directory, such as " + path + ", and with "
                                + (slot.shared.program.recipe().inMemory() ? "--in-memory" : "--concurrency")
                                + " nothing keeps them. Return their bytes, and name them with --returns");
        findings.changedShipped = runner.directory.changedShipped();
        runner.directory.clear();
        directoryReady = false;
    }

    /**
     * Ends the process, {@code gently} or at once. A call that was running alone is to blame, and so is none if there
     * were several.
     */
    final void endProcess(boolean gently) throws IOException, InterruptedException {
        List<SentCall> running = List.copyOf(running());
        SentCall first = running.get(0);
        if (gently) {
            new Grace(process.child, first.control, slot.shared).await(true, this, () -> first.answer.last() != null);
        }
        process.child.endTree();
        boolean signalled =
                !gently && slot.shared.watchdog.wereAllSignalled(process.child.status(), first.control.millis(), false);
        for (SentCall call : running) {
            StopReason reason = signalled ? StopReason.LEAVING : call.control.reason();
            if (reason != null) {
                call.findings.stopped(reason);
            } else if (whole.failure != null) {
                call.findings.fail(whole.failure, whole.detail);
            }
            call.suspect |= running.size() > 1 && call.findings.stop == null;
            call.findings.wallMillis = call.control.millis();
            process.endWithoutReply(call.findings, false);
            end(call);
        }
        dropAll(call -> Ended.uncounted(call.control, false));
        runner.stop();
    }

    private void dropAll(Function<SentCall, Ended> how) {
        for (SentCall call : sent.values()) {
            call.close();
            ended.add(how.apply(call));
        }
        sent.clear();
    }

    @Override
    public final void close() {
        if (!sent.isEmpty()) {
            runner.close();
            dropAll(call -> Ended.uncounted(call.control, false));
        }
        ended.stream().map(Ended::attempt).filter(Objects::nonNull).forEach(Attempt::close);
        release.run();
    }
}
