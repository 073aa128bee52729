package io.tarmill.store.workspace;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.catalog.Units;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Remark;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.State;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A job's catalog and ledger, read together: where each unit stands. */
public record Job(JobFolder folder, Catalog catalog, Units units, Ledger ledger) {
    /** Why a file is failed. {@code status} is as in {@link Outcome}; {@code machine} is empty if it never ran. */
    public record Failure(int input, String name, Cause cause, int status, String detail, String machine) {}

    /** The numbers of the units that count, in order. */
    public IntStream numbers() {
        return IntStream.rangeClosed(1, units.size()).filter(units::counts);
    }

    /** Those that are in this state now. */
    public IntStream numbers(State state) {
        return ledger.inState(state, units.counting(), units.bad()).stream();
    }

    /** How many done files each version of the program made, in the order of their first files. */
    public Map<String, Integer> versions() {
        return ledger.versions(units.counting(), units.bad());
    }

    /** The done files whose result has this remark. */
    public IntStream remarked(Remark remark) {
        return ledger.remarked(remark, units.counting(), units.bad()).stream();
    }

    /** How many done files another version of the program made than this. */
    public int staleCount(String version) {
        Map<String, Integer> others = new HashMap<>(versions());
        others.remove(version);
        return others.values().stream().mapToInt(Integer::intValue).sum();
    }

    /** Whether a file is done, by another version of the program than this. */
    public boolean isStale(int number, String version) {
        return state(number) == State.DONE && !ledger.version(number).equals(version);
    }

    /** Whether it counts, and is still to be run. */
    public boolean isPending(int number) {
        return units.counts(number) && state(number) == State.PENDING;
    }

    public State state(int number) {
        return units.isBad(number) ? State.FAILED : ledger.state(number);
    }

    public FileCounts counts() {
        return ledger.count(units.counting(), units.bad());
    }

    /** The stored outputs of a file, if it has some: it is done, or a reducer rejected them. */
    public Optional<ResultRef> outputs(int number) {
        return Optional.ofNullable(ledger.outputsOf(number))
                .map(origin -> new ResultRef(number, units.name(number), origin.pack(), origin.packSize()));
    }

    /** The results that count among the units numbered {@code from} up to but without {@code to}, in order. */
    public List<ResultRef> results(int from, int to) {
        return IntStream.range(Math.max(from, 1), Math.min(to, units.size() + 1))
                .filter(number -> units.counts(number) && state(number) == State.DONE)
                .mapToObj(this::outputs)
                .flatMap(Optional::stream)
                .toList();
    }

    /** The failed files, in order. */
    public Stream<Failure> failures() {
        return numbers(State.FAILED).mapToObj(this::failure).flatMap(Optional::stream);
    }

    public Optional<Failure> failure(int number) {
        if (state(number) != State.FAILED) {
            return Optional.empty();
        }
        if (units.isBad(number)) {
            Unit unit = units.get(number);
            return Optional.of(new Failure(number, unit.name(), Cause.BAD_INPUT, -1, unit.problem(), ""));
        }
        return ledger.deciding(number).map(entry -> {
            Outcome outcome = entry.outcome();
            return new Failure(
                    number,
                    units.name(number),
                    requireNonNullElse(outcome.cause(), Cause.BAD_OUTPUT),
                    outcome.status(),
                    ledger.rejection(number).orElse(outcome.detail()),
                    entry.origin().machine());
        });
    }

    /** By its pack, the unit of each checkpoint that may still be needed. */
    public Map<String, Integer> checkpoints() {
        Map<String, Integer> packs = new HashMap<>();
        ledger.resumePoints()
                .forEach((number, point) -> point.checkpoints().stream()
                        .filter(saved -> units.counts(number))
                        .forEach(saved -> packs.put(saved.pack(), number)));
        return packs;
    }

    /** Reads what other processes have added. */
    public void refresh() throws IOException {
        if (!folder.isDropped()) {
            ledger.refresh();
        }
        catalog.refresh();
    }
}
