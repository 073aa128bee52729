package io.tarmill.process.protocol;

import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.Parameters;
import io.tarmill.store.job.SavedCheckpoint;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@code PlannerOrder.Run} with all that an executor needs to carry it out.
 *
 * @param pack where the results go; empty for a probe
 * @param paced as in {@link Steering}, which an executor hears of only once it runs a slice
 */
public record Slice(long id, String pack, boolean watched, boolean alone, boolean paced, List<Item> units)
        implements Serializable {
    /**
     * A unit.
     *
     * @param single whether it joins no batch, since it has failed before
     * @param checkpoint the one to begin with
     */
    public record Item(
            int number,
            String name,
            List<Input> members,
            Parameters parameters,
            boolean single,
            Allowance allowance,
            @Nullable SavedCheckpoint checkpoint)
            implements Serializable {}
}
