package io.tarmill.cli;

import io.tarmill.store.workspace.LiveFiles;
import io.tarmill.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The running attempts, for a person to read. */
final class AttemptTable {
    private AttemptTable() {}

    static String of(List<LiveFiles.Running> attempts) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("time", "attempt", "memory", "machine", "name", "last line"));
        for (LiveFiles.Running attempt : attempts) {
            rows.add(Stream.of(
                            attempt.seconds() < 60
                                    ? attempt.seconds() + " s"
                                    : Words.duration(1000 * attempt.seconds()),
                            Integer.toString(attempt.attempt()),
                            attempt.memory() < 0 ? "-" : Words.size(attempt.memory()),
                            attempt.machine(),
                            attempt.name()
                                    + (attempt.files() > 1
                                            ? " and " + Words.number(attempt.files() - 1L) + " more"
                                            : ""),
                            attempt.lastLine())
                    .map(Words::printable)
                    .toList());
        }
        String format = IntStream.range(0, rows.get(0).size())
                .mapToObj(column -> "%-"
                        + rows.stream()
                                .mapToInt(row -> row.get(column).length())
                                .max()
                                .orElseThrow() + "s")
                .collect(Collectors.joining("  "));
        return rows.stream()
                .map(row -> String.format(Locale.ROOT, format, row.toArray()).stripTrailing() + "\n")
                .collect(Collectors.joining());
    }
}
