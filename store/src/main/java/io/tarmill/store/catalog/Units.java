package io.tarmill.store.catalog;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A catalog as one job sees it. Units are numbered from 1, and the ledger knows them by those numbers. What a unit
 * holds never changes once it is ready to run: another, with a new number, takes its place. Safe for many threads.
 */
public interface Units {
    static Units of(Catalog catalog, @Nullable Grouping grouping) {
        return grouping == null ? new SingleInputs(catalog) : new InputGroups(catalog, grouping);
    }

    /** The highest number given out. */
    int size();

    Unit get(int number);

    String name(int number);

    /** Whether a unit exists and no later one has taken its place. */
    boolean counts(int number);

    boolean isBad(int number);

    BitSet counting();

    BitSet bad();

    /** The units that count, in the source's order. A group stands where its first member does. */
    int[] order();

    /** The units that count and have one of these inputs. */
    BitSet containing(BitSet inputs);

    /** How many units have become ready to run, whether or not they still count. */
    int ready();

    /** The number of the unit that became ready after so many others. */
    int readyAfter(int others);

    /** Whether the units are groups, whose numbers are not those of inputs. */
    boolean areGroups();

    /** The inputs that count and belong to no unit. */
    BitSet leftOut();
}
