package io.tarmill.store.catalog;

import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The order of the inputs. A new one comes last, and a move takes some to the end, so the order is that of each input's
 * last mention. It is kept as ranges of numbers, and costs nothing until it is asked for.
 */
final class InputOrder {
    /** The first number of each range and then its length, the oldest first. */
    private int[] ranges = new int[16];

    private int used;

    /** Takes so many inputs from {@code first} on to the end. */
    void toEnd(int first, int count) {
        if (used > 0 && ranges[used - 2] + ranges[used - 1] == first) {
            ranges[used - 1] += count;
        } else if (count > 0) {
            ranges = used < ranges.length ? ranges : Arrays.copyOf(ranges, 2 * used);
            ranges[used++] = first;
            ranges[used++] = count;
        }
    }

    /** Sorts the numbers in a set, which is left empty. */
    int[] sorted(BitSet numbers) {
        int[] order = new int[numbers.cardinality()];
        int free = order.length;
        for (int at = used - 2; at >= 0 && free > 0; at -= 2) {
            int first = ranges[at];
            int last = first + ranges[at + 1] - 1;
            int end = free;
            for (int number = last; number >= first; number--) {
                if (numbers.get(number)) {
                    order[--free] = number;
                }
            }
            if (free < end) {
                numbers.clear(first, last + 1);
            }
        }
        return order;
    }

    /** Writes a move of these inputs, as {@link #read} takes it. */
    static void write(int[] numbers, Encoder out) {
        InputOrder move = new InputOrder();
        for (int number : numbers) {
            move.toEnd(number, 1);
        }
        Arrays.stream(move.ranges, 0, move.used).forEach(out::number);
    }

    void read(Decoder in) {
        while (in.hasMore()) {
            toEnd(in.integer(), in.integer());
        }
    }
}
