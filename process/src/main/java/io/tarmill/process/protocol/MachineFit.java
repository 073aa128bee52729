package io.tarmill.process.protocol;

import java.io.Serializable;

/**
 * How many files fit on a machine at once.
 *
 * @param executor in the memory that one executor may use: its allocation or its container
 * @param host in all the memory of its host, which the executors there share
 * @param units the most that may run, whatever their size: for its GPUs, or after a shortage
 */
public record MachineFit(int executor, int host, int units) implements Serializable {
    public static final MachineFit ANY = new MachineFit(Integer.MAX_VALUE, Integer.MAX_VALUE);

    public MachineFit(int executor, int host) {
        this(executor, host, Integer.MAX_VALUE);
    }

    public MachineFit atMost(int count) {
        return new MachineFit(executor, host, Math.min(units, count));
    }

    /** The most files of the usual size that the executor can run. */
    public int most() {
        return Math.min(executor, units);
    }
}
