package io.tarmill.pipeline.request;

import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Sweep;
import io.tarmill.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads {@code --param}. */
final class SweepOptions {
    private static final int MOST_COMBINATIONS = 1_000_000;
    private static final Pattern OPTION = Pattern.compile("([A-Za-z_]\\w*)=([^\\p{Cntrl}]*)");
    private static final Pattern RANGE = Pattern.compile("(-?\\d{1,9})\\.\\.(-?\\d{1,9})");

    private SweepOptions() {}

    static List<Sweep.Axis> axes(Request request) {
        List<Sweep.Axis> axes = new ArrayList<>();
        long combinations = 1;
        for (String given : request.all(Flag.PARAM)) {
            Matcher option = OPTION.matcher(given);
            if (!option.matches()) {
                throw Request.refusal(Flag.PARAM, given, "a name and its values, such as k=21,31,41 or rep=1..5");
            } else if (axes.stream().anyMatch(axis -> axis.name().equals(option.group(1)))) {
                throw TarmillException.usage("--param names " + option.group(1)
                        + " twice. Give all its values in one, with commas between.");
            }
            List<String> values = Arrays.stream(option.group(2).split(",", -1))
                    .flatMap(value -> expanded(value.strip(), given))
                    .limit(MOST_COMBINATIONS + 1L)
                    .toList();
            combinations *= values.size();
            if (combinations > MOST_COMBINATIONS) {
                throw TarmillException.usage("--param gives more than the limit of " + Words.number(MOST_COMBINATIONS)
                        + " combinations. Put those that you want into a table, for --rows.");
            } else if (Set.copyOf(values).size() < values.size()) {
                throw Request.refusal(Flag.PARAM, given, "each value once");
            }
            axes.add(new Sweep.Axis(option.group(1), values));
        }
        return axes;
    }

    /** A range may fall, and keeps the zeros in front of its ends, as a shell's braces do. */
    private static Stream<String> expanded(String value, String option) {
        Matcher range = RANGE.matcher(value);
        if (value.isEmpty() || (!range.matches() && value.matches("[-\\d.]*\\d\\.\\.[-\\d.]*"))) {
            throw Request.refusal(
                    Flag.PARAM, option, "values with commas between, or ranges of whole numbers such as 1..5");
        } else if (!range.matches()) {
            return Stream.of(value);
        }
        int from = Integer.parseInt(range.group(1));
        int to = Integer.parseInt(range.group(2));
        boolean padded = value.matches("0\\d.*|.*\\.0\\d+");
        String form = "%0"
                + (padded ? Math.max(range.group(1).length(), range.group(2).length()) : 1) + "d";
        return IntStream.rangeClosed(0, Math.abs(to - from))
                .mapToObj(step -> String.format(Locale.ROOT, form, from < to ? from + step : from - step));
    }
}
