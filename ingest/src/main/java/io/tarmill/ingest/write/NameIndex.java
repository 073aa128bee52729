package io.tarmill.ingest.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.source.archive.MemberName;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.text.Words;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Gives out numbers and names. The index holds one {@code long} for each name, a hash and a number; the name itself is
 * looked up in the catalog, or among the drafts that are still on their way there.
 */
public final class NameIndex {
    public static final int MAX_INPUTS = 20_000_000;

    private static final int NUMBER_BITS = 25;
    private static final long NUMBER_MASK = (1L << NUMBER_BITS) - 1;

    private final Catalog catalog;
    private final int maxInputs;
    private final long seed = ThreadLocalRandom.current().nextLong();
    private final Map<Integer, DraftInput> onTheirWay = new HashMap<>();
    private final BitSet withdrawn = new BitSet();
    private long[] slots = new long[1024];
    private int used;
    private int last;
    private int arrived;

    public NameIndex(Catalog catalog, int maxInputs) {
        this.catalog = catalog;
        this.maxInputs = maxInputs;
        last = catalog.size();
        arrived = last;
        for (int number = 1; number <= last; number++) {
            index(catalog.name(number), number);
            withdrawn.set(number, !catalog.counts(number));
        }
    }

    /** The input that counts for this path, if any. */
    public @Nullable DraftInput find(MemberName wanted) {
        for (int nth = 1; ; nth++) {
            DraftInput holder = holderOf(wanted.variant(nth));
            if (holder == null || (holder.member().equals(wanted.member()) && counts(holder.number()))) {
                return holder;
            }
        }
    }

    /** The next input, as it would be for this path. Nothing is taken until {@link #take}. */
    public DraftInput propose(MemberName wanted) {
        if (last >= maxInputs) {
            throw TarmillException.storage("the source has more than " + Words.number(maxInputs)
                    + " files, which is the limit of a workspace. Those are kept."
                    + " Divide the source among several workspaces with --include or --exclude.");
        }
        // An input that counts no more leaves its name free, so that no name depends on what was stored before.
        int free = 0;
        for (int nth = 1; ; nth++) {
            DraftInput holder = holderOf(wanted.variant(nth));
            if (holder == null) {
                return draft(wanted, free == 0 ? nth : free, 0);
            } else if (!counts(holder.number())) {
                free = free == 0 ? nth : free;
            } else if (holder.member().equals(wanted.member())) {
                return draft(wanted, nth, holder.number());
            }
        }
    }

    private DraftInput draft(MemberName wanted, int nth, int supersedes) {
        String name = wanted.variant(nth);
        String problem = nth == 1 || wanted.escapes() ? wanted.problem() : MemberName.lengthProblem(name);
        return new DraftInput(last + 1, name, wanted.member(), problem, supersedes);
    }

    public void take(DraftInput draft) {
        last = draft.number();
        onTheirWay.put(last, draft);
        index(draft.name(), last);
        withdrawn.set(draft.supersedes());
        if (last % 1024 == 0) {
            for (int stored = catalog.size(); arrived < stored; ) {
                onTheirWay.remove(++arrived);
            }
        }
    }

    public void withdraw(int number) {
        withdrawn.set(number);
    }

    /** The number of the last input that has had this name, or 0. */
    int lastWith(String name) {
        return (int) (slots[placeOf(name, hash(name))] & NUMBER_MASK);
    }

    /** The highest number that is taken. */
    int last() {
        return last;
    }

    boolean counts(int number) {
        return !withdrawn.get(number);
    }

    DraftInput draft(int number) {
        DraftInput draft = onTheirWay.get(number);
        return draft == null ? DraftInput.of(catalog.get(number)) : draft;
    }

    private @Nullable DraftInput holderOf(String name) {
        long slot = slots[placeOf(name, hash(name))];
        return slot == 0 ? null : draftIn(slot);
    }

    private void index(String name, int number) {
        long hash = hash(name);
        int place = placeOf(name, hash);
        used += slots[place] == 0 ? 1 : 0;
        slots[place] = hash | number;
        if (used > slots.length / 4 * 3) {
            grow();
        }
    }

    private int placeOf(String name, long hash) {
        int place = home(hash);
        while (slots[place] != 0
                && ((slots[place] & ~NUMBER_MASK) != hash
                        || !draftIn(slots[place]).name().equals(name))) {
            place = (place + 1) & (slots.length - 1);
        }
        return place;
    }

    private void grow() {
        long[] old = slots;
        slots = new long[old.length * 2];
        for (long slot : old) {
            if (slot != 0) {
                int place = home(slot);
                while (slots[place] != 0) {
                    place = (place + 1) & (slots.length - 1);
                }
                slots[place] = slot;
            }
        }
    }

    private int home(long hash) {
        return (int) (hash >>> NUMBER_BITS) & (slots.length - 1);
    }

    private DraftInput draftIn(long slot) {
        return draft((int) (slot & NUMBER_MASK));
    }

    /** Not {@code hashCode}, whose collisions are common enough in generated names to make this quadratic. */
    private long hash(String name) {
        long hash = seed;
        byte[] bytes = name.getBytes(UTF_8);
        ByteBuffer words = ByteBuffer.wrap(Arrays.copyOf(bytes, (bytes.length + 7) & ~7));
        while (words.hasRemaining()) {
            hash = (hash ^ words.getLong()) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 32;
        }
        return (hash * 0x9E3779B97F4A7C15L) & ~NUMBER_MASK;
    }
}
