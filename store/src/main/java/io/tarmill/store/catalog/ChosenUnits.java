package io.tarmill.store.catalog;

import java.util.Arrays;
import java.util.BitSet;

/** Some of a job's units, as if no others counted. */
public record ChosenUnits(Units all, BitSet chosen) implements Units {
    @Override
    public int size() {
        return all.size();
    }

    @Override
    public Unit get(int number) {
        return all.get(number);
    }

    @Override
    public String name(int number) {
        return all.name(number);
    }

    @Override
    public String row(int number) {
        return all.row(number);
    }

    @Override
    public boolean counts(int number) {
        return chosen.get(number) && all.counts(number);
    }

    @Override
    public boolean isBad(int number) {
        return all.isBad(number);
    }

    @Override
    public BitSet counting() {
        return within(all.counting());
    }

    @Override
    public BitSet bad() {
        return all.bad();
    }

    @Override
    public int[] order() {
        return Arrays.stream(all.order()).filter(chosen::get).toArray();
    }

    @Override
    public BitSet containing(BitSet inputs) {
        return within(all.containing(inputs));
    }

    @Override
    public int ready() {
        return all.ready();
    }

    @Override
    public int readyAfter(int others) {
        return all.readyAfter(others);
    }

    @Override
    public boolean areGroups() {
        return all.areGroups();
    }

    @Override
    public boolean areInputs() {
        return all.areInputs();
    }

    @Override
    public BitSet leftOut() {
        return all.leftOut();
    }

    private BitSet within(BitSet units) {
        units.and(chosen);
        return units;
    }
}
