package io.tarmill.aggregate.fold;

import io.tarmill.aggregate.io.ContentKeys;
import io.tarmill.aggregate.reducer.Folding;
import io.tarmill.store.fs.Hashes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partials that the aggregates are made of. Which runs share a node depends on the units' names alone.
 *
 * @param top what the driver joins, in order
 */
record PartialTree(List<Node> top) {

    /** A partial: that of a run, or else the merge of its children. {@code start} is that of its first run. */
    record Node(String key, long start, @Nullable ResultRun run, List<Node> children) {}

    /** Adds levels until at most {@code width} nodes are left. */
    static PartialTree of(Collection<ResultRun.Placed> runs, String reducers, int width) {
        List<Node> level = runs.stream()
                .map(placed -> new Node(placed.run().key(reducers), placed.start(), placed.run(), List.of()))
                .toList();
        for (int height = 1; level.size() > width; height++) {
            Cuts cuts = new Cuts(Folding.FAN_IN / 4, Folding.FAN_IN);
            List<List<Node>> groups = new ArrayList<>();
            for (Node node : level) {
                long hash = Hashes.then(node.start(), height);
                if (cuts.begins(() -> hash)) {
                    groups.add(new ArrayList<>());
                }
                groups.get(groups.size() - 1).add(node);
            }
            level = groups.stream()
                    .map(group -> group.size() == 1
                            ? group.get(0)
                            : new Node(ContentKeys.of(keys(group)), group.get(0).start(), null, group))
                    .toList();
        }
        return new PartialTree(level);
    }

    static List<String> keys(List<Node> nodes) {
        return nodes.stream().map(Node::key).toList();
    }

    Set<String> allKeys() {
        return below(top, node -> true).map(Node::key).collect(Collectors.toSet());
    }

    /** The nodes that are needed, not stored, and can be made now. */
    List<Node> next(Set<String> stored) {
        return below(top, node -> !stored.contains(node.key()))
                .filter(node -> stored.containsAll(keys(node.children())))
                .toList();
    }

    private static Stream<Node> below(List<Node> nodes, Predicate<Node> wanted) {
        return nodes.stream()
                .filter(wanted)
                .flatMap(node -> Stream.concat(Stream.of(node), below(node.children(), wanted)));
    }
}
