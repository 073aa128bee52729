package io.tarmill.source.listing;

import java.util.List;

/**
 * How a table is read as a sample sheet.
 *
 * @param records the value of {@code --records}
 * @param keys the columns that name a row; none if all do
 * @param files the columns whose cells are paths or addresses
 * @param group the column that the run groups by, or empty
 * @param mostUnits how many rows, or groups, are taken from its start
 */
public record SheetOptions(String records, List<String> keys, List<String> files, String group, int mostUnits) {
    SheetOptions first(int units) {
        return new SheetOptions(records, keys, files, group, units);
    }
}
