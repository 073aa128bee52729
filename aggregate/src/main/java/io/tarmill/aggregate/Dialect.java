package io.tarmill.aggregate;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;

/**
 * How a table separates its fields, as told from its first rows.
 *
 * @param declared whether the first line is a spreadsheet's {@code sep=;}
 */
record Dialect(CSVFormat format, boolean declared) {
    /** In the order that breaks a tie: text holds commas more often than tabs. */
    private static final String SEPARATORS = "\t;,|";

    private static final int ROWS = 20;
    private static final Pattern DECLARATION = Pattern.compile("sep=([\t;,|])[\r\n]");
    private static final List<CSVFormat> TIGHT = formats(false);
    private static final List<CSVFormat> SPACED = formats(true);

    private static List<CSVFormat> formats(boolean spaced) {
        return SEPARATORS
                .chars()
                .mapToObj(separator -> CSVFormat.RFC4180
                        .builder()
                        .setDelimiter((char) separator)
                        .setIgnoreSurroundingSpaces(spaced)
                        .get())
                .toList();
    }

    static Dialect of(String head) {
        Matcher declaration = DECLARATION.matcher(head);
        if (declaration.lookingAt()) {
            return new Dialect(TIGHT.get(SEPARATORS.indexOf(declaration.group(1))), true);
        }
        List<int[]> rows = countSeparators(head);
        int best = SEPARATORS.indexOf(',');
        long bestScore = 0;
        for (int kind = 0; kind < SEPARATORS.length() && !rows.isEmpty(); kind++) {
            long score = score(rows, kind);
            if (score > bestScore) {
                best = kind;
                bestScore = score;
            }
        }
        // A header such as "a, b" says that the spaces are layout, and no part of the values.
        String header = head.stripLeading().lines().findFirst().orElse("");
        String separator = SEPARATORS.substring(best, best + 1);
        boolean spaced = header.contains(separator + " ")
                && !header.replace(separator + " ", "").contains(separator);
        return new Dialect((spaced ? SPACED : TIGHT).get(best), false);
    }

    /** Best is a separator that every row has as often as the header; then the one that the header has most. */
    private static long score(List<int[]> rows, int kind) {
        int inHeader = rows.get(0)[kind];
        if (inHeader > 0) {
            return 1L + inHeader + (rows.stream().allMatch(row -> row[kind] == inHeader) ? Integer.MAX_VALUE : 0);
        }
        // A title above a table must not pass for the header of a single column; so it is seen as ragged.
        return rows.size() > 2 && rows.stream().skip(rows.size() / 2).allMatch(row -> row[kind] > 0) ? 1 : 0;
    }

    /** How often each separator stands outside quotes, for each of the first rows that hold a value. */
    private static List<int[]> countSeparators(String head) {
        List<int[]> rows = new ArrayList<>();
        int[] counts = new int[SEPARATORS.length()];
        boolean quoted = false;
        boolean mayQuote = true;
        boolean filled = false;
        for (int at = 0; at < head.length() && rows.size() < ROWS; at++) {
            char c = head.charAt(at);
            int kind = SEPARATORS.indexOf(c);
            if (c == '"' && (quoted || mayQuote)) {
                quoted = !quoted;
                mayQuote = true;
            } else if (quoted) {
                filled = true;
            } else if (c == '\n' || c == '\r') {
                if (filled) {
                    rows.add(counts);
                }
                counts = new int[SEPARATORS.length()];
                filled = false;
                mayQuote = true;
            } else if (kind >= 0) {
                counts[kind]++;
                mayQuote = true;
            } else if (c != ' ') {
                filled = true;
                mayQuote = false;
            }
        }
        if (filled && (rows.isEmpty() || head.length() < Text.HEAD / 2)) {
            rows.add(counts);
        }
        return rows;
    }
}
