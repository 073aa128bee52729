package io.tarmill.tables;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.Validate;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * A built-in reducer with its options, such as {@code csv:no-header:sep=tab}.
 *
 * @param how as it was typed
 * @param separator empty if it is to be told from the data
 * @param columns the names for a table without a header, or none
 * @param skip how many lines at the top are passed over
 * @param headerRows how many rows the header has; the first holds the names
 * @param totals whether a table's last row holds totals, and is no data
 * @param bytes whether keys are taken byte for byte, text or not
 * @param text the columns that are not typed
 */
public record ReadOptions(
        String how,
        String separator,
        Choice header,
        Choice quotes,
        Choice countFirst,
        List<String> columns,
        int skip,
        int headerRows,
        Choice totals,
        boolean bytes,
        List<String> text) {
    /** What the user has said of one question. */
    enum Choice {
        YES,
        NO,
        UNSAID
    }

    static final int MOST_HEADER_ROWS = 8;
    private static final int MOST_SKIPPED = 10_000;

    private static final List<String> KEYED =
            List.of("sep=X", "header", "skip=N", "count-first", "count-last", "bytes");
    private static final List<String> TABLE = List.of(
            "sep=X",
            "header",
            "no-header",
            "columns=A,B",
            "skip=N",
            "header-rows=N",
            "totals",
            "no-totals",
            "quotes",
            "no-quotes");
    private static final List<String> TYPED =
            Stream.concat(TABLE.stream(), Stream.of("text=A,B")).toList();
    private static final Map<String, List<String>> TAKEN = Map.of(
            "concat", List.of(), "jsonl", List.of(), "csv", TABLE, "parquet", TYPED, "sum", KEYED, "stats", KEYED);

    /** A value's first character may be a colon, as in {@code sep=:}. */
    private static final Pattern OPTION = Pattern.compile(":([^:=]*)(?:=(.?[^:]*))?", Pattern.DOTALL);

    private static final Pattern SUGGESTION = Pattern.compile("`((?:csv|parquet|sum|stats):[^`]+)`");

    /** A wrong spelling throws {@link IllegalArgumentException} with a message for the user. */
    public static ReadOptions parse(String how) {
        String reducer = how.split(":", 2)[0];
        List<String> taken = TAKEN.get(reducer);
        if (taken == null) {
            throw new IllegalArgumentException("there is no such reducer. Choose from concat, csv, jsonl, parquet, sum,"
                    + " stats, command:CMD and class:NAME.");
        }
        Map<String, String> given = new HashMap<>();
        for (Matcher option = OPTION.matcher(how); option.find(); ) {
            String name = option.group(1) + (option.group(2) == null ? "" : "=");
            Validate.isTrue(
                    taken.stream()
                            .anyMatch(known -> known.replaceFirst("=.*", "=").equals(name)),
                    "%s has no option '%s'. It takes %s.",
                    reducer,
                    name,
                    taken.isEmpty() ? "none" : String.join(", ", taken));
            Validate.isTrue(given.put(name, String.valueOf(option.group(2))) == null, "give %s only once.", name);
        }
        return new ReadOptions(
                how,
                given.containsKey("sep=") ? separator(given.get("sep=")) : "",
                choice(
                        given,
                        given.containsKey("header-rows=") ? "header-rows=" : "header",
                        given.containsKey("columns=") ? "columns=" : "no-header"),
                choice(given, "quotes", "no-quotes"),
                choice(given, "count-first", "count-last"),
                names(given, "columns="),
                count(given, "skip=", 0, MOST_SKIPPED),
                count(given, "header-rows=", 1, MOST_HEADER_ROWS),
                choice(given, "totals", "no-totals"),
                given.containsKey("bytes"),
                names(given, "text="));
    }

    /** The reducers that a refusal has {@link #spelled} out. */
    public static List<String> suggestedIn(String message) {
        return SUGGESTION
                .matcher(message)
                .results()
                .map(found -> found.group(1))
                .filter(ReadOptions::isValid)
                .toList();
    }

    public String reducer() {
        return how.split(":", 2)[0];
    }

    /** Whether an option says that the outputs are tables. */
    boolean describesTable() {
        return !separator.isEmpty() || header != Choice.UNSAID || quotes != Choice.UNSAID;
    }

    /** For a message: how the user would type this reducer with one more option. */
    String spelled(String option) {
        return "`" + how + ":" + option + "`";
    }

    /** What to say where a first row may be names or data. */
    public String headerOrNot() {
        return "Use " + spelled("no-header") + " if there is no header, else " + spelled("header");
    }

    private static boolean isValid(String how) {
        try {
            parse(how);
            return true;
        } catch (IllegalArgumentException atOddsWithAnother) {
            return false;
        }
    }

    private static String separator(String value) {
        String separator = Map.of("tab", "\t", "space", " ").getOrDefault(value, value);
        Validate.isTrue(
                separator.matches("[^\"\\r\\n\\x00]"),
                "sep= takes one character other than a quote or a line end, or the word tab or space.");
        return separator;
    }

    private static List<String> names(Map<String, String> given, String option) {
        String value = given.get(option);
        List<String> names = value == null
                ? List.of()
                : Arrays.stream(value.split(",", -1)).map(String::strip).toList();
        Validate.isTrue(
                names.stream().noneMatch(String::isEmpty) && Set.copyOf(names).size() == names.size(),
                "%1$s takes different names with commas between, as in %1$sid,state,n.",
                option);
        return names;
    }

    private static int count(Map<String, String> given, String option, int least, int most) {
        int count = NumberUtils.toInt(given.getOrDefault(option, "" + least), -1);
        Validate.isTrue(count >= least && count <= most, "%s takes a number from %s to %s.", option, least, most);
        return count;
    }

    private static Choice choice(Map<String, String> given, String yes, String no) {
        Validate.isTrue(!given.containsKey(yes) || !given.containsKey(no), "%s and %s do not go together.", yes, no);
        return given.containsKey(yes) ? Choice.YES : given.containsKey(no) ? Choice.NO : Choice.UNSAID;
    }
}
