package io.tarmill.store.catalog;

import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.pack.Extent;
import org.jspecify.annotations.Nullable;

/**
 * One file of the source.
 *
 * @param number its place in the source, from 1; its identity
 * @param name what the user calls it
 * @param member its path in the source, which differs from the name by a {@code .bz2} suffix, say
 * @param extent its bytes; absent if they could not be had
 * @param problem why it fails as {@code bad-input}, or empty
 * @param supersedes the number of an earlier input with the same path, which no longer counts; or 0
 * @param row whether it is a row of a table, as a JSON object of strings
 */
public record Input(
        int number,
        String name,
        String member,
        @Nullable Extent extent,
        String problem,
        int supersedes,
        boolean row,
        InputAttributes attributes) {
    public Input {
        if (extent == null && problem.isEmpty()) {
            throw new IllegalArgumentException(name + " has neither bytes nor a problem");
        }
    }

    public Input(int number, String name, String member, @Nullable Extent extent, String problem, int supersedes) {
        this(number, name, member, extent, problem, supersedes, false, InputAttributes.NONE);
    }

    /** An input is withdrawn by recording it again as its own successor. */
    public Input withdrawn() {
        return new Input(number, name, member, extent, problem, number, row, attributes);
    }

    /** The same input, stored elsewhere. */
    public Input at(Extent other) {
        return new Input(number, name, member, other, problem, supersedes, row, attributes);
    }

    /** The same input, after its file was touched. */
    public Input with(InputAttributes others) {
        return new Input(number, name, member, extent, problem, supersedes, row, others);
    }

    public long size() {
        return extent == null ? 0 : extent.size();
    }
}
