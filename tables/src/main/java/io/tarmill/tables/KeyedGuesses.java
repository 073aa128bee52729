package io.tarmill.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.tables.ReadOptions.Choice;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Watches where the lines of one output are split into key and number, and refuses where that is in doubt. */
final class KeyedGuesses {
    static final String NOT_PLAIN = " may have a decimal comma or grouped digits; write numbers like 1234.5";

    /** The end of a line that may be one number with a comma in it. Group 1 is what stands before that number. */
    private static final Pattern COMMA_IN_NUMBER =
            Pattern.compile("(^|[ \t;,])([-+]?\\d[\\d.]*+,(?:\\d++(?:[eE][-+]?\\d++)?|\\d{3}\\.\\d++))\\z");

    private static final Pattern SPACE_IN_NUMBER = Pattern.compile("[;,]([-+]?\\d{1,3}(?: \\d{3})++(?:\\.\\d++)?)\\z");
    private static final int LONGEST_TAIL = 64;

    private record Place(long line, String text) {}

    private final ReadOptions options;

    private final boolean guessing;

    private byte separator;
    private long lines;
    private long punctuated;
    private char punctuation;
    private @Nullable Place firstMixed;

    // "a,1,5" may hold a decimal comma. It does not if another line has as many commas and can only be read one way.
    private final Map<Integer, Place> commaDoubts = new LinkedHashMap<>();
    private final BitSet provenCommaCounts = new BitSet();

    // A tab at the end of a line is an empty value if another line has a number after as many tabs.
    private final Map<Integer, Long> openLines = new LinkedHashMap<>();
    private final BitSet closedTabCounts = new BitSet();

    private Place firstPunctuated = new Place(0, "");

    KeyedGuesses(ReadOptions options) {
        this.options = options;

        guessing = options.separator().isEmpty();
    }

    /** A line has so many tabs; it is open if one of them follows its last text. */
    void tabs(long line, int tabs, boolean open) {
        if (open) {
            openLines.putIfAbsent(tabs, line);
        } else {
            closedTabCounts.set(tabs);
        }
    }

    /** The line that begins at {@code start} has text between {@code from} and {@code to}, cut at {@code split}. */
    void split(long line, byte[] bytes, int start, int from, int split, int to) throws BadOutput {
        if (from > start && options.countFirst() == Choice.UNSAID && isCount(bytes, from, split)) {
            throw refusal(
                    new Place(line, text(bytes, from, to)),
                    "has a number at each end. Use " + options.spelled("count-first")
                            + " if the count comes first, as from uniq -c, else " + options.spelled("count-last"));
        }
        if (!guessing) {
            return;
        }
        if (lines++ == 0) {
            separator = bytes[split];
        }
        if (bytes[from] == '#' && from + 1 < split && bytes[from + 1] == ' ' && bytes[split] == ' ') {
            throw refusal(
                    new Place(line, text(bytes, from, to)),
                    "may be a comment. Leave it out, or use " + options.spelled("sep=space")
                            + " if it is a key and a number");
        } else if (bytes[split] != separator && options.countFirst() == Choice.UNSAID && firstMixed == null) {
            firstMixed = new Place(line, text(bytes, from, to));
        }
        if (bytes[split] == ' ' && (bytes[split - 1] == ',' || bytes[split - 1] == ';') && ++punctuated == 1) {
            firstPunctuated = new Place(line, text(bytes, from, to));
            punctuation = (char) bytes[split - 1];
        }
        if (bytes[split] == ',' || bytes[split] == ' ') {
            checkNumberIsWhole(line, bytes, from, split, to);
        }
    }

    /** Weighs what only all lines together can tell. */
    void judge() throws BadOutput {
        for (Map.Entry<Integer, Place> doubt : commaDoubts.entrySet()) {
            if (!provenCommaCounts.get(doubt.getKey())) {
                throw commaInNumber(doubt.getValue().line(), doubt.getValue().text());
            }
        }
        for (Map.Entry<Integer, Long> open : openLines.entrySet()) {
            if (closedTabCounts.get(open.getKey())) {
                throw new BadOutput(open.getValue(), "the last field is empty; each line must end in a number");
            } else if (guessing) {
                throw new BadOutput(
                        open.getValue(),
                        "the line ends in a tab, so its number may be missing. Use " + options.spelled("sep=tab")
                                + " to add up the field before that");
            }
        }
        if (firstMixed != null) {
            throw refusal(
                    firstMixed,
                    "has another separator than the first line, so one of"
                            + " them may be a title or a note. Leave that out, or use " + options.spelled("count-last")
                            + " if every line ends in its number");
        } else if (lines > 1 && punctuated == lines) {
            throw refusal(
                    firstPunctuated,
                    "has a key that ends in " + punctuation + " as all do. Use " + options.spelled("sep=" + punctuation)
                            + " if that is the separator, else " + options.spelled("sep=space"));
        }
    }

    BadOutput commaInNumber(long line, String number) {
        return new BadOutput(
                line,
                BadOutput.quote(number) + NOT_PLAIN + ". If the comma separates key and number, use "
                        + options.spelled("sep=,"));
    }

    private void checkNumberIsWhole(long line, byte[] bytes, int from, int split, int to) throws BadOutput {
        boolean comma = bytes[split] == ',';
        int commas = 0;
        for (int at = from; comma && at <= split; at++) {
            commas += bytes[at] == ',' ? 1 : 0;
        }
        // Most keys that end in a digit have a letter before their digits, which settles it without a pattern.
        int before = split - 1;
        while (before >= from && (isDigit(bytes[before]) || bytes[before] == '.')) {
            before--;
        }
        if (before < split - 1 && (before < from || bytes[before] < 'A')) {
            Matcher number = (comma ? COMMA_IN_NUMBER : SPACE_IN_NUMBER)
                    .matcher(text(bytes, Math.max(from, to - LONGEST_TAIL), to));
            if (number.find()) {
                String text = number.group(number.groupCount());
                if (!comma || number.group(1).equals(";")) {
                    throw new BadOutput(line, BadOutput.quote(text) + NOT_PLAIN);
                }
                commaDoubts.putIfAbsent(commas, new Place(line, text));
                return;
            }
        }
        provenCommaCounts.set(commas);
    }

    /** Whether the key begins with a whole number and a space. */
    private static boolean isCount(byte[] bytes, int from, int split) {
        int at = from;
        while (at < split && isDigit(bytes[at])) {
            at++;
        }
        return at > from && bytes[at] == ' ';
    }

    private static BadOutput refusal(Place place, String why) {
        return new BadOutput(place.line(), BadOutput.quote(place.text()) + " " + why);
    }

    private static String text(byte[] bytes, int from, int to) {
        return new String(bytes, from, to - from, UTF_8);
    }

    private static boolean isDigit(byte b) {
        return b >= '0' && b <= '9';
    }
}
