package io.tarmill.store.catalog;

import java.util.BitSet;
import java.util.List;

/** Each input as a unit of its own. */
record SingleInputs(Catalog catalog) implements Units {
    @Override
    public int size() {
        return catalog.size();
    }

    @Override
    public Unit get(int number) {
        Input input = catalog.get(number);
        return new Unit(number, input.name(), List.of(input), input.problem());
    }

    @Override
    public String name(int number) {
        return catalog.name(number);
    }

    @Override
    public boolean counts(int number) {
        return catalog.counts(number);
    }

    @Override
    public boolean isBad(int number) {
        return catalog.isBad(number);
    }

    @Override
    public BitSet counting() {
        return catalog.counting();
    }

    @Override
    public BitSet bad() {
        return catalog.bad();
    }

    @Override
    public int[] order() {
        return catalog.order();
    }

    @Override
    public BitSet containing(BitSet inputs) {
        BitSet found = catalog.counting();
        found.and(inputs);
        return found;
    }

    @Override
    public int ready() {
        return catalog.size();
    }

    @Override
    public int readyAfter(int others) {
        return others + 1;
    }

    @Override
    public boolean areGroups() {
        return false;
    }

    @Override
    public BitSet leftOut() {
        return new BitSet();
    }
}
