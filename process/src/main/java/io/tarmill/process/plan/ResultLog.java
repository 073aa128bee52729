package io.tarmill.process.plan;

import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import java.util.List;

/** The record of results, which alone says whether a file still has to run. */
public interface ResultLog {
    boolean isPending(int unit);

    /** How many files of the usual size its next attempt stands for, in memory. */
    default int weight(int unit) {
        return 1;
    }

    /** For a pending file that is about to be queued: whether it has to wait first, and will be added again then. */
    default boolean holdsBack(int unit) {
        return false;
    }

    void record(Origin origin, List<Outcome> outcomes);

    void pardon(List<Integer> units);

    void convict(int unit, String host);
}
