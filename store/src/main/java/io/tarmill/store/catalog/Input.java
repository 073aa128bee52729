package io.tarmill.store.catalog;

import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.pack.Extent;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One file of the source. Unless it has a problem, its bytes lie at exactly one of the two places.
 *
 * @param number what the catalog knows it by, from 1
 * @param name what the user calls it
 * @param member its path in the source, which differs from the name by a {@code .bz2} suffix, say
 * @param extent its bytes in a pack
 * @param inPlace its bytes in the source
 * @param problem why it fails as {@code bad-input}, or empty
 * @param supersedes the number of an earlier input with the same path, which no longer counts; or 0
 * @param row whether it is a row of a table, as a JSON object of strings
 */
public record Input(
        int number,
        String name,
        String member,
        @Nullable Extent extent,
        @Nullable InPlace inPlace,
        String problem,
        int supersedes,
        boolean row,
        InputAttributes attributes)
        implements Serializable {
    public Input {
        if (extent == null && inPlace == null && problem.isEmpty()) {
            throw new IllegalArgumentException(name + " has neither bytes nor a problem");
        }
    }

    public Input(int number, String name, String member, @Nullable Extent extent, String problem, int supersedes) {
        this(number, name, member, extent, null, problem, supersedes, false, InputAttributes.NONE);
    }

    /** An input is withdrawn by recording it again as its own successor. */
    public Input withdrawn() {
        return new Input(number, name, member, extent, inPlace, problem, number, row, attributes);
    }

    /** The same input, stored elsewhere. */
    public Input at(Extent other) {
        return new Input(number, name, member, other, null, problem, supersedes, row, attributes);
    }

    public Input at(InPlace other) {
        return new Input(number, name, member, null, other, problem, supersedes, row, attributes);
    }

    /** The same input, after its file was touched. */
    public Input with(InputAttributes others) {
        return new Input(number, name, member, extent, inPlace, problem, supersedes, row, others);
    }

    public boolean hasBytes() {
        return extent != null || inPlace != null;
    }

    /** Whether a sample has left it out, so that it cannot run. */
    public boolean isUnfetched() {
        return inPlace != null && !inPlace.isFetched();
    }

    /** Its length; -1 if only reading it would tell. */
    public long size() {
        if (attributes.sheetRow() != null) {
            return attributes.sheetRow().bytes().length;
        }
        return extent != null ? extent.size() : inPlace != null ? inPlace.size() : 0;
    }

    /** Its CRC32C, or -1. */
    public long crc() {
        if (attributes.sheetRow() != null) {
            return attributes.sheetRow().crc();
        }
        return extent != null ? Integer.toUnsignedLong(extent.crc()) : inPlace != null ? inPlace.crc() : -1;
    }

    /** What its work is likely to follow: its length, or that of its compressed bytes in the source; or -1. */
    public long weight() {
        return inPlace != null && !inPlace.compression().isEmpty()
                ? inPlace.span().length()
                : size();
    }
}
