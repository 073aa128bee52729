package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.program.CallUnit;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls that one slot makes for a while. Several may be under way, and end in any order. For one thread. */
public interface Calls extends AutoCloseable {
    /**
     * How a call has ended. Without an attempt or a fault it counts for nothing: it was stopped before the program had
     * its files, or the program never came to it, or it is a suspect.
     *
     * @param fault as {@link Launcher#run} would throw it
     * @param suspect whether something went wrong that any of several calls may have done, so that it has to run alone
     */
    record Ended(
            AttemptControl control,
            @Nullable Attempt attempt,
            @Nullable IOException fault,
            boolean suspect) {
        static Ended with(AttemptControl control, Attempt attempt) {
            return new Ended(control, attempt, null, false);
        }

        static Ended uncounted(AttemptControl control, boolean suspect) {
            return new Ended(control, null, null, suspect);
        }

        /** Much fails in a call that is being stopped. */
        static Ended after(AttemptControl control, Exception failure) {
            if (failure instanceof IOException fault && control.reason() == null) {
                return new Ended(control, null, fault, false);
            }
            control.stop(StopReason.LEAVING);
            return uncounted(control, false);
        }
    }

    /**
     * Whether another may begin now. Unless it may be sent {@code ahead}, that means that the program takes it up at
     * once.
     */
    boolean hasRoom(boolean ahead);

    void begin(List<CallUnit> units, AttemptControl control);

    /** Waits at most about this long for one to end. The caller closes its attempt. */
    @Nullable
    Ended next(long millis) throws IOException;

    /** Gives up those that have not been taken with {@link #next}. */
    @Override
    void close();
}
