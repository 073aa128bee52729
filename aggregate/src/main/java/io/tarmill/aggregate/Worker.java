package io.tarmill.aggregate;

import io.tarmill.store.Result;
import io.tarmill.store.ResultRef;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes partials, in a Spark task. Doing an order twice, or on two machines at once, does no harm. */
final class Worker {
    /** A partial to make: that of a run, or else the merge of others. */
    record Order(String key, @Nullable Run run, List<String> children) implements Serializable {}

    record Rejection(int input, String pack, String why) implements Serializable {}

    /**
     * What became of an order. Rejected files are left out of the partial, which is named accordingly.
     *
     * @param unusable the children that have to be made again first
     */
    record Receipt(List<Rejection> rejections, List<String> unusable, long nanos) implements Serializable {}

    private final Setup setup;
    private final List<String> names;
    private final List<Folding> foldings;
    private final Partials partials;
    private final Outputs outputs;

    private Worker(Setup setup) throws IOException {
        this.setup = setup;
        names = List.copyOf(setup.reducers().keySet());
        foldings = setup.foldings();
        partials = setup.partials();
        outputs = new Outputs(partials.storage());
    }

    static List<Receipt> fill(Setup setup, Iterator<Order> orders) throws IOException {
        Worker worker = new Worker(setup);
        List<Receipt> receipts = new ArrayList<>();
        while (orders.hasNext()) {
            receipts.add(worker.fill(orders.next()));
        }
        return receipts;
    }

    private Receipt fill(Order order) throws IOException {
        long start = System.nanoTime();
        List<Rejection> rejections = new ArrayList<>();
        List<String> unusable = List.of();
        if (order.run() != null) {
            // A bad output may leave traces in any of the folds, so the others are folded again without it.
            List<ResultRef> results = new ArrayList<>(order.run().results());
            while (!results.isEmpty()) {
                Map<Integer, String> bad = fold(results);
                if (bad.isEmpty()) {
                    break;
                }
                for (ResultRef result : results) {
                    String why = bad.get(result.input());
                    if (why != null) {
                        rejections.add(new Rejection(result.input(), result.pack(), why));
                    }
                }
                results.removeIf(result -> bad.containsKey(result.input()));
            }
        } else {
            try {
                partials.write(
                        order.key(),
                        (section, out) -> partials.read(
                                order.children(),
                                section,
                                parts -> foldings.get(section).merge(parts, out)));
            } catch (Partials.Unusable e) {
                unusable = e.keys;
            }
        }
        return new Receipt(rejections, unusable, System.nanoTime() - start);
    }

    /** Stores the partial of these results, unless some are bad; then it says why, by input. */
    private Map<Integer, String> fold(List<ResultRef> results) throws IOException {
        Map<Integer, String> bad = new HashMap<>();
        try (Closer open = new Closer()) {
            List<Folding.Fold> folds = new ArrayList<>();
            for (Folding folding : foldings) {
                int section = folds.size();
                folds.add(folding.start());
                open.add(() -> folds.get(section).close());
            }
            for (ResultRef ref : results) {
                Result result = outputs.result(ref);
                for (int section = 0; section < folds.size() && !bad.containsKey(ref.input()); section++) {
                    try {
                        add(ref, result.output(names.get(section)), folds.get(section));
                    } catch (BadOutput e) {
                        bad.put(ref.input(), e.verdict(names.get(section)));
                        folds.set(section, foldings.get(section).start()).close();
                    }
                }
            }
            for (int section = 0; section < folds.size() && bad.isEmpty(); section++) {
                String name = names.get(section);
                folds.get(section).seal().forEach((input, why) -> bad.put(input, new BadOutput(0, why).verdict(name)));
            }
            if (bad.isEmpty()) {
                partials.write(
                        new Run(results).key(setup.identity()),
                        (section, out) -> folds.get(section).save(out));
            }
        }
        return bad;
    }

    private void add(ResultRef ref, Optional<Result.Part> output, Folding.Fold fold) throws IOException {
        if (output.isEmpty()) {
            return;
        }
        try (InputStream stored = outputs.open(output.get())) {
            Guarded bytes = new Guarded(stored);
            try {
                fold.add(new Folding.Source(
                        ref.input(), ref.name(), output.get().extent().size(), bytes));
            } catch (BadOutput e) {
                bytes.verify();
                throw e;
            }
            bytes.verify();
        }
    }
}
