package io.tarmill.aggregate;

import io.tarmill.store.Job;
import io.tarmill.store.Lease;
import io.tarmill.store.ResultRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Brings the aggregates up to date with the ledger, making only the partials that are not stored. */
final class Refresher {
    /** A partial that is unusable this often has no passing fault. */
    private static final int REMAKES = 3;

    private final Job job;
    private final Lease lease;
    private final Setup setup;
    private final Dispatcher dispatcher;
    private final Publisher publisher;
    private long outputsRead;

    Refresher(Job job, Lease lease, Setup setup, Dispatcher dispatcher, Publisher publisher) {
        this.job = job;
        this.lease = lease;
        this.setup = setup;
        this.dispatcher = dispatcher;
        this.publisher = publisher;
    }

    long outputsRead() {
        return outputsRead;
    }

    /** The checkpoint is run often, and throws to cancel. */
    void refresh(boolean live, Runnable checkpoint) throws IOException {
        Partials partials = setup.partials();
        SortedMap<Integer, Run> runs = new TreeMap<>();
        Run.cut(job, Run.LENGTH, checkpoint).forEach(run -> runs.put(run.first(), run));
        Set<String> stored = partials.list();
        Map<String, Integer> remakes = new HashMap<>();
        while (true) {
            Tree tree = Tree.of(runs.values(), setup.identity(), setup.topWidth());
            List<String> top = Tree.keys(tree.top());
            String content = Keys.of(List.of(setup.identity(), Keys.of(top)));
            Set<String> outdated = publisher.outdated(content);
            List<Tree.Node> next = outdated.isEmpty() ? List.of() : tree.next(stored);
            try {
                if (next.isEmpty()) {
                    int covered = runs.values().stream().mapToInt(Run::files).sum();
                    publisher.aggregates(outdated, top, content, covered, checkpoint);
                    stored.removeAll(setup.reducers().isEmpty() ? Set.of() : tree.allKeys());
                    delete(stored, checkpoint);
                    return;
                }
                make(next, runs, stored, live, checkpoint);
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
                delete(e.keys, checkpoint);
            }
        }
    }

    private void make(
            List<Tree.Node> nodes, Map<Integer, Run> runs, Set<String> stored, boolean live, Runnable checkpoint)
            throws IOException {
        List<Worker.Order> orders = nodes.stream()
                .map(node -> new Worker.Order(node.key(), node.run(), Tree.keys(node.children())))
                .toList();
        List<Worker.Receipt> receipts = dispatcher.fill(orders, live, checkpoint);
        List<String> unusable = new ArrayList<>();
        for (int at = 0; at < orders.size(); at++) {
            Worker.Receipt receipt = receipts.get(at);
            Run run = orders.get(at).run();
            outputsRead += run == null ? 0 : run.files();
            unusable.addAll(receipt.unusable());
            if (run != null && !receipt.rejections().isEmpty()) {
                runs.remove(run.first());
                reject(run, receipt.rejections()).ifPresent(rest -> {
                    runs.put(rest.first(), rest);
                    stored.add(rest.key(setup.identity()));
                });
            } else if (receipt.unusable().isEmpty()) {
                stored.add(orders.get(at).key());
            }
        }
        if (!unusable.isEmpty()) {
            throw new Partials.Unusable(unusable);
        }
    }

    /** Records the verdicts, and returns what is left of the run. */
    private Optional<Run> reject(Run run, List<Worker.Rejection> rejections) throws IOException {
        Set<Integer> rejected = new HashSet<>();
        for (Worker.Rejection rejection : rejections) {
            job.ledger().reject(rejection.input(), rejection.pack(), rejection.why());
            rejected.add(rejection.input());
        }
        List<ResultRef> rest = run.results().stream()
                .filter(result -> !rejected.contains(result.input()))
                .toList();
        return rest.isEmpty() ? Optional.empty() : Optional.of(new Run(rest));
    }

    private void delete(Collection<String> keys, Runnable checkpoint) throws IOException {
        for (String key : keys) {
            checkpoint.run();
            lease.check();
            setup.partials().delete(key);
        }
    }
}
