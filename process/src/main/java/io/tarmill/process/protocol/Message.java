package io.tarmill.process.protocol;

import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an executor says to the driver, and what comes back. */
public sealed interface Message extends Serializable {
    /** Answered with the {@link Assignment}. */
    record Hello() implements Message {}

    /** Answered with a {@link Next}. */
    record Ask(String executor, String host, MachineFit fit, long task) implements Message {}

    /** Answered with the value of <code>{%}</code> for one more slot. */
    record NewSlot(String executor, String host) implements Message {}

    /** What a machine has installed. Answered with why it takes no file, or with an empty text. */
    record Installed(String host, Map<String, String> software) implements Message {}

    /** Something for the user to hear, once for each topic. The answer means nothing. */
    record Notice(String topic, String text) implements Message {}

    /** No file can give a right result, so the run has to end. The answer means nothing. */
    record Halt(String why) implements Message {}

    /** Before each call of a paced job. Answered with a {@link Turn}. */
    record AskTurn() implements Message {}

    /** When a call may begin.
     *
     * @param granted whether a call may begin after the wait. If not, ask again then
     * @param paced whether the next call has to ask too
     */
    record Turn(boolean granted, long waitMillis, boolean paced) implements Serializable {
        /** The run is ending. */
        public static final Turn NEVER = new Turn(false, -1, true);
    }

    /** A call has said "not now". {@code afterMillis} is 0 if it has named no time. The answer means nothing. */
    record NotNow(List<Integer> units, long afterMillis, String detail) implements Message {}

    /** Answered with a {@link Keep}. */
    record CheckIn(List<SliceProgress> slices) implements Message {}

    /**
     * A slice that goes on has stored a pack. The answer means nothing.
     *
     * @param finished how many of its files it has done with
     */
    record Stored(long slice, Origin origin, List<Outcome> outcomes, int finished) implements Message {}

    /**
     * Answered with a {@link Next}.
     *
     * @param outcomes those that no {@link Stored} has brought
     * @param metFullDisk whether the file after the finished ones was given up, because the scratch disk was full
     */
    record Finished(
            long slice,
            @Nullable Origin origin,
            List<Outcome> outcomes,
            int finished,
            @Nullable SliceFault fault,
            boolean metFullDisk)
            implements Message {
        public Finished(long slice, @Nullable Origin origin, List<Outcome> outcomes, @Nullable SliceFault fault) {
            this(slice, origin, outcomes, outcomes.size(), fault, false);
        }
    }

    /** A slice to run; or else whether to ask again. */
    record Next(@Nullable Slice slice, boolean askAgain) implements Serializable {}

    /** For each slice of a check-in, how many files it keeps. */
    record Keep(List<Integer> units, Steering steering) implements Serializable {}
}
