package io.tarmill.store.catalog;

import io.tarmill.store.fs.Globs;
import io.tarmill.store.fs.Hashes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which units a run takes for a sample. That follows from their names alone, and a larger sample holds every smaller
 * one.
 *
 * @param size a count, or a share such as {@code 5%}; empty for all that match
 * @param only the patterns of the names that it is drawn from; none means all
 */
public record Selection(String size, long seed, List<String> only) {
    /** Whether it is drawn by chance, and so says something of the rest. */
    public boolean drawsLots() {
        return !size.isEmpty();
    }

    /** Whether a name is among those that it is drawn from. */
    public Predicate<String> matcher() {
        return Globs.orAll(only);
    }

    /** Whether a name is chosen, given all of them. A name may come more than once. */
    public Predicate<String> among(Stream<String> names) {
        Predicate<String> matches = matcher();
        if (!drawsLots()) {
            return matches;
        }
        long[] lots = names.filter(matches).mapToLong(this::lot).sorted().toArray();
        long[] distinct = IntStream.range(0, lots.length)
                .filter(at -> at == 0 || lots[at] != lots[at - 1])
                .mapToLong(at -> lots[at])
                .toArray();
        int count = countOf(distinct.length);
        return name -> count > 0 && lot(name) <= distinct[count - 1] && matches.test(name);
    }

    /** As it was typed. */
    public String asOptions() {
        List<String> words = new ArrayList<>();
        if (drawsLots()) {
            words.add("--sample " + size + (seed == 0 ? "" : " --seed " + seed));
        }
        only.forEach(glob -> words.add("--only '" + glob + "'"));
        return String.join(" ", words);
    }

    private int countOf(int all) {
        BigDecimal wanted = size.endsWith("%")
                ? new BigDecimal(size.replace("%", ""))
                        .multiply(BigDecimal.valueOf(all))
                        .movePointLeft(2)
                : new BigDecimal(size);
        return Math.min(wanted.setScale(0, RoundingMode.CEILING).intValue(), all);
    }

    private long lot(String name) {
        return Hashes.of(seed + "/" + name);
    }
}
