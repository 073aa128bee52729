package io.tarmill.process.plan;

import java.util.BitSet;

/** The files that wait for a slot. The lowest numbers go first, so a file that comes back is next in line. */
final class Backlog {
    private final BitSet units = new BitSet();
    private int size;
    private int lowest;

    void add(int unit) {
        if (!units.get(unit)) {
            units.set(unit);
            size++;
            lowest = Math.min(lowest, unit);
        }
    }

    void remove(int unit) {
        size -= units.get(unit) ? 1 : 0;
        units.clear(unit);
    }

    boolean has(int unit) {
        return units.get(unit);
    }

    int size() {
        return size;
    }

    /** The next file; there must be one. */
    int peek() {
        lowest = units.nextSetBit(lowest);
        return lowest;
    }

    int take() {
        int unit = peek();
        units.clear(unit);
        size--;
        return unit;
    }
}
