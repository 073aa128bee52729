package io.tarmill.tables;

import io.tarmill.tables.ReadOptions.Choice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.apache.commons.lang3.StringUtils;

/**
 * How a table separates its fields, as told from its first rows.
 *
 * @param rival another separator that fits as well, or empty
 * @param spaced whether spaces around the fields are layout, as a header such as "a, b" says
 * @param declared whether the first line is a spreadsheet's {@code sep=;}
 * @param quotedNames whether the first two rows begin with a quote, as R writes the names of columns and rows
 * @param prose whether the first row has spaces as a sentence does, and the second does not
 */
record Dialect(String separator, String rival, boolean spaced, boolean declared, boolean quotedNames, boolean prose) {
    /** In the order that breaks a tie: text holds commas more often than tabs. */
    private static final String SEPARATORS = "\t;,|";

    private static final int TAB = 0;
    private static final int COMMA = 2;
    private static final int ROWS = 20;
    private static final Pattern DECLARATION = Pattern.compile("sep=([\t;,|])[\r\n]");
    private static final Pattern MARKED_LINES = Pattern.compile("(?:\\s*+(#[^\r\n]*+))++");
    private static final Pattern WRITE_TABLE =
            Pattern.compile("\"[^\"]*+\"(?:(?: \"[^\"]*+\")++(?:[\r\n]|\\z)|[\r\n]++\"[^\"]*+\" \\S)");
    private static final Pattern NOT_DECIMAL_COMMA = Pattern.compile("(?<!\\d),|,(?!\\d)");

    /** A format takes longer to build than a small table to read. */
    private static final Map<List<Object>, CSVFormat> FORMATS = new ConcurrentHashMap<>();

    /** A row's text, how often each separator stands in it outside quotes, and which one before a quote, or -1. */
    @SuppressWarnings("ArrayRecordComponent") // Lines are never compared.
    private record Line(String text, int[] counts, int beforeQuote) {}

    static Dialect of(String head, ReadOptions options) {
        Matcher declaration = DECLARATION.matcher(head);
        if (declaration.lookingAt()) {
            String separator = options.separator().isEmpty() ? declaration.group(1) : options.separator();
            return new Dialect(separator, "", false, true, false, false);
        }
        List<Line> rows = withoutComments(head, options.quotes() != Choice.NO);
        String first = rows.isEmpty() ? "" : rows.get(0).text();
        String second = rows.size() < 2 ? "" : rows.get(1).text();
        String separator = options.separator();
        String rival = "";
        if (separator.isEmpty()
                && first.startsWith("\"")
                && WRITE_TABLE.matcher(first + "\n" + second).lookingAt()) {
            separator = " ";
        } else if (separator.isEmpty() && first.contains("^") && !StringUtils.containsAny(first, SEPARATORS)) {
            separator = "^";
        } else if (separator.isEmpty()) {
            List<Integer> fitting = fitting(rows);
            int best = best(rows, fitting);
            separator = SEPARATORS.substring(best, best + 1);
            fitting.remove((Integer) best);
            rival = fitting.isEmpty() ? "" : SEPARATORS.substring(fitting.get(0), fitting.get(0) + 1);
        }
        boolean spaced = !separator.equals(" ") && isSpaced(first, separator);
        boolean prose = !first.startsWith("\"")
                && (first.contains(separator)
                        ? spaced && second.contains(separator) && !isSpaced(second, separator)
                        : first.indexOf(' ', first.startsWith("#") ? 2 : 0) > 0);
        return new Dialect(
                separator,
                rival,
                spaced && !(prose && first.startsWith("#")),
                false,
                first.startsWith("\"") && second.startsWith("\""),
                prose);
    }

    /** Where the separator is a space, the fields between the spaces of a run are null. */
    CSVFormat format(boolean quotes) {
        return FORMATS.computeIfAbsent(
                List.of(separator, spaced, quotes),
                absent -> CSVFormat.RFC4180
                        .builder()
                        .setDelimiter(separator)
                        .setIgnoreSurroundingSpaces(spaced)
                        .setQuote(quotes ? (Character) '"' : null)
                        .setQuoteMode(separator.equals(" ") ? QuoteMode.ALL_NON_NULL : null)
                        .get());
    }

    private static boolean isSpaced(String row, String separator) {
        return row.contains(separator + " ")
                && !row.replace(separator + " ", "").contains(separator);
    }

    /** Of the first lines that begin with #, the last is kept if it could be the header. */
    private static List<Line> withoutComments(String head, boolean quotes) {
        Matcher marked = MARKED_LINES.matcher(head);
        if (!marked.lookingAt()) {
            return scan(head, 0, quotes);
        }
        List<Line> rows = scan(head, marked.start(1), quotes);
        boolean oneColumn = rows.stream().allMatch(row -> row.text().chars().allMatch(c -> SEPARATORS.indexOf(c) < 0));
        return oneColumn || !fitting(rows).isEmpty() ? rows : scan(head, marked.end(), quotes);
    }

    /** The separators that every row has as often as the first, less those that are better explained as text. */
    private static List<Integer> fitting(List<Line> rows) {
        List<Integer> fitting = new ArrayList<>();
        for (int kind = 0; kind < SEPARATORS.length() && !fitting.contains(TAB); kind++) {
            if (isSteady(rows, 0, kind)) {
                fitting.add(kind);
            }
        }
        // Only the true separator can stand before a quoted value.
        List<Integer> beforeQuotes = fitting.stream()
                .filter(kind -> rows.stream().anyMatch(row -> row.beforeQuote() == kind))
                .toList();
        if (beforeQuotes.size() == 1) {
            fitting.retainAll(beforeQuotes);
        }
        if (fitting.size() > 1 && fitting.contains(COMMA)) {
            String data =
                    String.join("\n", rows.stream().skip(1).map(Line::text).toList());
            if (!data.isEmpty() && !NOT_DECIMAL_COMMA.matcher(data).find()) {
                fitting.remove((Integer) COMMA);
            }
        }
        return fitting;
    }

    /**
     * Best is a separator that fits; then one that fits the later rows, so that a title cannot pass for the header of
     * a single column; then the one that the first row has most.
     */
    private static int best(List<Line> rows, List<Integer> fitting) {
        int best = COMMA;
        long bestScore = 0;
        for (int kind = 0; kind < SEPARATORS.length() && !rows.isEmpty(); kind++) {
            boolean later =
                    (rows.size() > 2 || rows.get(0).text().startsWith("\"")) && isSteady(rows, rows.size() / 2, kind);
            long score = rows.get(0).counts()[kind] + (fitting.contains(kind) ? 2L : later ? 1L : 0L) * OutputText.HEAD;
            if (score > bestScore) {
                best = kind;
                bestScore = score;
            }
        }
        return best;
    }

    private static boolean isSteady(List<Line> rows, int from, int kind) {
        int count = rows.isEmpty() ? 0 : rows.get(from).counts()[kind];
        for (int at = from; count > 0 && at < rows.size(); at++) {
            if (rows.get(at).counts()[kind] != count) {
                return false;
            }
        }
        return count > 0;
    }

    /** The first rows that hold a value. */
    private static List<Line> scan(String head, int from, boolean quotes) {
        List<Line> rows = new ArrayList<>();
        int[] counts = new int[SEPARATORS.length()];
        int start = from;
        int beforeQuote = -1;
        boolean quoted = false;
        boolean mayQuote = true;
        boolean filled = false;
        for (int at = from; at < head.length() && rows.size() < ROWS; at++) {
            char c = head.charAt(at);
            int kind = SEPARATORS.indexOf(c);
            if (c == '"' && quotes && (quoted || mayQuote)) {
                if (!quoted && at > start) {
                    beforeQuote = Math.max(beforeQuote, SEPARATORS.indexOf(head.charAt(at - 1)));
                }
                quoted = !quoted;
                mayQuote = true;
            } else if (quoted) {
                filled = true;
            } else if (c == '\n' || c == '\r') {
                if (filled) {
                    rows.add(new Line(head.substring(start, at), counts, beforeQuote));
                }
                counts = new int[SEPARATORS.length()];
                start = at + 1;
                beforeQuote = -1;
                filled = false;
                mayQuote = true;
            } else if (kind >= 0) {
                counts[kind]++;
                // Of two kinds of separator, one is a value.
                filled |= counts[kind] < counts[0] + counts[1] + counts[2] + counts[3];
                mayQuote = true;
            } else if (c != ' ') {
                filled = true;
                mayQuote = false;
            }
        }
        if (filled && (rows.isEmpty() || head.length() < OutputText.HEAD / 2)) {
            rows.add(new Line(head.substring(start), counts, beforeQuote));
        }
        return rows;
    }
}
