package io.tarmill.store.catalog;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.pack.Extent;
import java.util.List;

/**
 * What a job counts as done or failed: one input, or a group of them.
 *
 * @param name the input's, or the group's key
 * @param members in the order of their names
 * @param problem why it fails as {@code bad-input}, or empty
 */
public record Unit(int number, String name, List<Input> members, String problem) {
    public long size() {
        return members.stream().mapToLong(Input::size).sum();
    }

    /** Stands for its members' bytes, whatever they are called. */
    public long content() {
        return members.stream().mapToLong(Unit::contentOf).sorted().reduce(0, Hashes::then);
    }

    /** Stands for where its members' bytes are stored, which a renamed file shares with its former self. */
    public long storage() {
        return members.stream()
                .mapToLong(input -> Hashes.of(String.valueOf(input.extent())))
                .sorted()
                .reduce(0, Hashes::then);
    }

    /** Stands for all that a program sees of it: its name, and its members' names, bytes and run bits. */
    public long identity() {
        return members.stream()
                .mapToLong(input -> Hashes.then(
                        Hashes.of(input.name()),
                        contentOf(input) + (input.attributes().runnable() ? 1 : 0)))
                .reduce(Hashes.of(name), Hashes::then);
    }

    private static long contentOf(Input input) {
        Extent bytes = input.extent();
        return bytes == null ? 0 : Hashes.then(Hashes.then(input.row() ? 1 : 2, bytes.size()), bytes.crc());
    }
}
