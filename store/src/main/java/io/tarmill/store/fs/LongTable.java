package io.tarmill.store.fs;

import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A map from numbers, mostly hashes, to numbers that holds no objects. An absent key has the value 0. */
public final class LongTable {
    /** Each key, and then its value. */
    private long[] slots = new long[128];

    private int used;

    public long get(long key) {
        return slots[placeOf(key) + 1];
    }

    /** Returns the value that it had. */
    public long put(long key, long value) {
        int place = placeOf(key);
        long before = slots[place + 1];
        used += slots[place] == 0 ? 1 : 0;
        slots[place] = stored(key);
        slots[place + 1] = value;
        if (used > slots.length / 8 * 3) {
            long[] old = slots;
            slots = new long[old.length * 2];
            for (int at = 0; at < old.length; at += 2) {
                if (old[at] != 0) {
                    System.arraycopy(old, at, slots, placeOf(old[at]), 2);
                }
            }
        }
        return before;
    }

    /** The keys whose value is not 0. */
    public LongStream keys() {
        return IntStream.range(0, slots.length / 2)
                .filter(i -> slots[2 * i + 1] != 0)
                .mapToLong(i -> slots[2 * i]);
    }

    private int placeOf(long key) {
        // Keys that are no hashes, such as consecutive numbers, must not crowd together.
        int place = (int) ((stored(key) * 0x9E3779B97F4A7C15L) >>> 32) & (slots.length - 2);
        while (slots[place] != 0 && slots[place] != stored(key)) {
            place = (place + 2) & (slots.length - 2);
        }
        return place;
    }

    /** 0 marks a free slot. */
    private static long stored(long key) {
        return key == 0 ? 1 : key;
    }
}
