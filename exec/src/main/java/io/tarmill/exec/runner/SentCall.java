package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.workdir.CallOutputs;
import io.tarmill.exec.workdir.Scratch;
import io.tarmill.store.fs.Spool;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A call that a resident program has been sent, and that has no directory of its own. */
final class SentCall implements ChildProcess.Sink, AutoCloseable {
    final Placeholders files;
    final AttemptControl control;
    final AttemptFindings findings;
    final ResidentAnswer answer;
    long id;

    /** For how many of its milliseconds nobody was there to read its reply. */
    long unheardMillis;

    /** On how many of stdout and stderr its mark has come. */
    int marks;

    /** After how many milliseconds it was told to end; or -1. */
    long cancelledAt = -1;

    boolean suspect;

    private final Slot slot;
    private final List<Spool> spools = new ArrayList<>();
    private final @Nullable Spool stdout;

    SentCall(Slot slot, List<CallUnit> units, AttemptControl control) {
        this.slot = slot;
        this.control = control;
        Program program = slot.shared.program;
        files = new Placeholders(CallInput.of(program, units), slot.number);
        findings = new AttemptFindings(slot.shared.scratch.space);
        findings.stdoutIsOutput = program.stdoutIsOutput();
        stdout = findings.stdoutIsOutput ? spool() : null;
        answer = new ResidentAnswer(program, files.input(), this::spool, this);
    }

    /** Takes what it prints. */
    @Override
    public void accept(int stream, byte[] bytes, int count) throws IOException {
        findings.log(stream, bytes, count);
        if (stream == 0 && stdout != null) {
            stdout.write(bytes, 0, count);
        }
    }

    /** Whether it has run out of time or is to be stopped, which is then noted. */
    boolean hasToEnd() {
        Duration each = control.timeout();
        Duration limit =
                each == null ? null : each.multipliedBy(files.input().units().size());
        StopReason reason = control.reason();
        if (limit != null && control.millis() - unheardMillis > limit.toMillis()) {
            findings.timedOut(limit);
        } else if (reason != null) {
            findings.stopped(reason);
        }
        return findings.failure != null;
    }

    /** Once the findings have the failure, or the answer has come. */
    Attempt asAttempt() throws IOException {
        if (findings.failure == null) {
            answer.conclude(findings);
        }
        List<List<AttemptOutput>> outputs = findings.failure == null
                ? new CallOutputs(slot.shared.program, files).gather(Map.of(), null, stdout, findings)
                : List.of();
        return new Attempt(files, findings, outputs, slot.runner::commandLine, this::close);
    }

    @Override
    public void close() {
        spools.forEach(Spool::close);
    }

    private Spool spool() {
        Spool spool = Scratch.spoolIn(slot.folder);
        spools.add(spool);
        return spool;
    }
}
