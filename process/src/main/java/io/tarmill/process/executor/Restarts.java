package io.tarmill.process.executor;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.Discard;
import io.tarmill.store.job.SavedCheckpoint;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the attempts at the running file have come to, where a program saves its state and is started again. */
final class Restarts {
    /** A program that is started again so often without saving anything new would go on for ever. */
    private static final int MOST_FRUITLESS = 10;

    private static final int MOST_PRINTED = 3;

    private @Nullable SavedCheckpoint newest;

    // Of the attempts since that was saved.
    private int fruitless;
    private int printed;
    private int discarded;

    /** Null until one is saved here. */
    @Nullable
    SavedCheckpoint newest() {
        return newest;
    }

    /** How often the interval of the next attempt is doubled. */
    int doublings() {
        return discarded;
    }

    /** Takes in an attempt that asks to be started again, and returns why the file is to fail instead, if it is. */
    Optional<String> after(Attempt attempt, @Nullable SavedCheckpoint saved) {
        if (saved != null) {
            newest = saved;
            fruitless = 0;
            printed = 0;
            discarded = 0;
            return Optional.empty();
        }
        Discard discard = Optional.ofNullable(attempt.saving().discard).orElse(null);
        discarded += discard == null ? 0 : 1;
        printed = discard == Discard.PRINTED ? printed + 1 : 0;
        fruitless += discard == null ? 1 : 0;
        if (printed == MOST_PRINTED) {
            return Optional.of("it was stopped " + MOST_PRINTED + " times after it had printed, and did not exit with"
                    + " 85, so its checkpoint may not fit that text. Let it save, flush and exit 85 on the signal, or"
                    + " add --last-stdout to keep only what the finishing attempt prints");
        } else if (fruitless == MOST_FRUITLESS) {
            boolean stopped = attempt.stop().isPresent();
            return Optional.of((stopped ? "it was stopped for --checkpoint-every " : "it exited with 85 ")
                    + MOST_FRUITLESS + " times without changing its checkpoint. Check --checkpoint"
                    + (stopped ? ", --stop-signal and --grace" : ""));
        }
        return Optional.empty();
    }
}
