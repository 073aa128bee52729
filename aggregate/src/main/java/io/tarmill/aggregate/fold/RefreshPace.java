package io.tarmill.aggregate.fold;

/** Says when a live refresh is affordable. Refreshing earns a share of the slots' time, and saves up first. */
final class RefreshPace {
    private static final double SHARE_OF_SLOTS = 0.02;

    /** The driver also schedules and ingests, and many slots do not make it faster. */
    private static final double SHARE_OF_DRIVER = 0.1;

    private static final double SHORTEST_PAUSE = 2;

    /** The first refresh mostly loads classes, which the last one would have to do otherwise. */
    private static final double WARM_UP = 1.5;

    /** A guess at how fast aggregates are written, until a refresh has been timed. */
    private static final double BYTES_A_SECOND = 20e6;

    private double saved;
    private double expected;
    /** A run that is over sooner makes its aggregates only once. */
    private double pause = 1;

    private double free = WARM_UP;

    /** Takes the size of the aggregates that an earlier run left. */
    RefreshPace(long storedBytes) {
        expected = storedBytes < BYTES_A_SECOND / 10 ? 0 : storedBytes / BYTES_A_SECOND;
    }

    void pass(double seconds, int slots) {
        saved += seconds * Math.max(slots, 1) * SHARE_OF_SLOTS;
        pause -= seconds;
    }

    boolean isDue() {
        return pause <= 0 && saved >= expected;
    }

    void spend(double taskSeconds, double driverSeconds) {
        double forgiven = Math.min(free, taskSeconds + driverSeconds);
        free -= forgiven;
        expected = taskSeconds + driverSeconds - forgiven;
        saved -= expected;
        pause = Math.max(SHORTEST_PAUSE, (driverSeconds - forgiven) / SHARE_OF_DRIVER);
    }
}
