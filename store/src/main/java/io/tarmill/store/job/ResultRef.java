package io.tarmill.store.job;

import java.io.Serializable;

/**
 * Says which result pack holds an attempt at a unit: all that another machine needs to read it.
 *
 * @param storedAs the number that the pack has it under, which is another's if the result is reused
 * @param row as from {@code Units.row}
 */
public record ResultRef(int unit, String name, String pack, long packSize, int storedAs, String row)
        implements Serializable {
    public ResultRef(int unit, String name, String pack, long packSize, int storedAs) {
        this(unit, name, pack, packSize, storedAs, "");
    }

    public ResultRef withRow(String json) {
        return json.isEmpty() ? this : new ResultRef(unit, name, pack, packSize, storedAs, json);
    }
}
