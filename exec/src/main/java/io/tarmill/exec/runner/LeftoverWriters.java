package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.ProcessTable;
import io.tarmill.store.job.Cause;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits for the processes that a program left behind, as long as one of them is writing an output. */
final class LeftoverWriters {
    private static final Duration WITHOUT_TIMEOUT = Duration.ofMinutes(1);

    /** Where nothing is declared, what stays longer is taken for a helper that merely shares the program's streams. */
    private static final Duration UNDECLARED = Duration.ofSeconds(5);

    /** A process that is busy may be about to open an output, as in {@code >(xz >out.xz)}, or to print its last. */
    private static final Duration TO_SETTLE = Duration.ofSeconds(1);

    private static final int LONGEST_PAUSE_MILLIS = 50;

    private LeftoverWriters() {}

    /** Notes in the findings what remains to be killed. It fails the attempt if that cuts an output short.
     *
     * @param printing whether stdout is an output, and some process still holds it
     */
    static void await(
            Supplier<List<ProcessTable.Row>> processes,
            BooleanSupplier printing,
            ChildProcess child,
            LimitMonitor monitor,
            ProgramCall call)
            throws IOException, InterruptedException {
        AttemptFindings findings = call.findings();
        long start = System.nanoTime();
        boolean wasIdle = false;
        for (int round = 1; findings.failure == null; round = Math.min(round + 1, LONGEST_PAUSE_MILLIS)) {
            List<ProcessTable.Row> left = processes.get();
            boolean prints = printing.getAsBoolean();
            if (left.isEmpty() && !prints) {
                return;
            }
            Duration waited = Duration.ofNanos(System.nanoTime() - start);
            Optional<String> writer = writerAmong(left, call)
                    .or(() -> Optional.of("a process that it started still had its stdout, which is an output")
                            .filter(text -> prints));
            boolean idle = writer.isEmpty() && left.stream().noneMatch(ProcessTable.Row::busy);
            if (writer.isPresent() && !call.outputs().areDeclared() && waited.compareTo(UNDECLARED) > 0) {
                findings.leftover = left.isEmpty()
                        ? ""
                        : ProcessTable.commandName(left.get(0).pid());
                return;
            } else if (writer.isPresent()
                    && (monitor.hasTimeout() ? monitor.isOverdue() : waited.compareTo(WITHOUT_TIMEOUT) > 0)) {
                findings.fail(
                        Cause.TIMEOUT,
                        "the program has ended, but " + writer.get() + ", and was killed. Let the program wait for"
                                + " it, or give a longer --timeout");
            } else if (writer.isEmpty() && ((idle && wasIdle) || waited.compareTo(TO_SETTLE) > 0)) {
                findings.leftover = ProcessTable.commandName(left.get(0).pid());
                return;
            } else {
                // The table is not read in one moment, so one idle reading proves nothing.
                wasIdle = idle;
                child.drain(call.sink());
                child.pause(round, call.sink());
                monitor.checkResources();
                Optional.ofNullable(call.control().reason()).ifPresent(findings::stopped);
            }
        }
    }

    private static Optional<String> writerAmong(List<ProcessTable.Row> processes, ProgramCall call) {
        String folder = call.directory() + "/";
        return processes.stream()
                .flatMap(row -> ProcessTable.openForWriting(row.pid()).stream()
                        .filter(path -> path.startsWith(folder))
                        .map(path -> path.substring(folder.length()))
                        .filter(call.outputs()::isKept)
                        .map(path -> ProcessTable.commandName(row.pid()) + " still had the output " + path + " open"))
                .findFirst();
    }
}
