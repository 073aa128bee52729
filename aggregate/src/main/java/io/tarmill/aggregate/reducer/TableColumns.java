package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.aggregate.io.WireIn;
import io.tarmill.aggregate.io.WireOut;
import io.tarmill.aggregate.typed.RowWriter;
import io.tarmill.tables.ReadOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The union of the columns of some tables, in the order of their first appearance. It knows how many tables bear out
 * each name: a first row of words that hardly another table has is data rather than a header.
 */
final class TableColumns {
    private static final String FILE = RowWriter.FILE;
    private static final String SECOND = "_2";

    private static final class Column {
        final int index;
        long guesses;
        boolean sure;

        Column(int index) {
            this.index = index;
        }
    }

    private final Map<String, Column> columns = new LinkedHashMap<>();
    private long tables;

    /** A column of the user's that is also called "file" gets the first free name of "file_2", "file_3" and so on. */
    static List<String> withFileColumn(List<String> names) {
        int number = 2;
        while (names.contains(FILE + "_" + number)) {
            number++;
        }
        List<String> header = new ArrayList<>(names);
        Collections.replaceAll(header, FILE, FILE + "_" + number);
        header.add(0, FILE);
        return header;
    }

    /**
     * A result named like a column of the input's row is numbered, as "file" is. So is one named like those, by as many
     * steps, so that no two meet.
     */
    static String besideRow(String name, Map<String, String> inputRow) {
        if (inputRow.isEmpty()) {
            return name;
        }
        String stem = stemOf(name);
        IntSummaryStatistics taken = inputRow.keySet().stream()
                .filter(given -> given.startsWith(stem) && stemOf(given).equals(stem))
                .mapToInt(String::length)
                .summaryStatistics();
        return name.length() < taken.getMin()
                ? name
                : name + SECOND.repeat((taken.getMax() - taken.getMin()) / SECOND.length() + 1);
    }

    private static String stemOf(String name) {
        int end = name.length();
        while (name.startsWith(SECOND, end - SECOND.length())) {
            end -= SECOND.length();
        }
        return name.substring(0, end);
    }

    void countTable() {
        tables++;
    }

    int indexOf(String name, boolean guessed) {
        return add(name, guessed ? 1 : 0);
    }

    /** For a column that is there. */
    int indexOf(String name) {
        return Objects.requireNonNull(columns.get(name)).index;
    }

    List<String> names() {
        return List.copyOf(columns.keySet());
    }

    /** Takes in what {@link #writeTo} wrote, and returns the index that each of those columns has here. */
    int[] addAll(WireIn in) throws IOException {
        tables += in.number();
        IntStream.Builder indexes = IntStream.builder();
        for (long left = in.number(); left > 0; left--) {
            indexes.add(add(new String(in.bytes(), UTF_8), in.number()));
        }
        return indexes.build().toArray();
    }

    void writeTo(WireOut out) throws IOException {
        out.number(tables);
        out.number(columns.size());
        for (Map.Entry<String, Column> column : columns.entrySet()) {
            out.bytes(column.getKey().getBytes(UTF_8));
            out.number(column.getValue().sure ? 0 : column.getValue().guesses);
        }
    }

    /** Throws if on average each table brings a name that few others have. */
    void requireHeaders(ReadOptions options) throws HeadersInDoubt {
        long rare = columns.values().stream()
                .filter(column -> !column.sure && (column.guesses == 1 || 2 * column.guesses < tables))
                .mapToLong(column -> column.guesses)
                .sum();
        if (tables >= 2 && rare >= tables) {
            throw new HeadersInDoubt(options);
        }
    }

    /** No guesses stand for a name that is sure. */
    private int add(String name, long guesses) {
        Column column = columns.computeIfAbsent(name, absent -> new Column(columns.size()));
        column.guesses += guesses;
        column.sure |= guesses == 0;
        return column.index;
    }
}
