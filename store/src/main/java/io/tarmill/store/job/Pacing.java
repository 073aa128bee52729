package io.tarmill.store.job;

/**
 * When calls may begin.
 *
 * @param concurrency how many run at once in each slot
 * @param perSecond the most that begin in a second, over all machines; 0 for any number
 * @param backoffMillis how long a file waits after its first failure; 0 if it does not
 * @param mostBackoffMillis up to which that is doubled after each further one
 */
public record Pacing(int concurrency, double perSecond, long backoffMillis, long mostBackoffMillis) {
    public static final Pacing NONE = new Pacing(1, 0, 0, 0);

    /** The exit code that says "not now": EX_TEMPFAIL of sysexits.h. */
    public static final int NOT_NOW = 75;
}
