package io.tarmill.process.executor;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.Discard;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Program;
import io.tarmill.process.protocol.Allowance;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Remark;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Says what an attempt comes to in the ledger. */
final class AttemptOutcomes {

    private AttemptOutcomes() {}

    /** Whether the program is to be started again at once: it has saved its state, or was stopped in order to. */
    static boolean asksForRestart(Attempt attempt, Program program) {
        return program.checkpointing().wanted()
                && (attempt.stop().equals(Optional.of(StopReason.INTERVAL))
                        || (attempt.failure().equals(Optional.of(Cause.EXIT))
                                && attempt.exitCode() == Checkpointing.SAVED));
    }

    static Consequence.Effect effectOf(Attempt attempt, Allowance allowance, Program program) {
        Cause cause = attempt.failure().orElse(null);
        if (cause != Cause.CANCELLED && (attempt.stop().isPresent() || asksForRestart(attempt, program))) {
            return Consequence.Effect.UNCOUNTED;
        }
        boolean grows =
                (cause == Cause.TIMEOUT && allowance.timeGrows()) || (cause == Cause.MEMORY && allowance.memoryGrows());
        return grows ? Consequence.Effect.RAISES_LIMIT : Consequence.Effect.COUNTED;
    }

    /** Why an attempt's work is done again, if the user can help that. The same cause always has the same words. */
    static Optional<String> lostWork(Attempt attempt, Program program) {
        if (attempt.saving().outlastedGrace && program.checkpointing().wanted()) {
            return Optional.of("a program was still running after its --grace and was killed, so its checkpoint"
                    + " was not stored. Check --stop-signal and --grace");
        }
        return Optional.ofNullable(attempt.saving().discard)
                .filter(Discard.TORN::equals)
                .map(torn -> "the stop signal has killed a program that may have been saving, so that checkpoint was"
                        + " not stored."
                        + " Have it handle the signal");
    }

    /** One for each unit. Those of a batch share its time equally. */
    static List<Outcome> of(List<CallUnit> units, Attempt attempt, long start, Consequence consequence) {
        return of(units, attempt, start, consequence, detail(attempt, consequence));
    }

    static List<Outcome> of(List<CallUnit> units, Attempt attempt, long start, Consequence consequence, String detail) {
        Cause cause = attempt.failure().orElse(null);
        int status = cause == Cause.SIGNAL ? attempt.signal() : attempt.exitCode();
        List<Outcome> outcomes = new ArrayList<>();
        int count = units.size();
        long begin = start;
        for (int i = 0; i < count; i++) {
            long wall = (attempt.wallMillis() + i) / count;
            long cpu = attempt.cpuMillis() < 0 ? -1 : (attempt.cpuMillis() + i) / count;
            outcomes.add(new Outcome(
                    units.get(i).number(), cause, status, detail, begin, wall, cpu, attempt.peakMemory(), consequence));
            begin += wall;
        }
        return outcomes;
    }

    private static String detail(Attempt attempt, Consequence consequence) {
        if (attempt.failure().isEmpty()) {
            return Remark.detail(attempt.errorLine(), attempt.leftover());
        }
        return consequence.effect() == Consequence.Effect.UNCOUNTED
                        && attempt.stop().isEmpty()
                ? "exited with 85"
                : attempt.detail();
    }
}
