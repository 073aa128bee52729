package io.tarmill.aggregate.fold;

import static java.util.Objects.requireNonNull;

import io.tarmill.aggregate.fold.Verdicts.Rejection;
import io.tarmill.aggregate.reducer.Folding;
import io.tarmill.aggregate.reducer.Partials;
import io.tarmill.aggregate.reducer.ReducerFault;
import io.tarmill.aggregate.reducer.ReducerSetup;
import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.tables.BadOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Makes partials, in a Spark task. Doing an order twice, or on two machines at once, does no harm. */
final class PartialMaker {
    /** On so many files the user's reducer is tried, before it is held to be broken. */
    private static final int TRIALS = 32;

    /**
     * A partial to make: that of a run, or else the merge of others.
     *
     * @param accepted runs that the reducers have read, with which to tell a bad file from a broken reducer
     */
    record Order(String key, @Nullable ResultRun run, List<String> children, List<ResultRun> accepted)
            implements Serializable {}

    /**
     * What became of an order. Rejected files are left out of the partial, which is named accordingly.
     *
     * @param unusable the children that have to be made again first
     * @param fault set if no partial was made, because a reducer worked on no file
     */
    record Receipt(
            List<Rejection> rejections,
            List<String> unusable,
            @Nullable ReducerFault fault,
            long nanos) implements Serializable {}

    /** Why the reducer of a section could not read a file. */
    private record Refusal(int section, String verdict) {}

    private final ReducerSetup setup;
    private final List<String> names;
    private final List<Folding> foldings;
    private final Partials partials;
    private final ResultReader reader;

    /** By section, the file on which its reducer last proved to work here. */
    private final Map<Integer, ResultRef> proofs = new HashMap<>();

    private PartialMaker(ReducerSetup setup) throws IOException {
        this.setup = setup;
        names = List.copyOf(setup.reducers().keySet());
        foldings = setup.foldings();
        partials = setup.partials();
        reader = new ResultReader(partials.storage());
    }

    static List<Receipt> fill(ReducerSetup setup, Iterator<Order> orders) throws IOException {
        PartialMaker maker = new PartialMaker(setup);
        List<Receipt> receipts = new ArrayList<>();
        while (orders.hasNext()) {
            receipts.add(maker.fill(orders.next()));
        }
        return receipts;
    }

    private Receipt fill(Order order) throws IOException {
        long start = System.nanoTime();
        List<Rejection> rejections = new ArrayList<>();
        if (order.run() == null) {
            return new Receipt(rejections, merge(order), null, System.nanoTime() - start);
        }
        // A bad output may leave traces in any of the folds, so the others are folded again without it.
        List<ResultRef> results = new ArrayList<>(order.run().results());
        while (!results.isEmpty()) {
            Map<Integer, Refusal> bad = fold(results);
            if (bad.isEmpty()) {
                break;
            }
            Set<Integer> checked = new HashSet<>();
            for (ResultRef result : results) {
                Refusal refusal = bad.get(result.unit());
                if (refusal == null) {
                    continue;
                } else if (checked.add(refusal.section()) && !works(refusal.section(), results, bad, order)) {
                    ReducerFault fault = new ReducerFault(
                            how(refusal.section()),
                            "works on none of the files that it was tried on, so no file is blamed. For "
                                    + result.name() + ", " + refusal.verdict());
                    return new Receipt(List.of(), List.of(), fault, System.nanoTime() - start);
                }
                rejections.add(new Rejection(result.unit(), result.pack(), refusal.verdict()));
            }
            results.removeIf(result -> bad.containsKey(result.unit()));
        }
        return new Receipt(rejections, List.of(), null, System.nanoTime() - start);
    }

    /** Returns the children that are unusable, if any. */
    private List<String> merge(Order order) throws IOException {
        try {
            partials.write(
                    order.key(),
                    (section, out) -> partials.read(order.children(), section, parts -> {
                        foldings.get(section).merge(parts, out);
                        return out;
                    }));
            return List.of();
        } catch (Partials.Unusable e) {
            return e.keys;
        }
    }

    /** Stores the partial of these results, unless some are bad; then it says why, by input. */
    private Map<Integer, Refusal> fold(List<ResultRef> results) throws IOException {
        Map<Integer, Refusal> bad = new HashMap<>();

        List<Folding.Fold> folds = new ArrayList<>();
        try {
            for (Folding folding : foldings) {
                folds.add(folding.start());
            }
            for (ResultRef ref : results) {
                Result result = reader.read(ref);
                for (int section = 0; section < folds.size() && !bad.containsKey(ref.unit()); section++) {
                    String name = names.get(section);
                    try {
                        OutputFolds.add(reader, ref, result, name, folds.get(section)::add);
                    } catch (BadOutput e) {
                        bad.put(ref.unit(), new Refusal(section, e.verdict(name)));
                        folds.set(section, foldings.get(section).start()).close();
                    }
                }
            }
            for (int section = 0; section < folds.size() && bad.isEmpty(); section++) {
                for (Map.Entry<Integer, String> late : folds.get(section).seal().entrySet()) {
                    String verdict = new BadOutput(0, late.getValue()).verdict(names.get(section));
                    bad.put(late.getKey(), new Refusal(section, verdict));
                }
            }
            if (bad.isEmpty()) {
                partials.write(
                        ResultRun.of(results).key(setup.identity()),
                        (section, out) -> folds.get(section).save(out));
            }
        } finally {
            folds.forEach(IOUtils::closeQuietly);
        }
        return bad;
    }

    /** Whether a reducer that has refused files reads any other, on this machine and now. */
    private boolean works(int section, List<ResultRef> results, Map<Integer, Refusal> bad, Order order)
            throws IOException {
        if (Reducers.isBuiltIn(how(section))) {
            return true;
        }
        List<ResultRef> others = new ArrayList<>(results);
        others.removeIf(result ->
                bad.containsKey(result.unit()) && bad.get(result.unit()).section() == section);
        // Neighbours tend to be alike. The seed makes the verdict the same each time.
        Collections.shuffle(others, new Random(1));
        Optional.ofNullable(proofs.get(section)).ifPresent(proof -> others.add(0, proof));
        for (ResultRun accepted : order.accepted()) {
            Optional<Boolean> found = readsAny(section, accepted.results());
            if (found.isPresent()) {
                return found.get();
            }
        }
        return readsAny(section, others).orElse(false);
    }

    /** Tries a reducer on single files. Empty if none of them has its output. */
    private Optional<Boolean> readsAny(int section, List<ResultRef> results) throws IOException {
        int tried = 0;
        for (Iterator<ResultRef> each = results.iterator(); each.hasNext() && tried < TRIALS; ) {
            ResultRef ref = each.next();
            Result result = reader.read(ref);
            if (result.output(names.get(section)).isPresent()) {
                tried++;
                try (Folding.Fold fold = foldings.get(section).start()) {
                    OutputFolds.add(reader, ref, result, names.get(section), fold::add);
                    if (fold.seal().isEmpty()) {
                        proofs.put(section, ref);
                        return Optional.of(true);
                    }
                } catch (BadOutput e) {
                    // The next one may do.
                }
            }
        }
        return tried == 0 ? Optional.empty() : Optional.of(false);
    }

    private String how(int section) {
        return requireNonNull(setup.reducers().get(names.get(section)));
    }
}
