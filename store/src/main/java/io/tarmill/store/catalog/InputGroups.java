package io.tarmill.store.catalog;

import io.tarmill.store.fs.CountedPiece;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The inputs that share a key, as units. Nothing is stored: the catalog's batches are replayed in order, so every
 * process arrives at the same numbers. A group gets its number with its first member, and is open to changes until it
 * is whole or the source is read. Then it is ready, and a further change begins another group with that key.
 */
final class InputGroups implements Units {
    private static final int MEMBERS_NAMED = 8;

    private final Catalog catalog;
    private final UnaryOperator<String> keys;
    private final int wholeSize;

    /** By the hash of a key, its latest group. */
    private final LongTable latest = new LongTable();

    // By input: the member that came before it under its key, and the first group that it is no longer in, or 0.
    private int[] before = new int[0];
    private int[] leftAt = new int[0];
    private final BitSet joined = new BitSet();
    private final BitSet leftOut = new BitSet();

    // By group: the member that came last, and how many it has.
    private int[] last = new int[1];
    private int[] sizes = new int[1];
    private final BitSet open = new BitSet();
    private final BitSet ofParts = new BitSet();
    private final BitSet counting = new BitSet();
    private final BitSet bad = new BitSet();

    private int[] inOrderOfReadiness = new int[0];
    private int ready;
    private int groups;
    private int inputs;
    private int batches;

    InputGroups(Catalog catalog, Grouping grouping) {
        this.catalog = catalog;
        keys = grouping.keys();
        wholeSize = grouping.size();
    }

    @Override
    public synchronized int size() {
        catchUp();
        return groups;
    }

    @Override
    public synchronized Unit get(int number) {
        String name = name(number);
        List<Input> members = members(number)
                .mapToObj(catalog::get)
                .sorted(Comparator.comparing(Input::name))
                .toList();
        return new Unit(number, name, members, bad.get(number) ? problem(number, members) : "");
    }

    @Override
    public synchronized String name(int number) {
        Objects.checkIndex(number - 1, size());
        return keyOfGroup(number);
    }

    @Override
    public synchronized boolean counts(int number) {
        catchUp();
        return counting.get(number);
    }

    @Override
    public synchronized boolean isBad(int number) {
        catchUp();
        return bad.get(number);
    }

    @Override
    public synchronized BitSet counting() {
        catchUp();
        return (BitSet) counting.clone();
    }

    @Override
    public synchronized BitSet bad() {
        catchUp();
        return (BitSet) bad.clone();
    }

    @Override
    public synchronized int[] order() {
        int[] inOrder;
        synchronized (catalog) {
            catchUp();
            inOrder = catalog.order();
        }
        int[] groupOf = new int[inputs + 1];
        counting.stream().forEach(group -> members(group).forEach(input -> groupOf[input] = group));
        BitSet left = (BitSet) counting.clone();
        IntStream.Builder order = IntStream.builder();
        for (int input : inOrder) {
            if (left.get(groupOf[input])) {
                left.clear(groupOf[input]);
                order.add(groupOf[input]);
            }
        }
        return order.build().toArray();
    }

    @Override
    public synchronized BitSet containing(BitSet wanted) {
        BitSet found = new BitSet();
        if (!wanted.isEmpty()) {
            counting().stream()
                    .filter(group -> members(group).anyMatch(wanted::get))
                    .forEach(found::set);
        }
        return found;
    }

    @Override
    public synchronized int ready() {
        catchUp();
        return ready;
    }

    @Override
    public synchronized int readyAfter(int others) {
        return inOrderOfReadiness[others];
    }

    @Override
    public boolean areGroups() {
        return true;
    }

    @Override
    public synchronized BitSet leftOut() {
        catchUp();
        return (BitSet) leftOut.clone();
    }

    private void catchUp() {
        while (batches < catalog.batches()) {
            Catalog.Batch batch = catalog.batch(batches++);
            batch.inputs().forEach(this::take);
            if (batch.state().complete()) {
                reopenLaterParts();
                for (int group = open.nextSetBit(0); group >= 0; group = open.nextSetBit(group)) {
                    makeReady(group);
                }
            }
        }
    }

    /** An input whose bytes were only stored again changes nothing. */
    private void take(Input input) {
        int old = input.supersedes();
        int left = joined.get(old) && leftAt[old] == 0 ? leave(old) : 0;
        leftOut.clear(old);
        int entered = input.number() > inputs && input.number() != old ? join(input) : 0;
        inputs = Math.max(inputs, input.number());
        for (int group : new int[] {left, entered}) {
            if (wholeSize > 0 && open.get(group) && sizes[group] == wholeSize) {
                makeReady(group);
            }
        }
    }

    private int join(Input input) {
        String key = keyOf(input);
        int number = input.number();
        if (key.isEmpty()) {
            leftOut.set(number);
            return 0;
        }
        int group = openGroup(key);
        before = withRoom(before, number);
        leftAt = withRoom(leftAt, number);
        before[number] = last[group];
        last[group] = number;
        joined.set(number);
        ofParts.set(group, ofParts.get(group) || input.attributes().counted() != null);
        counting.set(group, ++sizes[group] > 0);
        return group;
    }

    private int leave(int input) {
        int group = openGroup(keyOf(catalog.get(input)));
        leftAt[input] = group;
        counting.set(group, --sizes[group] > 0);
        return group;
    }

    /** Where a key is in {@link #latest}, or would be. */
    private long hashOf(String key) {
        long hash = Hashes.of(key);
        while (latest.get(hash) != 0 && !keyOfGroup((int) latest.get(hash)).equals(key)) {
            hash++;
        }
        return hash;
    }

    private int openGroup(String key) {
        long hash = hashOf(key);
        int known = (int) latest.get(hash);
        if (open.get(known)) {
            return known;
        }
        latest.put(hash, ++groups);
        last = withRoom(last, groups);
        sizes = withRoom(sizes, groups);
        last[groups] = last[known];
        sizes[groups] = sizes[known];
        ofParts.set(groups, ofParts.get(known));
        counting.clear(known);
        open.set(groups);
        return groups;
    }

    private void makeReady(int group) {
        open.clear(group);
        bad.set(
                group,
                (wholeSize > 0 && sizes[group] != wholeSize)
                        || members(group).anyMatch(catalog::isBad)
                        || isOutOfStep(group));
        inOrderOfReadiness = withRoom(inOrderOfReadiness, ready);
        inOrderOfReadiness[ready++] = group;
    }

    /** Whether its pieces differ in their records, or a file that has a first piece has none of this number. */
    private boolean isOutOfStep(int group) {
        if (!ofParts.get(group) || sizes[group] == 0) {
            return false;
        }
        List<CountedPiece> parts = members(group)
                .mapToObj(input -> catalog.get(input).attributes().counted())
                .filter(Objects::nonNull)
                .toList();
        int first = (int) latest.get(hashOf(keyOfPart(group, 1)));
        return parts.stream().distinct().count() > 1 || (wholeSize == 0 && sizes[first] != sizes[group]);
    }

    /** A group of first pieces says how many files there are, so with it the later ones are judged anew. */
    private void reopenLaterParts() {
        BitSet changed = (BitSet) open.clone();
        changed.and(ofParts);
        changed.stream()
                .filter(group -> wholeSize == 0 && keyOfGroup(group).equals(keyOfPart(group, 1)))
                .forEach(group -> {
                    for (long index = 2; latest.get(hashOf(keyOfPart(group, index))) != 0; index++) {
                        int later = openGroup(keyOfPart(group, index));
                        counting.set(later, sizes[later] > 0);
                    }
                });
    }

    /** The key that the pieces with another number have, of the same files. */
    private String keyOfPart(int group, long index) {
        String key = keyOfGroup(group);
        return key.substring(0, key.lastIndexOf('.')) + CountedPiece.mark(index);
    }

    private IntStream members(int group) {
        return IntStream.iterate(last[group], input -> input != 0, input -> before[input])
                .filter(input -> leftAt[input] == 0 || leftAt[input] > group);
    }

    private String keyOfGroup(int group) {
        return keyOf(catalog.get(last[group]));
    }

    /** A bad input is never left out: it may be an archive whose members would have had a key. */
    private String keyOf(Input input) {
        CountedPiece part = input.attributes().counted();
        String key = keys.apply(part == null ? input.name() : part.whole(input.name()));
        key += part == null || key.isEmpty() ? "" : CountedPiece.mark(part.index());
        return key.isEmpty() && !input.problem().isEmpty() ? input.name() : key;
    }

    private String problem(int group, List<Input> members) {
        for (Input member : members) {
            if (!member.problem().isEmpty()) {
                return member.name() + ": " + member.problem();
            }
        }
        if (ofParts.get(group) && (wholeSize == 0 || members.size() == wholeSize)) {
            return "its files are of unequal length. It has "
                    + members.stream()
                            .limit(MEMBERS_NAMED)
                            .map(member -> member.name()
                                    + Optional.ofNullable(member.attributes().counted())
                                            .map(part -> " with " + part.records() + " records")
                                            .orElse(""))
                            .collect(Collectors.joining(", "));
        }
        return "--group-size is " + wholeSize + ", and it has " + members.size() + ": "
                + members.stream().limit(MEMBERS_NAMED).map(Input::name).collect(Collectors.joining(", "))
                + (members.size() > MEMBERS_NAMED ? " and more" : "");
    }

    private static int[] withRoom(int[] column, int index) {
        return index < column.length ? column : Arrays.copyOf(column, index + index / 2 + 1024);
    }
}
