package io.tarmill.process.protocol;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How far a running slice has come.
 *
 * @param finished the number of its files whose attempts are over
 * @param begun that number, and those that are running
 * @param kept the number that it may still run in all; those after them are handed back for good
 * @param call the one that is running, which has the files from {@code finished} on
 */
public record SliceProgress(
        long slice,
        int finished,
        int begun,
        int kept,
        @Nullable Call call) implements Serializable {
    /** {@code memory} is -1 if unknown. */
    public record Call(int units, long millis, long memory, String lastLine) implements Serializable {}
}
