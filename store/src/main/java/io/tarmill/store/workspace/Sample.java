package io.tarmill.store.workspace;

import io.tarmill.store.catalog.ChosenUnits;
import io.tarmill.store.catalog.Selection;
import io.tarmill.store.catalog.Units;
import io.tarmill.store.job.JobSpec;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The units that a selection takes from a job as that stands.
 *
 * @param population the units that they are drawn from
 * @param job the job as if it had no others
 */
public record Sample(Selection selection, Job whole, BitSet population, Job job) {
    public static Sample of(Job whole, Selection selection) {
        Units units = whole.units();
        Predicate<String> matches = selection.matcher();
        BitSet population = units.counting();
        if (!selection.only().isEmpty()) {
            population.stream().filter(unit -> !matches.test(units.name(unit))).forEach(population::clear);
        }
        Predicate<String> taken = selection.among(population.stream().mapToObj(units::name));
        BitSet chosen = new BitSet();
        population.stream().filter(unit -> taken.test(units.name(unit))).forEach(chosen::set);
        return new Sample(
                selection,
                whole,
                population,
                new Job(whole.folder(), whole.catalog(), new ChosenUnits(units, chosen), whole.ledger()));
    }

    /** Empty unless the job's last run took a sample. */
    public static Optional<Sample> of(Job whole, JobSpec spec) {
        return Optional.ofNullable(spec.sample()).map(selection -> of(whole, selection));
    }

    public BitSet chosen() {
        return job.units().counting();
    }
}
