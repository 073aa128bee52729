package io.tarmill.aggregate.fold;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.aggregate.reducer.KeyTally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.io.FileUtils;

/** Whatever the order of arrivals, duplicates, retries and refreshes, the bytes are those of a plain loop. */
class SequentialFoldTest {
    private static final Map<String, String> REDUCERS =
            Map.of("concat", "concat", "csv", "csv:header", "jsonl", "jsonl", "sum", "sum", "stats", "stats");

    /** Every seventh value is one that {@code sum} cannot read, after a line that it can. */
    private static Map<String, String> outputs(int value) {
        Map<String, String> outputs = new HashMap<>();
        outputs.put("concat", value + "|");
        outputs.put("csv", "c" + value % 3 + "\nv" + value + "\n");
        outputs.put("sum", "k" + value % 5 + " " + value + "\n" + (value % 7 == 0 ? "x NaN" : ""));
        outputs.put("stats", "k" + value + " " + value);
        if (value % 4 != 0) {
            outputs.put("jsonl", "[ " + value + " ]");
        }
        return outputs;
    }

    @Property(tries = 8, seed = "20260101", shrinking = ShrinkingMode.OFF)
    void aggregatesEqualASequentialFold(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Path folder = Files.createTempDirectory("tarmill-test-");
        try (TestJob work = new TestJob(folder)) {
            int inputs = random.nextBoolean() ? 3000 : 45_000;
            work.addInputs(inputs);
            int[] active = random.ints(120, 1, inputs + 1).distinct().toArray();
            SortedMap<Integer, Integer> counted = new TreeMap<>();
            Set<Integer> superseded = new HashSet<>();
            for (int step = 0; step < 14; step++) {
                int[] some = random.ints(1 + random.nextInt(60), 0, active.length)
                        .map(at -> active[at])
                        .distinct()
                        .toArray();
                switch (random.nextInt(8)) {
                    case 0 -> {
                        work.job.ledger().reopen(IntStream.of(some));
                        IntStream.of(some).forEach(counted::remove);
                    }
                    case 1 -> work.fail(some[0], "boom");
                    case 2 -> {
                        work.addInputs(List.of("f" + some[0]), some[0], Map.of());
                        superseded.add(some[0]);
                    }
                    default ->
                        work.succeed(IntStream.of(some), input -> {
                            int value = 1000 + random.nextInt(9000) * 100_000 + input;
                            counted.putIfAbsent(input, value);
                            return outputs(value);
                        });
                }
                if (step == 13 || random.nextInt(5) == 0) {
                    counted.keySet().removeAll(superseded);
                    work.aggregate(REDUCERS);
                    check(work, counted);
                }
            }
        } finally {
            FileUtils.deleteDirectory(folder.toFile());
        }
    }

    private static void check(TestJob work, SortedMap<Integer, Integer> results) throws IOException {
        SortedMap<Integer, Integer> good = new TreeMap<>(results);
        good.values().removeIf(value -> value % 7 == 0);
        List<Integer> columns =
                good.values().stream().map(value -> value % 3).distinct().toList();
        StringBuilder concat = new StringBuilder();
        StringBuilder jsonl = new StringBuilder();
        StringBuilder csv = new StringBuilder("file");
        columns.forEach(column -> csv.append(",c").append(column));
        SortedMap<String, Long> sums = new TreeMap<>();
        SortedMap<String, String> stats = new TreeMap<>();
        good.forEach((input, value) -> {
            concat.append(value).append('|');
            jsonl.append(value % 4 == 0 ? "" : "{\"file\":\"f" + input + "\",\"value\":[" + value + "]}\n");
            csv.append("\nf").append(input);
            columns.forEach(column -> csv.append(column == value % 3 ? ",v" + value : ","));
            sums.merge("k" + value % 5, (long) value, Long::sum);
            stats.put("k" + value, "1\t" + (value + "\t").repeat(4));
        });
        assertThat(work.text("aggregate/concat")).isEqualTo(concat.toString());
        assertThat(work.text("aggregate/jsonl")).isEqualTo(jsonl.toString());
        assertThat(work.text("aggregate/csv")).isEqualTo(csv + "\n");
        assertThat(work.text("aggregate/sum")).isEqualTo(lines(sums));
        assertThat(work.text("aggregate/stats")).isEqualTo(KeyTally.Stats.HEADER + lines(stats));
        assertThat(work.summary().covered()).isEqualTo(work.summary().done()).isEqualTo(good.size());
    }

    private static String lines(Map<String, ?> rows) {
        return rows.entrySet().stream()
                .map(row -> row.getKey() + "\t" + row.getValue() + "\n")
                .collect(Collectors.joining());
    }
}
