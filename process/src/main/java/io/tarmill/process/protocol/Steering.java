package io.tarmill.process.protocol;

import java.io.Serializable;
import java.util.Set;

/**
 * What the driver wants of all executors now.
 *
 * @param cancelled the units to stop, or not to begin
 * @param followed the units whose logs someone is following
 * @param timeoutMillis the time-out that the done files give, or 0
 * @param paced whether each call has to ask for its turn
 */
public record Steering(Halt halt, Set<Integer> cancelled, Set<Integer> followed, long timeoutMillis, boolean paced)
        implements Serializable {
    public static final Steering NONE = new Steering(Halt.NO, Set.of(), Set.of(), 0, false);

    /** Whether the running files are to be ended. */
    public enum Halt {
        NO,
        GENTLY,
        AT_ONCE
    }
}
