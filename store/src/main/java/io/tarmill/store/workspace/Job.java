package io.tarmill.store.workspace;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.catalog.Units;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Remark;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.State;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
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
        return Arrays.stream(units.order());
    }

    /** Those that are in this state now. */
    public IntStream numbers(State state) {
        BitSet found = inState(state);
        return found.isEmpty() ? IntStream.empty() : numbers().filter(found::get);
    }

    public BitSet inState(State state) {
        return ledger.inState(state, units.counting(), units.bad());
    }

    /** How many done files each version of the program made, in the order of their first files. */
    public Map<String, Integer> versions() {
        return ledger.versions(units.counting(), units.bad());
    }

    /** The done files whose result has this remark. */
    public IntStream remarked(Remark remark) {
        return ledger.remarked(remark, units.counting(), units.bad()).stream();
    }

    /** The units that count and are {@link #isStale stale}. */
    public BitSet stale(String version) {
        BitSet decided = ledger.knowsOnly(version) ? new BitSet() : units.counting();
        decided.andNot(units.bad());
        BitSet stale = new BitSet();
        decided.stream().filter(number -> ledger.isStale(number, version)).forEach(stale::set);
        return stale;
    }

    /** Whether a unit is done or failed by another version of the program than this, or under another name. */
    public boolean isStale(int number, String version) {
        return !units.isBad(number) && ledger.isStale(number, version);
    }

    /** Whether it has results that its program would not give now, and that the user has not chosen to keep. */
    public boolean isOutOfDate(JobSpec spec) {
        JobSpec.Shipping program = spec.shipping();
        return !program.dependencies().changedInUse().isEmpty()
                || (!program.keepsStale() && !stale(program.version()).isEmpty());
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
        return ledger.outputs(number, units::name).map(ref -> ref.withRow(units.row(number)));
    }

    /** The results that count, in order. */
    public Stream<ResultRef> results() {
        return numbers(State.DONE).mapToObj(this::outputs).flatMap(Optional::stream);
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
