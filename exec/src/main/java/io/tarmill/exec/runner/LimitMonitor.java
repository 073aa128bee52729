package io.tarmill.exec.runner;

import static java.util.Objects.requireNonNull;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.OpenFiles;
import io.tarmill.exec.os.ProcessTable;
import io.tarmill.exec.os.StopSignals;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Checkpointing;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds one running attempt to its limits. */
final class LimitMonitor {
    /** The longest wait between two looks, which bounds how late an interruption is seen. */
    private static final int TICK_MILLIS = 50;

    private static final long LONG_MILLIS = 1000;

    private static final long FIRST_SAMPLE_NANOS = 50_000_000;

    private final LauncherContext shared;
    private final AttemptFindings findings;
    private final int leader;
    private final Supplier<@Nullable Duration> timeout;
    private final long memoryLimit;
    private final long start = System.nanoTime();
    private long nextSample = FIRST_SAMPLE_NANOS;
    private long treeCpuMillis = -1;
    private long lastCounted;

    /** The time-out may change meanwhile. */
    LimitMonitor(
            LauncherContext shared,
            AttemptFindings findings,
            int leader,
            Supplier<@Nullable Duration> timeout,
            long memoryLimit) {
        this.shared = shared;
        this.findings = findings;
        this.leader = leader;
        this.timeout = timeout;
        this.memoryLimit = memoryLimit;
    }

    /** For a call whose program has just been given its files. */
    static LimitMonitor of(ProgramCall call, LauncherContext shared, int leader) {
        call.control().endInterrupts();
        return new LimitMonitor(shared, call.findings(), leader, call::timeout, call.control().memory);
    }

    /** Lets the child run for a moment. Returns false once it has exited, or has failed by passing a limit. */
    boolean step(ChildProcess child, ChildProcess.Sink sink) throws IOException, InterruptedException {
        boolean running = child.pump(TICK_MILLIS, sink);
        noteTime();
        shared.throwIfInterrupted();
        if (running && isOverdue()) {
            findings.timedOut(requireNonNull(timeout.get()));
        } else if (running) {
            checkResources();
        }
        return running && findings.failure == null;
    }

    /** Lets a call run until its program exits, has {@code answered}, passes a limit or is to be stopped. */
    void watch(ChildProcess child, ProgramCall call, ChildProcess.Sink sink, BooleanSupplier answered)
            throws IOException, InterruptedException {
        long interval = call.control().intervalOf(shared.program.checkpointing());
        while (step(child, sink) && !answered.getAsBoolean()) {
            StopReason reason = call.control().reason();
            if (reason != null || (interval > 0 && findings.wallMillis >= interval)) {
                findings.stopped(reason == null ? StopReason.INTERVAL : reason);
                break;
            }
        }
    }

    /** Then gives it its grace, if it is due one. {@code status} is how it has ended, if it has. */
    void settle(ChildProcess child, ProgramCall call, ChildProcess.Sink sink, BooleanSupplier answered, int status)
            throws IOException, InterruptedException {
        Checkpointing checkpointing = shared.program.checkpointing();
        boolean signals = findings.stop != null || findings.failure == Cause.TIMEOUT;
        // A program that saves its state may answer a scheduler's signal at once, and with exit code 0.
        if (findings.failure == null
                && shared.watchdog.wereAllSignalled(
                        status, findings.wallMillis, checkpointing.wanted() && findings.wallMillis > LONG_MILLIS)) {
            findings.stopped(StopReason.LEAVING);
        }
        boolean saved = findings.failure == null && checkpointing.wanted() && status == Checkpointing.SAVED << 8;
        if (signals && checkpointing.wanted()) {
            noteOpenFiles(ProcessTable.tree(leader));
        }
        if (signals || saved || findings.stop != null) {
            findings.saving.mayHaveSaved = new Grace(child, call.control(), shared).await(signals, sink, answered);
            findings.saving.outlastedGrace = !findings.saving.mayHaveSaved;
            noteTime();
        }
    }

    private void noteOpenFiles(List<ProcessTable.Row> tree) {
        findings.saving.openFiles = OpenFiles.of(
                tree, leader, StopSignals.number(shared.program.stopping().signal()));
    }

    boolean hasTimeout() {
        return timeout.get() != null;
    }

    boolean isOverdue() {
        Duration limit = timeout.get();
        return limit != null && Duration.ofNanos(System.nanoTime() - start).compareTo(limit) > 0;
    }

    private void noteTime() {
        findings.wallMillis = (System.nanoTime() - start + 500_000) / 1_000_000;
    }

    /** Fails the attempt if it has too much memory, or the disk is full. */
    void checkResources() throws InterruptedException {
        shared.throwIfInterrupted();
        if (findings.disk.wasFullLately()) {
            findings.fail(Cause.DISK, shared.scratch.space.filledAlone());
        } else {
            checkMemory();
        }
    }

    void checkMemory() {
        long elapsed = System.nanoTime() - start;
        if (elapsed >= nextSample) {
            sample();
            boolean closely = memoryLimit > 0;
            nextSample = elapsed + (closely ? 2 * FIRST_SAMPLE_NANOS : Math.min(elapsed, 20 * FIRST_SAMPLE_NANOS));
        }
    }

    /** The most CPU time that the living tree was seen to have used, or -1. */
    long treeCpuMillis() {
        return treeCpuMillis;
    }

    /** Takes in a measure of the tree's memory. */
    void saw(long memory) {
        findings.peakMemory = Math.max(findings.peakMemory, memory);

        if (memoryLimit > 0 && memory > memoryLimit) {
            findings.outgrew(memoryLimit);
        }
    }

    private void sample() {

        List<ProcessTable.Row> tree = ProcessTable.recentTree(leader, start);
        if (tree.isEmpty()) {
            return;
        }
        if (shared.program.checkpointing().wanted()) {
            // A scheduler's signal comes without warning.
            noteOpenFiles(tree);
        }
        treeCpuMillis = Math.max(
                treeCpuMillis,
                tree.stream().mapToLong(ProcessTable.Row::cpuMillis).sum());
        long memory = tree.stream().mapToLong(ProcessTable.Row::memory).sum();
        long resident = memory;
        // Forked workers share most of their pages. The exact count is dear, so it is made only for a new peak.
        if (tree.size() > 1 && memory > findings.peakMemory) {

            boolean matters = (memoryLimit > 0 && memory > memoryLimit) || memory > lastCounted + lastCounted / 16;
            lastCounted = matters ? memory : lastCounted;
            memory = matters ? ProcessTable.proportionalMemory(tree) : -1;
            if (memoryLimit > 0 && memory > memoryLimit) {
                // A child between vfork and exec counts its parent's memory a second time, but only for a moment.
                LockSupport.parkNanos(FIRST_SAMPLE_NANOS);
                memory = ProcessTable.proportionalMemory(tree);
            }
        }
        findings.memory = tree.size() > 1 ? Math.min(resident, Math.max(findings.peakMemory, memory)) : resident;
        saw(memory);
    }
}
