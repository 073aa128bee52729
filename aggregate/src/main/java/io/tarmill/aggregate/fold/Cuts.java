package io.tarmill.aggregate.fold;

import java.util.function.LongSupplier;

/**
 * Cuts a sequence where the hashes of its elements say so. The same sequence is always cut alike, and an element more
 * or less moves only the cuts near it.
 */
final class Cuts {
    private final int shortest;
    private final int longest;
    private int length;

    /** A stretch has about twice the {@code shortest} length. */
    Cuts(int shortest, int longest) {
        this.shortest = shortest;
        this.longest = longest;
    }

    /** Takes the next element, and says whether it begins a stretch. Its hash is asked for only where it matters. */
    boolean begins(LongSupplier hash) {
        boolean begins = length == 0
                || length == longest
                || (length >= shortest && Math.floorMod(hash.getAsLong(), shortest) == 0);
        length = begins ? 1 : length + 1;
        return begins;
    }
}
