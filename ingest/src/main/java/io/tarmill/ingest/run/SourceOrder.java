package io.tarmill.ingest.run;

import io.tarmill.ingest.compare.Changes;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.source.archive.MemberName;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.LongTable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The order that the inputs would have in an empty workspace: that of the sources, of each one's parts, and of each
 * part's own inputs, which the catalog has right.
 */
final class SourceOrder {
    private final SourceChanges changes;
    private final Catalog catalog;

    /** For each stored part, and by the key of each present one, its place among all, from 1. */
    private final int[] placeOfStored;

    private final LongTable placeOfKey = new LongTable();
    private int places;

    /** The stored parts whose keys are in the source. */
    private final BitSet present = new BitSet();

    private SourceOrder(SourceChanges changes, Catalog catalog) {
        this.changes = changes;
        this.catalog = catalog;
        placeOfStored = new int[changes.known.files().size()];
        placeParts();
    }

    /** The inputs that have to go to the end, one after the other. Call it when all that was read is committed. */
    public static int[] moves(IngestPlan plan, Catalog catalog, List<StoredSource> sources) {
        List<String> scopes = Stream.concat(sources.stream(), Stream.of(plan.stored()))
                .map(StoredSource::scope)
                .distinct()
                .toList();
        SourceChanges changes = plan.changes();
        if (changes == null && scopes.size() == 1) {
            return new int[0];
        }
        SourceOrder parts = changes == null ? null : new SourceOrder(changes, catalog);
        int[] order = catalog.order();
        int own = scopes.indexOf(plan.stored().scope());
        // The place of an input's source or part in the upper half, and its present position in the lower.
        long[] keys = new long[order.length];
        for (int at = 0; at < order.length; at++) {
            int source = scopes.size() == 1 ? 0 : sourceOf(catalog.get(order[at]), scopes);
            long place = (long) source + (source > own && parts != null ? parts.places : 0);
            keys[at] = (source == own && parts != null ? place + parts.placeOf(order[at]) : place) << 32 | at;
        }
        Arrays.sort(keys);
        int[] wanted = Arrays.stream(keys).mapToInt(key -> order[(int) key]).toArray();
        int first = Arrays.mismatch(order, wanted);
        return first < 0 ? new int[0] : Arrays.copyOfRange(wanted, first, wanted.length);
    }

    private static int sourceOf(Input input, List<String> scopes) {
        return IntStream.range(0, scopes.size())
                .filter(index -> MemberName.isIn(scopes.get(index), input.member()))
                .findFirst()
                .orElse(0);
    }

    private int placeOf(int input) {
        int stored = changes.known.partOf(input);
        return stored >= 0 ? placeOfStored[stored] : (int) placeOfKey.get(changes.known.keyOf(catalog.get(input)));
    }

    /** A file that is kept although it has gone stays behind the one that it followed, and new ones that sort first. */
    private void placeParts() {
        Changes found = changes.changes;
        BitSet kept = changes.keepsGone() ? found.gone() : new BitSet();
        kept.andNot(found.stored(Changes.Kind.MISSING::equals));
        if (!kept.isEmpty()) {
            Arrays.stream(changes.parts.files().keys())
                    .mapToInt(changes.known::indexOf)
                    .filter(stored -> stored >= 0)
                    .forEach(present::set);
        }
        Deque<Integer> waiting = new ArrayDeque<>();
        awaitAfter(-1, kept, waiting);
        for (int file = 0; file < found.size(); file++) {
            int stored = found.kind(file).keepsInputs()
                    ? found.storedAs(file)
                    : changes.known.indexOf(changes.parts.files().keys()[file]);
            while (!waiting.isEmpty() && (stored >= 0 || sortsBefore(waiting.getFirst(), file))) {
                placeOfStored[waiting.remove()] = ++places;
            }
            places++;
            if (changes.needsReading(file)) {
                placeOfKey.put(changes.parts.files().keys()[file], places);
            }
            if (stored >= 0) {
                placeOfStored[stored] = places;
                awaitAfter(stored, kept, waiting);
            }
        }
        waiting.forEach(stored -> placeOfStored[stored] = ++places);
    }

    /** The stored parts are numbered in the order that they had. */
    private void awaitAfter(int stored, BitSet kept, Deque<Integer> waiting) {
        for (int next = stored + 1; !kept.isEmpty() && next < placeOfStored.length && !present.get(next); next++) {
            if (kept.get(next)) {
                waiting.add(next);
            }
        }
    }

    private boolean sortsBefore(int stored, int file) {
        String member = changes.known.inputs(stored).findFirst().orElseThrow().member();
        return member.compareTo(changes.parts.get(file).key()) < 0;
    }
}
