package io.tarmill.exec.attempt;

import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.result.CheckpointPack;
import io.tarmill.store.workspace.LiveFiles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What one attempt begins with, and the means by which other threads watch and stop it. */
public final class AttemptControl {
    private static final int LONGEST_LINE = 200;

    /** In bytes; 0 means no limit. */
    public final long memory;

    /** The checkpoint to put in place; empty for none. */
    public final List<CheckpointPack.Entry> checkpoint;

    private volatile @Nullable Duration timeout;
    private volatile @Nullable StopReason reason;
    private volatile boolean hurried;
    private volatile int doublings;
    private volatile boolean waiting;
    private volatile long startMillis = System.currentTimeMillis();
    private volatile long start = System.nanoTime();
    private volatile @Nullable AttemptFindings findings;

    /** Set while a stop has to interrupt: there is no process to signal, and nothing that an interrupt would break. */
    private @Nullable Thread interruptible;

    public AttemptControl(@Nullable Duration timeout, long memory, List<CheckpointPack.Entry> checkpoint) {
        this.timeout = timeout;
        this.memory = memory;
        this.checkpoint = checkpoint;
    }

    public @Nullable Duration timeout() {
        return timeout;
    }

    public void limitTime(Duration limit) {
        timeout = limit;
    }

    /** Has the interval of {@code --checkpoint-every} doubled so many times. */
    public void doubleInterval(int times) {
        doublings = times;
    }

    /** In milliseconds; 0 for none. */
    public long intervalOf(Checkpointing checkpointing) {
        return (long) Math.scalb((double) checkpointing.everyMillis(), doublings);
    }

    /** Has the program signalled, and killed after its grace. The first reason holds. */
    public synchronized void stop(StopReason why) {
        reason = reason == null ? why : reason;
        if (interruptible != null) {
            interruptible.interrupt();
            interruptible = null;
        }
    }

    /** Ends the grace of a stop. */
    public void hurry() {
        hurried = true;
    }

    public @Nullable StopReason reason() {
        return reason;
    }

    public boolean isHurried() {
        return hurried;
    }

    /** It has been sent to a program that is still at another call. */
    public void awaitTurn() {
        waiting = true;
    }

    /** The program has come to it. */
    public void takeTurn() {
        startMillis = System.currentTimeMillis();
        start = System.nanoTime();
        waiting = false;
    }

    public boolean isWaiting() {
        return waiting;
    }

    public long startMillis() {
        return startMillis;
    }

    /** Since its start. */
    public long millis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    }

    /** For the attempt's own thread. */
    public synchronized void begin(AttemptFindings learnt) throws InterruptedException {
        findings = learnt;
        throwIfStopped();
        interruptible = Thread.currentThread();
    }

    /** For the attempt's own thread: from now on it asks for the {@link #reason}, and no stop interrupts it. */
    public synchronized void endInterrupts() {
        if (interruptible == null && reason != null) {
            Thread.interrupted();
        }
        interruptible = null;
    }

    public void throwIfStopped() throws InterruptedException {
        if (reason != null) {
            throw new InterruptedException("the attempt was stopped");
        }
    }

    /** The memory of its process tree as last seen, or -1. */
    public long memoryInUse() {
        AttemptFindings now = findings;
        return now == null ? -1 : now.memory;
    }

    /** The last line that it has printed, on either stream. */
    public String lastLine() {
        AttemptFindings now = findings;
        return now == null ? "" : ErrorLine.oneLine(now.lastWritten.lastLine(), LONGEST_LINE);
    }

    /** The ends of stdout and stderr. */
    public List<LiveFiles.Tail> printed() {
        AttemptFindings now = findings;
        return now == null ? List.of() : List.of(now.stdout.tail(), now.stderr.tail());
    }
}
