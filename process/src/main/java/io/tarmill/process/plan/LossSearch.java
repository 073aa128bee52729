package io.tarmill.process.plan;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds the files that kill their executor. Each loss narrows the search: the files of a lost slice are watched, so
 * that the next loss shows which one was running; that one then runs in a slice of its own; and after a second strike
 * it gets a machine to itself. Only there is it convicted, so that neighbours and victims of bad luck never are. A
 * file that twice meets a full scratch disk gets a machine to itself too.
 */
final class LossSearch {
    private static final int ALONE_ON_A_MACHINE = 2;
    private static final int CONVICTED = 4;

    private final BitSet watched = new BitSet();
    private final Map<Integer, Integer> strikes = new HashMap<>();
    private final Map<Integer, Integer> breakdowns = new HashMap<>();

    private final Map<Integer, Integer> fullDisks = new HashMap<>();

    void metFullDisk(int unit) {
        fullDisks.merge(unit, 1, Integer::sum);
    }

    /** Notes that a sound machine broke down on this file, and says how often one has. */
    int breakDown(int unit) {
        return breakdowns.merge(unit, 1, Integer::sum);
    }

    boolean breaksMachines(int unit) {
        return !breakdowns.isEmpty() && breakdowns.getOrDefault(unit, 0) > 1;
    }

    void watch(int unit) {
        watched.set(unit);
    }

    boolean isWatched(int unit) {
        return watched.get(unit);
    }

    /** Notes that an executor died with this running file, and says whether that convicts the file. */
    boolean strike(int unit) {
        return strikes.merge(unit, 1, Integer::sum) >= CONVICTED;
    }

    /** A file that has saved a checkpoint is getting on, however many machines it outlives. */
    void acquit(int unit) {
        strikes.remove(unit);
    }

    boolean needsOwnSlice(int unit) {
        return !strikes.isEmpty() && strikes.containsKey(unit);
    }

    boolean needsOwnMachine(int unit) {
        return (needsOwnSlice(unit) && strikes.getOrDefault(unit, 0) >= ALONE_ON_A_MACHINE)
                || (!fullDisks.isEmpty() && fullDisks.getOrDefault(unit, 0) >= ALONE_ON_A_MACHINE);
    }
}
