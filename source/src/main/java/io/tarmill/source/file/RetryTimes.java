package io.tarmill.source.file;

import java.time.Duration;

/**
 * How long a server is waited for.
 *
 * @param silence after which a connection counts as dropped
 * @param firstPause before the second try; each later pause is twice as long
 */
public record RetryTimes(Duration silence, Duration firstPause) {
    public static final RetryTimes USUAL = new RetryTimes(Duration.ofSeconds(30), Duration.ofMillis(250));

    /** Tries in a row that may bring nothing. With the usual pauses they take two minutes. */
    static final int TRIES = 10;

    /** For a server that has not answered yet, whose address may simply be wrong. */
    static final int FIRST_TRIES = 5;

    static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(15);

    Duration pauseAfter(int tries) {
        return firstPause.multipliedBy(1L << (tries - 1));
    }
}
