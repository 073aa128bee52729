package io.tarmill.engine;

import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;

/** What lives on an executor from its start to its end, across tasks. */
public interface Agent {
    /** An executor's way to the driver. */
    interface Link {
        /** Returns the driver's reply. */
        Serializable ask(Serializable message) throws IOException;
    }

    /** Makes an executor's agent. */
    interface Factory {
        /** {@code gpus} are the devices that the cluster has given this executor, if it deals with those. */
        Agent start(String executor, Link driver, Optional<String> gpus);
    }

    /** Uses the slot of this task for as long as the driver has work for it. */
    void work(long task) throws IOException;

    /** Told of every task: 1 at its start, and -1 at its end. */
    void countTask(int change);

    /** Hands back its work, and cleans up. */
    void close();
}
