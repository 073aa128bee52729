package io.tarmill.process.plan;

/** How many files a slice gets, and how many it keeps once it runs. */
final class SliceSize {
    /**
     * Bounds how long a new aggregate waits for a slot. The executor ends a slice a little sooner if it has results.
     */
    private static final long USUAL_MILLIS = 60_000;
    /** A slice that has run this long hands back the files that it has not begun. */
    private static final long OVERRUN_MILLIS = 90_000;
    /** Below this, a slice's own cost begins to show. */
    private static final long SHORTEST_MILLIS = 1000;

    private static final int LARGEST = 10_000;
    /** A slice has at most this many times the files that its machine has done for each slot. */
    private static final int GROWTH = 8;
    /** Until something succeeds, so that a broken program is halted after few files. */
    private static final int CAUTIOUS = 8;

    private static final int CAUTIOUS_FILES = 1000;

    private SliceSize() {}

    /** A minute's work; less while the machine is little known, and less again as the backlog runs out. */
    static long atStart(Machine machine, MachinePool pool, int runningSlices, int backlog) {
        int slots = Math.max(pool.usableSlots(), 1);
        int idle = Math.max(slots - runningSlices, 1);
        // Most of a slot's share, not all: few slices are left to cut, and handing files back evens out the rest.
        long share = 3L * backlog / (4L * slots) + 1;
        long worthwhile = Math.min(machine.filesIn(SHORTEST_MILLIS), (backlog + idle - 1L) / idle);
        long known = machine.hasReported() ? GROWTH * Math.max(machine.measuredFiles() / machine.slots, 1) : 1;
        boolean cautious = pool.probeFile() == 0 && machine.measuredFiles() < CAUTIOUS_FILES;
        return Math.min(
                Math.min(Math.max(share, worthwhile), machine.filesIn(USUAL_MILLIS)),
                Math.min(known, cautious ? CAUTIOUS : LARGEST));
    }

    /** It shares what it has not begun with the slots that have nothing else to do. */
    static int toKeep(RunningSlice slice, int idleSlots, long now) {
        if (now - slice.start > OVERRUN_MILLIS) {
            return least(slice);
        }
        boolean worthSharing = idleSlots > 0 && now - slice.start > SHORTEST_MILLIS;
        return worthSharing ? least(slice) + (slice.kept - least(slice)) / (idleSlots + 1) : slice.kept;
    }

    /** With this many files, a slice ends after the one that is running. */
    static int least(RunningSlice slice) {
        return Math.max(slice.begun, 1);
    }
}
