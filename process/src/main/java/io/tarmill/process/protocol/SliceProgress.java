package io.tarmill.process.protocol;

import java.io.Serializable;
import java.util.List;

/**
 * How far a running slice has come.
 *
 * @param finished the number of its first files whose attempts are over
 * @param begun that number, and those that are running
 * @param kept the number that it may still run in all; those after them are handed back for good
 * @param calls those that are running
 */
public record SliceProgress(long slice, int finished, int begun, int kept, List<Call> calls) implements Serializable {
    /** {@code memory} is -1 if unknown. */
    public record Call(List<Integer> units, long millis, long memory, String lastLine) implements Serializable {}
}
