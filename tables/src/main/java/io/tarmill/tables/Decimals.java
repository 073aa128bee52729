package io.tarmill.tables;

import io.tarmill.text.Words;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and prints numbers exactly. */
public final class Decimals {
    public static final int DIGITS_IN_A_LONG = 18;

    /** Bounds both the digits and the exponent, since an exact sum has as many digits as its terms span. */
    static final int LIMIT = 1000;

    /** That of the square of the finest number. */
    public static final int LARGEST_SCALE = 4 * LIMIT;

    /** Fortran's D stands for an exponent only with a point before it or a sign after it: 3d6 is no number. */
    private static final Pattern NUMBER = Pattern.compile(
            "([-+]?(?:\\d++\\.?\\d*+|\\.\\d++))(?:(?:[eE]|[dD](?=[-+])|(?<=\\.\\d{0,40})[dD])([-+]?\\d++))?");

    private static final Pattern MISSING = Pattern.compile("(?i)[-+]?(nan|inf|infinity|na|n/a|null|none)");

    private Decimals() {}

    static boolean isNumber(String text) {
        return NUMBER.matcher(text).matches();
    }

    /** Whether it is what programs write in the place of a number that they lack. */
    static boolean isMissing(String text) {
        return MISSING.matcher(text).matches();
    }

    /** The common forms, such as {@code -12.5}, quickly; null for anything else. */
    static @Nullable BigDecimal plain(byte[] bytes, int from, int to) {
        boolean negative = from < to && bytes[from] == '-';
        int start = negative ? from + 1 : from;
        if (start == to || to - start > DIGITS_IN_A_LONG) {
            return null;
        }
        long digits = 0;
        int scale = 0;
        for (int at = start; at < to; at++) {
            int digit = bytes[at] - '0';
            if (digit >= 0 && digit <= 9) {
                digits = digits * 10 + digit;
            } else if (bytes[at] == '.' && scale == 0 && at + 1 < to) {
                scale = to - at - 1;
            } else {
                return null;
            }
        }
        return BigDecimal.valueOf(negative ? -digits : digits, scale);
    }

    /** Null if the text is no number. */
    static @Nullable BigDecimal parse(String text, long line) throws BadOutput {
        Matcher number = NUMBER.matcher(text);
        if (!number.matches()) {
            return null;
        }
        String exponent = number.group(2);
        if (text.length() > LIMIT || (exponent != null && Math.abs(Double.parseDouble(exponent)) > LIMIT)) {
            throw new BadOutput(
                    line,
                    BadOutput.quote(text) + " is beyond the limit of " + Words.number(LIMIT)
                            + " for a number's length and for its exponent");
        }
        return new BigDecimal(exponent == null ? text : number.group(1) + "E" + exponent);
    }

    /** One spelling for each value: no exponent, and no zeros after the last decimal that counts. */
    public static String print(BigDecimal value) {
        return value.scale() == 0
                ? value.toString()
                : value.stripTrailingZeros().toPlainString();
    }
}
