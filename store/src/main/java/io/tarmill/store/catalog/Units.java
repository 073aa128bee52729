package io.tarmill.store.catalog;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A catalog as one job sees it. Units are numbered from 1, and the ledger knows them by those numbers. What a unit
 * holds never changes once it is ready to run: another, with a new number, takes its place. Safe for many threads.
 */
public interface Units {
    static Units of(Catalog catalog, @Nullable Grouping grouping) {
        return of(catalog, grouping, null, ColumnUse.ALL);
    }

    /** Whether a catalog is that of a sample sheet shows with its first batch. */
    static Units of(Catalog catalog, @Nullable Grouping grouping, @Nullable Sweep sweep, ColumnUse use) {
        Units plain = catalog.state().sheet()
                ? new SheetUnits(catalog, grouping, use)
                : grouping == null ? new SingleInputs(catalog) : new InputGroups(catalog, grouping);
        return sweep == null ? plain : new SweptUnits(plain, sweep);
    }

    /** The highest number given out. */
    int size();

    Unit get(int number);

    String name(int number);

    /** In a sample sheet, the JSON object that tables show beside its results; else empty, and the results hold it. */
    default String row(int number) {
        return "";
    }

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

    boolean areGroups();

    /** Whether their numbers are those of the inputs. */
    default boolean areInputs() {
        return !areGroups();
    }

    /** The inputs that count and belong to no unit. */
    BitSet leftOut();
}
