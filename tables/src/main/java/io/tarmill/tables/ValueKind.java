package io.tarmill.tables;

import com.fasterxml.jackson.core.JsonToken;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Set;
import java.util.regex.Pattern;

/** What a value is, as far as that can be told without the others in its column. */
public enum ValueKind {
    NULL,
    /** A word such as NA: null among numbers, and text among texts. */
    MISSING,
    BOOLEAN,
    /** A double holds it exactly. */
    SMALL_INTEGER,
    LONG_INTEGER,
    HUGE_INTEGER,
    /** Such as 12E45, which may be an identifier. */
    FRACTION_OR_CODE,
    /** Such as 1.200, which is twelve hundred where numbers have decimal commas. */
    FRACTION_OR_THOUSANDS,
    /** A decimal that a function has returned as one. */
    EXACT,
    FRACTION,
    /** Text such as 3,5. */
    DECIMAL_COMMA,
    /** In Base64. */
    BYTES,
    /** A date, with or without a time. */
    TIMESTAMP,
    /** The same with an offset from UTC. */
    INSTANT,
    TEXT,
    OBJECT,
    LIST,
    /** Closes an object or a list. */
    END;

    private static final int EXACT_BITS = 53;
    private static final int EXACT_DIGITS = 15;
    private static final int ALWAYS_IN_RANGE = 300;

    /** A zero or a plus in front of digits makes a code or a telephone number. */
    private static final Pattern INTEGER = Pattern.compile("-?(?:0|[1-9]\\d{0,999})");

    private static final Pattern DECIMAL = Pattern.compile(
            "(?!\\+\\d++$)[-+]?(?:(?:0|[1-9]\\d{0,999})(?:\\.\\d{0,999})?|\\.\\d{1,999})(?:[eE][-+]?\\d{1,3})?");
    private static final Pattern CODE = Pattern.compile("\\d+[eE]\\d+");
    private static final Pattern THOUSANDS = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.\\d{3}");
    private static final Pattern WITH_COMMA = Pattern.compile("[-+]?\\d[\\d.]*+,\\d++(?:[eE][-+]?\\d++)?");
    private static final Set<String> BOOLEANS = Set.of("true", "True", "TRUE", "false", "False", "FALSE");

    /** For a number or a boolean in JSON, whose parser has checked the spelling. */
    static ValueKind of(JsonToken token, String text) {
        if (token == JsonToken.VALUE_NUMBER_INT && text.length() <= EXACT_DIGITS) {
            return SMALL_INTEGER;
        }
        boolean plain = token == JsonToken.VALUE_NUMBER_FLOAT
                && text.length() < ALWAYS_IN_RANGE
                && text.indexOf('e') < 0
                && text.indexOf('E') < 0;
        ValueKind kind = plain ? FRACTION : token.isBoolean() ? BOOLEAN : of(text);
        return kind == FRACTION_OR_CODE ? FRACTION : kind;
    }

    /** For a table's cell. */
    static ValueKind of(String cell) {
        String text = cell.strip();
        if (text.isEmpty()) {
            return cell.isEmpty() ? NULL : MISSING;
        } else if (INTEGER.matcher(text).matches()) {
            int bits = text.length() <= EXACT_DIGITS ? 0 : new BigInteger(text).bitLength();
            return bits <= EXACT_BITS ? SMALL_INTEGER : bits < Long.SIZE ? LONG_INTEGER : HUGE_INTEGER;
        } else if (DECIMAL.matcher(text).matches()) {
            double value = Double.parseDouble(text);
            if (Double.isInfinite(value) || (value == 0 && new BigDecimal(text).signum() != 0)) {
                return TEXT;
            }
            return THOUSANDS.matcher(text).matches()
                    ? FRACTION_OR_THOUSANDS
                    : CODE.matcher(text).matches() ? FRACTION_OR_CODE : FRACTION;
        } else if (Decimals.isMissing(text)) {
            return isInfinity(text) ? FRACTION : MISSING;
        }
        return BOOLEANS.contains(text) ? BOOLEAN : WITH_COMMA.matcher(text).matches() ? DECIMAL_COMMA : TEXT;
    }

    /** For a {@link #FRACTION}, or a word for what is missing. */
    public static boolean isInfinity(String text) {
        return text.contains("f") || text.contains("F");
    }

    public boolean isText() {
        return this == TEXT || this == DECIMAL_COMMA;
    }

    public boolean isNumber() {
        return compareTo(SMALL_INTEGER) >= 0 && compareTo(FRACTION) <= 0;
    }
}
