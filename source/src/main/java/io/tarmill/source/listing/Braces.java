package io.tarmill.source.listing;

import io.tarmill.store.TarmillException;
import io.tarmill.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Expands {@code {a,b}}, {@code {000..123}} and {@code {a..z..2}} as bash does. */
final class Braces {
    static final int MOST_ADDRESSES = 1_000_000;

    private static final int MOST_BRACES = 1000;
    private static final Pattern RANGE = Pattern.compile(
            "(?:([-+]?\\d{1,18})\\.\\.([-+]?\\d{1,18})|([A-Za-z])\\.\\.([A-Za-z]))(?:\\.\\.[-+]?(\\d{1,18}))?");

    private Braces() {}

    static List<String> expand(String text) {
        if (StringUtils.countMatches(text, '{') > MOST_BRACES) {
            throw TarmillException.usage("the source has more than the limit of " + Words.number(MOST_BRACES)
                    + " braces. Put the addresses into a file, and give that with --list.");
        }
        for (int open = 0; open < text.length(); open += text.charAt(open) == '\\' ? 2 : 1) {
            List<Integer> cuts = text.charAt(open) == '{' ? cuts(text, open) : List.of();
            List<String> choices = cuts.isEmpty() ? List.of() : choices(text, cuts);
            if (!choices.isEmpty()) {
                List<String> ends = expand(text.substring(cuts.get(cuts.size() - 1) + 1));
                check((long) choices.size() * ends.size());
                String start = text.substring(0, open);
                return choices.stream()
                        .flatMap(choice -> ends.stream().map(end -> start + choice + end))
                        .toList();
            }
        }
        return List.of(text);
    }

    /** The places of an opening brace, of its own commas and of its closing brace; none if that is missing. */
    private static List<Integer> cuts(String text, int open) {
        List<Integer> cuts = new ArrayList<>(List.of(open));
        int depth = 0;
        for (int at = open; at < text.length(); at += text.charAt(at) == '\\' ? 2 : 1) {
            char c = text.charAt(at);
            depth += c == '{' ? 1 : c == '}' ? -1 : 0;
            if (depth == 0 || (depth == 1 && c == ',')) {
                cuts.add(at);
            }
            if (depth == 0) {
                return cuts;
            }
        }
        return List.of();
    }

    private static List<String> choices(String text, List<Integer> cuts) {
        if (cuts.size() == 2) {
            Matcher range = RANGE.matcher(text.substring(cuts.get(0) + 1, cuts.get(1)));
            return range.matches() ? range(range) : List.of();
        }
        List<String> choices = new ArrayList<>();
        for (int i = 1; i < cuts.size(); i++) {
            choices.addAll(expand(text.substring(cuts.get(i - 1) + 1, cuts.get(i))));
            check(choices.size());
        }
        return choices;
    }

    private static List<String> range(Matcher range) {
        boolean letters = range.group(1) == null;
        long first = letters ? range.group(3).charAt(0) : Long.parseLong(range.group(1));
        long last = letters ? range.group(4).charAt(0) : Long.parseLong(range.group(2));
        long stride = range.group(5) == null ? 1 : Math.max(1, Long.parseLong(range.group(5)));
        long count = Math.abs(last - first) / stride + 1;
        check(count);
        boolean padded = !letters && Stream.of(range.group(1), range.group(2)).anyMatch(end -> end.matches("-?0\\d+"));
        int width = padded ? Math.max(range.group(1).length(), range.group(2).length()) : 1;
        return LongStream.range(0, count)
                .map(i -> first + i * (first <= last ? stride : -stride))
                .mapToObj(value -> letters
                        ? Character.toString((int) value)
                        : (value < 0 ? "-" : "")
                                + StringUtils.leftPad(Long.toString(Math.abs(value)), width - (value < 0 ? 1 : 0), '0'))
                .toList();
    }

    private static void check(long addresses) {
        if (addresses > MOST_ADDRESSES) {
            throw TarmillException.usage("the braces give more than the limit of " + Words.number(MOST_ADDRESSES)
                    + " addresses. Divide the range, and give the later parts with --add.");
        }
    }
}
