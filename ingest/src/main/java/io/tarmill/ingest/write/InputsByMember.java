package io.tarmill.ingest.write;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the inputs into which one file was cut, without a look at all the others. */
final class InputsByMember {
    private final NameIndex names;

    /** By the hash of a member, its last input. */
    private final LongTable last = new LongTable();

    /** For each input, the one before it with that hash, or 0. */
    private int[] before = new int[1024];

    private int indexed;

    public InputsByMember(NameIndex names) {
        this.names = names;
    }

    /** Those that count, the last first. */
    public Stream<DraftInput> of(String member) {
        while (indexed < names.last()) {
            before = ++indexed < before.length ? before : Arrays.copyOf(before, 2 * indexed);
            before[indexed] = (int) last.put(Hashes.of(names.draft(indexed).member()), indexed);
        }
        return IntStream.iterate((int) last.get(Hashes.of(member)), number -> number != 0, number -> before[number])
                .filter(names::counts)
                .mapToObj(names::draft)
                .filter(input -> input.member().equals(member));
    }
}
