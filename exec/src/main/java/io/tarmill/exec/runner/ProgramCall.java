package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.workdir.CallOutputs;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One call of a program in its directory.
 *
 * @param control has its limits, and may stop it
 * @param findings takes what is learnt
 * @param sink takes what the program prints
 */
record ProgramCall(
        Placeholders files,
        String directory,
        CallOutputs outputs,
        AttemptControl control,
        AttemptFindings findings,
        ChildProcess.Sink sink) {
    /** The limit is for each unit. */
    @Nullable
    Duration timeout() {
        Duration each = control.timeout();
        return each == null ? null : each.multipliedBy(files.input().units().size());
    }
}
