package io.tarmill.aggregate.fold;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarmill.aggregate.reducer.ReducerSetup;
import io.tarmill.aggregate.report.Estimator;
import io.tarmill.aggregate.report.Interval;
import io.tarmill.aggregate.report.Reports;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.State;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.Sample;
import io.tarmill.tables.KeyedLines;
import io.tarmill.tables.ReadOptions;
import io.tarmill.text.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes {@code sample/OUTPUT.estimate}: for each key of a {@code sum}, what it would come to over all files. */
final class SumEstimates {
    private static final int MOST_KEYS = 500_000;
    private static final int MOST_VALUES = 10_000_000;

    /** More than a sample can know. */
    private static final int DIGITS = 12;

    /** By its bytes, which are in order as Latin-1. */
    private final Map<String, Column> columns = new TreeMap<>();

    private int values;

    /** What the files that have one key give for it. */
    private static final class Column {
        int[] places = new int[1];
        double[] values = new double[1];
        int count;
    }

    private SumEstimates() {}

    /** For a sample that is finished. {@code notes} hears of the totals that have no interval. */
    static void write(Sample sample, ReducerSetup setup, Reports reports, Consumer<String> notes, Runnable cancelCheck)
            throws IOException {
        Estimator estimator = null;
        for (Map.Entry<String, String> reducer : setup.reducers().entrySet()) {
            String name = reducer.getKey() + ".estimate";
            String file = SlashPaths.base(setup.aggregatesFolder()) + "/" + name;
            if (!reducer.getValue().matches("(?s)sum(:.*)?") || setup.byFile().containsKey(name)) {
                continue;
            }
            SumEstimates sums = new SumEstimates();
            if (!sums.read(sample, reducer.getKey(), ReadOptions.parse(reducer.getValue()), cancelCheck)) {
                notes.accept("there is no " + file + ": the sample has more than " + Words.number(MOST_KEYS)
                        + " keys or " + Words.number(MOST_VALUES) + " values. Take a smaller one");
                continue;
            }
            estimator = estimator == null ? Estimator.of(sample) : estimator;
            Map<String, Integer> doubts = new TreeMap<>();
            byte[] lines = sums.lines(estimator, doubts);
            reports.replace(file, out -> out.write(lines), cancelCheck);
            doubts.forEach((doubt, keys) -> notes.accept("the sample is " + doubt + " for an interval for "
                    + Words.number(keys) + " of the " + Words.count(sums.columns.size(), "key") + " in " + file));
        }
    }

    /** Returns whether all fits. */
    private boolean read(Sample sample, String output, ReadOptions options, Runnable cancelCheck) throws IOException {
        Job job = sample.job();
        ResultReader reader = new ResultReader(job.folder().storage());
        int[] units = sample.chosen().stream().toArray();
        for (int at = 0; at < units.length && fits(); at++) {
            int place = at;
            cancelCheck.run();
            if (job.state(units[at]) == State.DONE) {
                ResultRef result = job.outputs(units[at]).orElseThrow();
                OutputFolds.add(
                        reader,
                        result,
                        reader.read(result),
                        output,
                        file -> KeyedLines.read(file, options, (key, value) -> add(place, key, value.doubleValue())));
            }
        }
        return fits();
    }

    private boolean fits() {
        return columns.size() <= MOST_KEYS && values <= MOST_VALUES;
    }

    private void add(int place, byte[] key, double value) {
        if (!fits()) {
            return;
        }
        Column column = columns.computeIfAbsent(new String(key, ISO_8859_1), none -> new Column());
        if (column.count == 0 || column.places[column.count - 1] != place) {
            if (column.count == column.places.length) {
                column.places = Arrays.copyOf(column.places, 2 * column.count);
                column.values = Arrays.copyOf(column.values, 2 * column.count);
            }
            column.places[column.count++] = place;
            values++;
        }
        column.values[column.count - 1] += value;
    }

    private byte[] lines(Estimator estimator, Map<String, Integer> doubts) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        columns.forEach((key, column) -> {
            Interval total = estimator.total(column.places, column.values, column.count);
            if (!total.doubt().isEmpty()) {
                doubts.merge(total.doubt(), 1, Integer::sum);
            }
            out.writeBytes(KeyedLines.printed(key.getBytes(ISO_8859_1)));
            out.writeBytes(("\t" + text(total.total()) + "\t" + text(total.low()) + "\t" + text(total.high()) + "\n")
                    .getBytes(ISO_8859_1));
        });
        return out.toByteArray();
    }

    /** Rounding to the nearest gives an exact total back, where doubles have blurred it. */
    private static String text(@Nullable Double value) {
        if (value == null || !Double.isFinite(value)) {
            return "";
        }
        int digits = Math.abs(value) < 1e12 ? DIGITS : MathContext.DECIMAL64.getPrecision();
        return BigDecimal.valueOf(value)
                .round(new MathContext(digits))
                .stripTrailingZeros()
                .toPlainString();
    }
}
