package io.tarmill.aggregate.typed;

import static io.tarmill.tables.ValueKind.BOOLEAN;
import static io.tarmill.tables.ValueKind.FRACTION;
import static io.tarmill.tables.ValueKind.HUGE_INTEGER;
import static io.tarmill.tables.ValueKind.LIST;
import static io.tarmill.tables.ValueKind.LONG_INTEGER;
import static io.tarmill.tables.ValueKind.MISSING;
import static io.tarmill.tables.ValueKind.NULL;
import static io.tarmill.tables.ValueKind.OBJECT;
import static io.tarmill.tables.ValueKind.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.aggregate.io.WireIn;
import io.tarmill.aggregate.io.WireOut;
import io.tarmill.tables.Timestamps;
import io.tarmill.tables.ValueKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What has been seen at one place in the rows, and the type that holds it all. The order of seeing does not matter. */
public final class Shape {
    static final int DECIMAL_DIGITS = 38;

    /** Past these, as when keys are data, a column is JSON text. */
    private static final int MOST_PLACES = 1000;

    private static final int DEEPEST = 20;

    private static final int CONTAINERS = bits(OBJECT, LIST);

    enum Type {
        TEXT,
        BOOLEAN,
        LONG,
        DOUBLE,
        DECIMAL,
        BINARY,
        TIMESTAMP,
        INSTANT,
        STRUCT,
        LIST,
        JSON
    }

    private final Shape column;
    private final int depth;
    private final Map<String, Shape> fields = new LinkedHashMap<>();
    private @Nullable Shape element;
    private int kinds;
    private int wholeDigits;
    private int scale;
    private int places;
    private int index;

    /** That of a column. */
    public Shape() {
        column = this;
        depth = 0;
    }

    private Shape(Shape parent) {
        column = parent.column;
        depth = parent.depth + 1;
        index = parent.fields.size();
        column.places = depth > DEEPEST ? MOST_PLACES + 1 : column.places + 1;
    }

    public void see(ValueKind kind, String text) {
        kinds |= bits(kind);
        if (kind == LIST) {
            element();
        } else if (kind == FRACTION && ValueKind.isInfinity(text)) {
            wholeDigits = DECIMAL_DIGITS + 1;
        } else if (kind == ValueKind.SMALL_INTEGER) {
            wholeDigits = Math.max(wholeDigits, text.strip().length());
        } else if (kind == ValueKind.TIMESTAMP || kind == ValueKind.INSTANT) {
            // A time needs nanoseconds, or lies beyond the 292 years that 64 bits of them span each way.
            Instant time = Timestamps.parse(text);
            scale = Math.max(scale, time.getNano() % 1000 == 0 ? 0 : 1);
            wholeDigits =
                    Math.max(wholeDigits, Math.abs(time.getEpochSecond()) < Long.MAX_VALUE / 1_000_000_000 ? 0 : 1);
        } else if (kind.isNumber()) {
            BigDecimal number = new BigDecimal(text.strip());
            wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
            scale = Math.max(scale, number.scale());
        }
    }

    /** Once a column is too varied for a struct, all within it is seen as the column itself. */
    public Shape field(String name) {
        return isTooVaried() ? column : fields.computeIfAbsent(name, absent -> new Shape(this));
    }

    public Shape element() {
        if (element == null && !isTooVaried()) {
            element = new Shape(this);
        }
        return element == null ? column : element;
    }

    public void writeTo(WireOut out) throws IOException {
        out.number(kinds);
        out.number(wholeDigits);
        out.number(scale);
        out.number(isTooVaried() ? -1 : fields.size());
        if (!isTooVaried()) {
            for (Map.Entry<String, Shape> field : fields.entrySet()) {
                out.bytes(field.getKey().getBytes(UTF_8));
                field.getValue().writeTo(out);
            }
            if (has(LIST)) {
                requireNonNull(element).writeTo(out);
            }
        }
    }

    /** Takes in what {@link #writeTo} wrote. */
    public void addAll(WireIn in) throws IOException {
        int seen = (int) in.number();
        kinds |= seen;
        wholeDigits = Math.max(wholeDigits, (int) in.number());
        scale = Math.max(scale, (int) in.number());
        long count = in.number();
        if (count < 0) {
            column.places = MOST_PLACES + 1;
            return;
        }
        for (; count > 0; count--) {
            field(new String(in.bytes(), UTF_8)).addAll(in);
        }
        if ((seen & bits(LIST)) != 0) {
            element().addAll(in);
        }
    }

    Type type() {
        int seen = kinds & ~bits(NULL);
        if ((seen & CONTAINERS) != 0) {
            boolean struct = seen == bits(OBJECT) && !fields.isEmpty();
            return isTooVaried() ? Type.JSON : struct ? Type.STRUCT : seen == bits(LIST) ? Type.LIST : Type.JSON;
        }
        seen &= ~bits(MISSING);
        if (has(ValueKind.BYTES)) {
            return seen == bits(ValueKind.BYTES) ? Type.BINARY : Type.TEXT;
        } else if (has(ValueKind.TIMESTAMP) || has(ValueKind.INSTANT)) {
            boolean fits = Integer.bitCount(seen) == 1 && scale + wholeDigits < 2;
            return !fits ? Type.TEXT : has(ValueKind.INSTANT) ? Type.INSTANT : Type.TIMESTAMP;
        } else if (seen == 0 || has(TEXT) || hasDecimalCommas() || has(BOOLEAN)) {
            return seen == bits(BOOLEAN) ? Type.BOOLEAN : Type.TEXT;
        }
        return typeOfNumbers();
    }

    private Type typeOfNumbers() {
        boolean fractions = has(FRACTION) || has(ValueKind.FRACTION_OR_THOUSANDS);
        if (isExact()) {
            return wholeDigits + scale <= DECIMAL_DIGITS ? Type.DECIMAL : Type.TEXT;
        } else if (!fractions && has(ValueKind.FRACTION_OR_CODE)) {
            return Type.TEXT;
        } else if (!fractions && !has(HUGE_INTEGER)) {
            return Type.LONG;
        } else if (!has(LONG_INTEGER) && !has(HUGE_INTEGER)) {
            return Type.DOUBLE;
        }
        return wholeDigits + scale <= DECIMAL_DIGITS ? Type.DECIMAL : Type.TEXT;
    }

    /** Whether a function has returned decimals here. */
    boolean isExact() {
        return has(ValueKind.EXACT);
    }

    /** For a type of time. */
    boolean needsNanos() {
        return scale > 0;
    }

    /** Has its values stay as they were written. */
    public void keepAsText() {
        kinds |= bits(TEXT);
    }

    public boolean hasDecimalCommas() {
        return has(ValueKind.DECIMAL_COMMA);
    }

    /** Whether it has points, and each of them may as well mark thousands. */
    public boolean mayHaveThousands() {
        return has(ValueKind.FRACTION_OR_THOUSANDS) && !has(FRACTION);
    }

    /** Whether a value of this kind is null here. */
    boolean isNull(ValueKind kind) {
        return kind == NULL || (kind == MISSING && type() != Type.TEXT && type() != Type.JSON);
    }

    Map<String, Shape> fields() {
        return fields;
    }

    /** Its place among the fields of its struct. */
    int index() {
        return index;
    }

    int scale() {
        return scale;
    }

    private boolean isTooVaried() {
        return column.places > MOST_PLACES;
    }

    private boolean has(ValueKind kind) {
        return (kinds & bits(kind)) != 0;
    }

    private static int bits(ValueKind first, ValueKind second) {
        return bits(first) | bits(second);
    }

    @SuppressWarnings("EnumOrdinal") // Only partials hold them, and those are a cache.
    private static int bits(ValueKind kind) {
        return 1 << kind.ordinal();
    }
}
