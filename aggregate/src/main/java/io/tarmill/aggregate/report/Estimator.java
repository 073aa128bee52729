package io.tarmill.aggregate.report;

import io.tarmill.store.workspace.Sample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Infers totals over all files from a random sample of them. The files that are left out are taken to give as much as
 * the sample's do, either for each file or for each byte, whichever fits the sample better.
 *
 * <p>Real data has a long tail, which a sample mostly misses, so that the usual interval holds the truth far less than
 * 95% of the time. Each end is therefore moved out by a few more files like the sample's most extreme one. {@code
 * bench/sample.sh} measures how often the result holds.
 */
public final class Estimator {
    private static final double Z = 1.96;
    private static final int FEWEST_VALUES = 10;
    private static final int MORE_ABOVE = 3;
    private static final int MORE_BELOW = 2;

    /** No interval is given where one file has so much of the variance. */
    private static final double MOST_OF_VARIANCE = 0.96;

    private final int sampled;
    private final long rest;
    private final List<Model> models = new ArrayList<>();

    /**
     * What the values are taken to be in proportion to.
     *
     * @param weights by the file's place in the sample
     * @param squares the sum of the squares of the sample's weights, each as {@link #stretch} widens it
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Model(double[] weights, double sum, double squares, double largest, double restSum, double spread) {
        static Model of(double[] weights, double restSum, double restSquares) {
            double sum = Arrays.stream(weights).sum();
            double[] stretched = Arrays.stream(weights)
                    .map(weight -> weight * stretch(weight, sum))
                    .toArray();
            double scale = restSum / sum;
            // The error of the ratio, and the scatter of the files that are left out.
            double spread = scale * scale
                    + Math.max(
                            scale,
                            restSquares / Arrays.stream(weights).map(w -> w * w).sum());
            return new Model(
                    weights,
                    sum,
                    Arrays.stream(stretched).map(w -> w * w).sum(),
                    Arrays.stream(stretched).max().orElse(0),
                    restSum,
                    Math.sqrt(spread));
        }

        /** A heavy file draws the ratio to itself, so its residual is taken as if it had no part in that. */
        static double stretch(double weight, double sum) {
            return weight < sum ? sum / (sum - weight) : 1;
        }
    }

    /** The residuals of one model: the sum of their squares, and the most extreme on each side. */
    private record Fit(Model model, double total, double squares, double above, double below) {
        double relativeError() {
            return Math.sqrt(squares) * model.spread() / Math.abs(total);
        }
    }

    /**
     * @param sizes those of the sample's files; each is -1 if it is unknown
     * @param others those of the files that are left out
     */
    public Estimator(long[] sizes, long[] others) {
        sampled = sizes.length;
        rest = others.length;
        models.add(Model.of(LongStream.of(sizes).mapToDouble(size -> 1).toArray(), (double) rest, (double) rest));
        if (LongStream.concat(LongStream.of(sizes), LongStream.of(others)).allMatch(size -> size >= 0)) {
            models.add(Model.of(
                    LongStream.of(sizes).mapToDouble(size -> size + 1.0).toArray(),
                    LongStream.of(others).mapToDouble(size -> size + 1.0).sum(),
                    LongStream.of(others)
                            .mapToDouble(size -> (size + 1.0) * (size + 1.0))
                            .sum()));
        }
    }

    /** The places in the sample are those of {@code units.counting()}, in rising order. */
    public static Estimator of(Sample sample) {
        BitSet chosen = sample.chosen();
        IntToLongFunction size = unit -> sample.whole().units().get(unit).weight();
        return new Estimator(
                chosen.stream().mapToLong(size).toArray(),
                sample.population().stream()
                        .filter(unit -> !chosen.get(unit))
                        .mapToLong(size)
                        .toArray());
    }

    /** From a value for each file of the sample. */
    public Interval total(double[] values) {
        return total(IntStream.range(0, values.length).toArray(), values, values.length);
    }

    /** From the first {@code count} values, each of the file at that place. The sample's other files give 0. */
    public Interval total(int[] places, double[] values, int count) {
        double sum = Arrays.stream(values, 0, count).sum();
        if (rest == 0) {
            return new Interval(sum, sum, sum, "");
        }
        Fit plain = fit(models.get(0), places, values, count, sum);
        if (Arrays.stream(values, 0, count).filter(value -> value != 0).count() < FEWEST_VALUES) {
            return new Interval(plain.total(), null, null, Interval.TOO_SMALL);
        }
        Fit bySize = fit(models.get(models.size() - 1), places, values, count, sum);
        Fit best = bySize.relativeError() < plain.relativeError() ? bySize : plain;
        double extreme = Math.max(best.above(), best.below());
        // What is left of an exact fit is rounding.
        double noise = 1e-9 * Math.abs(best.total());
        if (extreme * extreme > MOST_OF_VARIANCE * best.squares() && extreme > noise) {
            return new Interval(best.total(), null, null, Interval.TOO_SKEWED);
        }
        // Close to Student's t.
        double usual = (Z + 2.5 / sampled) * Math.sqrt(best.squares());
        double low = best.total() - best.model().spread() * (usual + MORE_BELOW * best.below());
        double high = best.total() + best.model().spread() * (usual + MORE_ABOVE * best.above());
        boolean noneNegative = Arrays.stream(values, 0, count).allMatch(value -> value >= 0);
        return new Interval(best.total(), noneNegative ? Math.max(low, sum) : low, high, "");
    }

    /** How many of all files have something that so many of the sample have: Wilson's interval, with a half added. */
    public Interval count(int found) {
        double share = (double) found / sampled;
        return new Interval(
                found + rest * share,
                found + rest * (found == 0 ? 0 : wilson(found - 0.5, -Z)),
                found + rest * (found == sampled ? 1 : wilson(found + 0.5, Z)),
                "");
    }

    private double wilson(double found, double z) {
        // Few files that are left out scatter more than their share does.
        double wide = z * Math.sqrt(1 + sampled / Math.max((double) rest, 1));
        double root = Math.sqrt(found * (sampled - found) / sampled + wide * wide / 4);
        return (found + wide * wide / 2 + wide * root) / (sampled + wide * wide);
    }

    private Fit fit(Model model, int[] places, double[] values, int count, double sum) {
        double ratio = sum / model.sum();
        double squares = 0;
        double ofZeros = model.squares();
        double above = 0;
        double below = 0;
        for (int at = 0; at < count; at++) {
            double weight = model.weights()[places[at]];
            double stretch = Model.stretch(weight, model.sum());
            double residual = (values[at] - ratio * weight) * stretch;
            squares += residual * residual;
            ofZeros -= weight * stretch * weight * stretch;
            above = Math.max(above, residual);
            below = Math.max(below, -residual);
        }
        if (count < sampled) {
            ofZeros = Math.max(ofZeros, 0);
            double largest = ratio * Math.min(model.largest(), Math.sqrt(ofZeros));
            squares += ratio * ratio * ofZeros;
            above = Math.max(above, -largest);
            below = Math.max(below, largest);
        }
        return new Fit(model, sum + ratio * model.restSum(), squares, above, below);
    }
}
