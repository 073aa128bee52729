package io.tarmill.aggregate.report;

import java.util.function.DoubleUnaryOperator;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What a sample says of a total over all files.
 *
 * @param low with {@code high}, the ends of a 95% interval; both are absent if the sample allows none
 * @param doubt why it allows none: {@link #TOO_SMALL} or {@link #TOO_SKEWED}; or empty
 */
public record Interval(
        double total, @Nullable Double low, @Nullable Double high, String doubt) {
    public static final String TOO_SMALL = "too small";
    public static final String TOO_SKEWED = "too skewed";

    /** The same in another unit, and no less than {@code least}. */
    Interval scaled(double factor, double least) {
        DoubleUnaryOperator scale = value -> Math.max(value * factor, least);
        return low == null || high == null
                ? new Interval(scale.applyAsDouble(total), null, null, doubt)
                : new Interval(scale.applyAsDouble(total), scale.applyAsDouble(low), scale.applyAsDouble(high), doubt);
    }

    /** Such as "12 (9 to 17)". */
    public String inWords(LongFunction<String> words) {
        return words.apply(Math.round(total))
                + (low == null || high == null
                        ? " (the sample is " + doubt + " for an interval)"
                        : " (" + words.apply((long) Math.floor(low)) + " to " + words.apply((long) Math.ceil(high))
                                + ")");
    }
}
