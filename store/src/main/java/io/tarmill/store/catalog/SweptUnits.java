package io.tarmill.store.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.InputRow;
import io.tarmill.text.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;

/** Each input or group once for every combination of a sweep's values. */
final class SweptUnits implements Units {
    private final Units plain;
    private final Sweep sweep;
    private final int after;
    private final int combinations;

    /** How many of the plain units have numbers here. */
    private final int most;

    SweptUnits(Units plain, Sweep sweep) {
        this.plain = plain;
        this.sweep = sweep;
        after = sweep.current().after();
        combinations = sweep.current().combinations();
        most = Sweep.MOST_UNITS / combinations;
    }

    @Override
    public int size() {
        return after + Math.min(plain.size(), most) * combinations;
    }

    @Override
    public Unit get(int number) {
        Unit unit = plain.get(plainOf(number));
        Parameters parameters = parametersOf(number);
        return new Unit(number, unit.name() + parameters.suffix(), unit.members(), unit.problem(), parameters);
    }

    @Override
    public String name(int number) {
        return plain.name(plainOf(number)) + parametersOf(number).suffix();
    }

    @Override
    public String row(int number) {
        String row = plain.row(plainOf(number));
        Parameters parameters = parametersOf(number);
        return row.isEmpty() || parameters.isEmpty()
                ? row
                : InputRow.jsonWith(
                        Uncheck.apply(InputRow::of, row.getBytes(UTF_8)), parameters.values(), parameters.asJson());
    }

    @Override
    public boolean counts(int number) {
        return number > after && plain.counts(plainOf(number));
    }

    @Override
    public boolean isBad(int number) {
        return number > 0 && plain.isBad(plainOf(number));
    }

    @Override
    public BitSet counting() {
        return spread(plain.counting());
    }

    @Override
    public BitSet bad() {
        return spread(plain.bad());
    }

    @Override
    public int[] order() {
        return Arrays.stream(plain.order())
                .filter(unit -> unit <= most)
                .flatMap(unit -> IntStream.range(first(unit), first(unit + 1)))
                .toArray();
    }

    @Override
    public BitSet containing(BitSet inputs) {
        return spread(plain.containing(inputs));
    }

    @Override
    public int ready() {
        int ready = plain.ready();
        if (plain.size() > most) {
            throw TarmillException.usage("--param gives " + Words.number(combinations) + " combinations for each of "
                    + Words.number(plain.size()) + " inputs, and a job takes " + Words.number(Sweep.MOST_UNITS)
                    + " in all. Divide the values among several jobs, with --job NAME.");
        }
        return ready * combinations;
    }

    @Override
    public int readyAfter(int others) {
        return first(plain.readyAfter(others / combinations)) + others % combinations;
    }

    @Override
    public boolean areGroups() {
        return plain.areGroups();
    }

    @Override
    public boolean areInputs() {
        return false;
    }

    @Override
    public BitSet leftOut() {
        return plain.leftOut();
    }

    private int first(int plainUnit) {
        return after + (plainUnit - 1) * combinations + 1;
    }

    private int plainOf(int number) {
        Sweep.Grid grid = sweep.gridOf(number);
        return (number - grid.after() - 1) / (number > after ? combinations : grid.combinations()) + 1;
    }

    private Parameters parametersOf(int number) {
        Sweep.Grid grid = sweep.gridOf(number);
        return grid.combination((number - grid.after() - 1) % grid.combinations());
    }

    private BitSet spread(BitSet plainUnits) {
        BitSet units = new BitSet();
        BitSet within = plainUnits.get(0, most + 1);
        for (int from = within.nextSetBit(1); from >= 0; from = within.nextSetBit(within.nextClearBit(from))) {
            units.set(first(from), first(within.nextClearBit(from)));
        }
        return units;
    }
}
