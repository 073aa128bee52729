package io.tarmill.store.catalog;

import io.tarmill.store.fs.Hashes;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What a job counts as done or failed: one input, or a group of them, with one value of each parameter.
 *
 * @param name the input's, or the group's key; and then the parameters
 * @param members in the order of their names; of a sample sheet, the rows in its order and then their files
 * @param problem why it fails as {@code bad-input}, or empty
 */
public record Unit(int number, String name, List<Input> members, String problem, Parameters parameters) {
    public Unit(int number, String name, List<Input> members, String problem) {
        this(number, name, members, problem, Parameters.NONE);
    }
    /** -1 if a member's is unknown. */
    public long size() {
        return sum(Input::size);
    }

    /** See {@link Input#weight}. */
    public long weight() {
        return sum(Input::weight);
    }

    /** Stands for its parameters and its members' bytes, whatever those are called. */
    public long content() {
        return members.stream()
                .mapToLong(Unit::contentOf)
                .sorted()
                .reduce(Hashes.of(parameters.suffix()), Hashes::then);
    }

    /**
     * Stands for its parameters and where its members' bytes are stored, which a renamed file shares with its former
     * self.
     */
    public long storage() {
        return members.stream()
                .mapToLong(input -> input.inPlace() != null
                        ? input.inPlace().location()
                        : Hashes.of(String.valueOf(input.extent())))
                .sorted()
                .reduce(Hashes.of(parameters.suffix()), Hashes::then);
    }

    /** Stands for all that a program sees of it: its name, and its members' names, bytes and run bits. */
    public long identity() {
        return members.stream()
                .mapToLong(input -> Hashes.then(
                        input.attributes().isGivenAsFile() ? Hashes.of(input.name()) : 0,
                        contentOf(input) + (input.attributes().runnable() ? 1 : 0)))
                .reduce(Hashes.of(name), Hashes::then);
    }

    private long sum(ToLongFunction<Input> figure) {
        long sum = 0;
        for (Input member : members) {
            long own = figure.applyAsLong(member);
            sum = own < 0 || sum < 0 ? -1 : sum + own;
        }
        return sum;
    }

    /** Bytes that nobody has read are known by where they lie. */
    private static long contentOf(Input input) {
        if (input.crc() < 0) {
            return input.inPlace() == null ? 0 : input.inPlace().version();
        }
        return Hashes.then(Hashes.then(input.row() ? 1 : 2, input.size()), input.crc());
    }
}
