package io.tarmill.exec.attempt;

import io.tarmill.exec.program.Placeholders;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Pacing;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One finished call of the program. It holds its slot, and its outputs can be read, until it is closed. */
public final class Attempt implements AutoCloseable {
    private static final int LOG_AFTER_SUCCESS = 32 << 10;

    /** The ledger holds one for each file that has one. */
    private static final int LONGEST_REMARK = 120;

    private final Placeholders file;
    private final AttemptFindings findings;
    private final List<List<AttemptOutput>> outputs;
    private final Function<Placeholders, String> commandLine;
    private @Nullable Runnable release;

    public Attempt(
            Placeholders file,
            AttemptFindings findings,
            List<List<AttemptOutput>> outputs,
            Function<Placeholders, String> commandLine,
            Runnable release) {
        this.file = file;
        this.findings = findings;
        this.outputs = outputs;
        this.commandLine = commandLine;
        this.release = release;
    }

    /** Empty if all its units are done. */
    public Optional<Cause> failure() {
        return Optional.ofNullable(findings.failure);
    }

    /** Why it was told to stop, if it was, and not for a limit. Its {@link #failure} then blames nobody. */
    public Optional<StopReason> stop() {
        return Optional.ofNullable(findings.stop);
    }

    public SavingFindings saving() {
        return findings.saving;
    }

    /** The shipped files whose bytes it has changed, by their paths. */
    public List<String> changedShipped() {
        return findings.changedShipped;
    }

    /** After a success, a file that it wrote and that is no output; or empty. */
    public String unkept() {
        return findings.unkept;
    }

    /** What the user should hear once; or empty. */
    public String notice() {
        return findings.notice;
    }

    /** If it has said "not now": for how many milliseconds, or 0 if it leaves that open. */
    public OptionalLong later() {
        return findings.failure == Cause.EXIT && findings.exitCode == Pacing.NOT_NOW
                ? OptionalLong.of(findings.laterMillis)
                : OptionalLong.empty();
    }

    /** The exit code (1 for an exception), or -1 if the program did not exit by itself. */
    public int exitCode() {
        return findings.exitCode;
    }

    /** The number of the signal that ended the program, or 0. */
    public int signal() {
        return findings.signal;
    }

    /** One line on what went wrong; empty after a success. */
    public String detail() {
        return findings.detail;
    }

    /** The value of <code>{%}</code>, from 1. */
    public int slot() {
        return file.slot();
    }

    /** A line of stderr that reports an error, or empty. */
    public String errorLine() {
        return findings.stderr.isEmpty()
                ? ""
                : ErrorLine.oneLine(StderrErrors.firstIn(findings.stderr, file.name()), LONGEST_REMARK);
    }

    /** The name of a process that outlived the program and was killed, or empty. */
    public String leftover() {
        String name = findings.leftover;
        return name == null ? "" : name.isEmpty() ? "a process" : ErrorLine.oneLine(name, LONGEST_REMARK);
    }

    public long wallMillis() {
        return findings.wallMillis;
    }

    /** User and system time of the process tree, or -1 where unknown. */
    public long cpuMillis() {
        return findings.cpuMillis;
    }

    /** In bytes, or -1 where unknown. */
    public long peakMemory() {
        return findings.peakMemory;
    }

    /**
     * Those of one unit of the call, in the order of their declaration or else of their paths. Empty after a failure.
     */
    public List<AttemptOutput> outputs(int unit) {
        return outputs.isEmpty() ? List.of() : outputs.get(unit);
    }

    /** The start and end of stdout. Empty after a success whose stdout is an output. */
    public byte[] stdoutLog() {
        return findings.failure == null && findings.stdoutIsOutput ? new byte[0] : cut(findings.stdout);
    }

    /** The start and end of stderr. */
    public byte[] stderrLog() {
        return cut(findings.stderr);
    }

    /**
     * A shell line that does the same for one unit by hand, in a folder that holds its inputs and the shipped files.
     */
    public String commandLine(int unit) {
        return commandLine.apply(file.only(unit));
    }

    /** Removes the attempt's files and frees its slot. */
    @Override
    public void close() {
        Runnable once = release;
        release = null;
        if (once != null) {
            once.run();
        }
    }

    private byte[] cut(BoundedLog log) {
        return log.cut(findings.failure == null ? LOG_AFTER_SUCCESS : BoundedLog.KEPT);
    }
}
