package io.tarmill.aggregate.fold;

import io.tarmill.aggregate.fold.Verdicts.Rejection;
import io.tarmill.aggregate.io.ContentKeys;
import io.tarmill.aggregate.reducer.Partials;
import io.tarmill.aggregate.reducer.ReducerFault;
import io.tarmill.aggregate.reducer.ReducerSetup;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings the aggregates up to date with the ledger, making only the partials that are not stored. */
final class Refresher {
    /** A partial that is unusable this often has no passing fault. */
    private static final int REMAKES = 3;

    private final Job job;
    private final Lease lease;
    private final ReducerSetup setup;
    private final FoldTasks foldTasks;
    private final Publisher publisher;
    private final Verdicts.Recorder recorder;
    private long outputsRead;

    Refresher(
            Job job,
            Lease lease,
            ReducerSetup setup,
            FoldTasks foldTasks,
            Publisher publisher,
            Verdicts.Recorder recorder) {
        this.recorder = recorder;
        this.job = job;
        this.lease = lease;
        this.setup = setup;
        this.foldTasks = foldTasks;
        this.publisher = publisher;
    }

    long outputsRead() {
        return outputsRead;
    }

    /** The checkpoint is run often, and throws to cancel. */
    void refresh(Runnable cancelCheck) throws IOException {
        Partials partials = setup.partials();
        List<ResultRun.Placed> runs = ResultRun.cut(job, ResultRun.LENGTH, cancelCheck);
        Set<String> stored = partials.list();
        Map<String, Integer> remakes = new HashMap<>();
        List<Rejection> rejections = new ArrayList<>();
        List<ResultRun> accepted = List.of();
        while (true) {
            PartialTree tree = PartialTree.of(runs, setup.identity(), setup.topWidth());
            List<String> top = PartialTree.keys(tree.top());
            String content = ContentKeys.of(List.of(setup.identity(), ContentKeys.of(top)));
            List<PartialTree.Node> next = publisher.isOutdated(content) ? tree.next(stored) : List.of();
            try {
                if (next.isEmpty()) {
                    int covered = runs.stream()
                            .mapToInt(placed -> placed.run().files())
                            .sum();
                    // No aggregate may be ahead of the stored ledger.
                    recorder.record(new Verdicts(setup.identity(), List.copyOf(rejections)));
                    rejections.clear();
                    publisher.aggregates(top, content, covered, cancelCheck);
                    stored.removeAll(setup.reducers().isEmpty() ? Set.of() : tree.allKeys());
                    delete(stored, cancelCheck);
                    return;
                }
                List<PartialMaker.Order> orders = orders(next, accepted);
                Optional<ReducerFault> fault =
                        take(orders, foldTasks.fill(orders, cancelCheck), runs, stored, rejections);
                if (fault.isPresent()) {
                    // All files of one run may be bad. Once more then, with files that the reducers are known to read.
                    List<ResultRun> known = runs.stream()
                            .map(ResultRun.Placed::run)
                            .filter(run -> stored.contains(run.key(setup.identity())))
                            .toList();
                    if (known.size() == accepted.size()) {
                        throw fault.get();
                    }
                    accepted = known;
                }
            } catch (Partials.Unusable e) {
                for (String key : e.keys) {
                    if (remakes.merge(key, 1, Integer::sum) > REMAKES) {
                        throw new IOException(
                                "what is written to " + partials.storage().describe(partials.folder())
                                        + " cannot be read back. Check that every machine sees the same workspace",
                                e);
                    }
                    stored.remove(key);
                }
                delete(e.keys, cancelCheck);
            }
        }
    }

    private static List<PartialMaker.Order> orders(List<PartialTree.Node> nodes, List<ResultRun> accepted) {
        return nodes.stream()
                .map(node -> new PartialMaker.Order(
                        node.key(),
                        node.run(),
                        PartialTree.keys(node.children()),
                        node.run() == null ? List.of() : accepted))
                .toList();
    }

    /** Notes what was stored and what was rejected, and returns the first fault. */
    private Optional<ReducerFault> take(
            List<PartialMaker.Order> orders,
            List<PartialMaker.Receipt> receipts,
            List<ResultRun.Placed> runs,
            Set<String> stored,
            List<Rejection> rejections)
            throws IOException {
        List<String> unusable = new ArrayList<>();
        Map<String, Optional<ResultRun>> reduced = new HashMap<>();
        for (int at = 0; at < orders.size(); at++) {
            PartialMaker.Receipt receipt = receipts.get(at);
            ResultRun run = orders.get(at).run();
            outputsRead += run == null ? 0 : run.files();
            unusable.addAll(receipt.unusable());
            rejections.addAll(receipt.rejections());
            if (run != null && !receipt.rejections().isEmpty()) {
                Optional<ResultRun> rest = without(run, receipt.rejections());
                rest.ifPresent(left -> stored.add(left.key(setup.identity())));
                reduced.put(run.digest(), rest);
            } else if (receipt.unusable().isEmpty() && receipt.fault() == null) {
                stored.add(orders.get(at).key());
            }
        }
        for (ListIterator<ResultRun.Placed> each = runs.listIterator(); each.hasNext(); ) {
            ResultRun.Placed placed = each.next();
            reduced.getOrDefault(placed.run().digest(), Optional.of(placed.run()))
                    .ifPresentOrElse(rest -> each.set(new ResultRun.Placed(placed.start(), rest)), each::remove);
        }
        if (!unusable.isEmpty()) {
            throw new Partials.Unusable(unusable);
        }
        return receipts.stream()
                .flatMap(receipt -> Stream.ofNullable(receipt.fault()))
                .findFirst();
    }

    private static Optional<ResultRun> without(ResultRun run, List<Rejection> rejections) throws IOException {
        Set<Integer> rejected = rejections.stream().map(Rejection::unit).collect(Collectors.toSet());
        List<ResultRef> rest = run.results().stream()
                .filter(result -> !rejected.contains(result.unit()))
                .toList();
        return rest.isEmpty() ? Optional.empty() : Optional.of(ResultRun.of(rest));
    }

    private void delete(Collection<String> keys, Runnable cancelCheck) throws IOException {
        for (String key : keys) {
            cancelCheck.run();
            lease.check();
            setup.partials().delete(key);
        }
    }
}
