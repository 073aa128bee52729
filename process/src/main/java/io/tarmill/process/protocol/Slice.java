package io.tarmill.process.protocol;

import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.job.SavedCheckpoint;
import io.tarmill.store.pack.Extent;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@code PlannerOrder.Run} with all that an executor needs to carry it out.
 *
 * @param pack where the results go; empty for a probe
 */
public record Slice(long id, String pack, boolean watched, boolean alone, List<Item> units) implements Serializable {
    /**
     * A unit.
     *
     * @param single whether it joins no batch, since it has failed before
     * @param checkpoint the one to begin with
     */
    public record Item(
            int number,
            String name,
            List<Member> members,
            boolean single,
            Allowance allowance,
            @Nullable SavedCheckpoint checkpoint)
            implements Serializable {}

    /** An input; {@code row} if it is one of a table. */
    public record Member(String name, Extent extent, boolean row, InputAttributes attributes) implements Serializable {}
}
