package io.tarmill.tables;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** A NumPy array of booleans, numbers, text or times, as a {@code .npy} file holds it. */
final class NpyArray {
    private static final int VERSION_AT = 6;
    private static final int LENGTH_AT = 8;
    private static final Pattern HEADER =
            Pattern.compile("\\{'descr': '([<>|])([biuf]|U|M)(\\d{1,7})(?:\\[(D|s|ms|us|ns)])?',"
                    + " 'fortran_order': False, 'shape': \\(([\\d, ]*)\\), }\\s*");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "D",
            ChronoUnit.DAYS,
            "s",
            ChronoUnit.SECONDS,
            "ms",
            ChronoUnit.MILLIS,
            "us",
            ChronoUnit.MICROS,
            "ns",
            ChronoUnit.NANOS);

    private final ByteBuffer data;
    private final char kind;
    private final int size;
    private final ChronoUnit unit;
    private final long[] shape;

    private NpyArray(ByteBuffer data, Matcher header) {
        this.data = data.order(header.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        kind = header.group(2).charAt(0);
        size = Integer.parseInt(header.group(3));
        unit = UNITS.getOrDefault(String.valueOf(header.group(4)), ChronoUnit.FOREVER);
        shape = Arrays.stream(StringUtils.split(header.group(5), ", "))
                .mapToLong(Long::parseLong)
                .toArray();
    }

    /** Empty for any other. */
    static Optional<NpyArray> of(byte[] file) {
        if (file.length < 2 * LENGTH_AT) {
            return Optional.empty();
        }
        ByteBuffer bytes = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).position(LENGTH_AT);
        int length = file[VERSION_AT] == 1 ? Short.toUnsignedInt(bytes.getShort()) : bytes.getInt();
        length = Math.min(Math.max(length, 0), bytes.remaining());
        Matcher header = HEADER.matcher(new String(file, bytes.position(), length, ISO_8859_1));
        return header.matches()
                ? Optional.of(new NpyArray(bytes.position(bytes.position() + length), header))
                        .filter(NpyArray::isReadable)
                : Optional.empty();
    }

    private boolean isReadable() {
        long count = Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        return data.remaining() == count * size * (kind == 'U' ? Integer.BYTES : 1)
                && (kind == 'U' || size <= Long.BYTES)
                && (kind != 'M' || unit != ChronoUnit.FOREVER);
    }

    /** As lists within lists. */
    void writeTo(RowReader.Sink sink) throws IOException {
        write(0, sink);
    }

    private void write(int dimension, RowReader.Sink sink) throws IOException {
        if (dimension == shape.length) {
            element(sink);
            return;
        }
        sink.value(ValueKind.LIST, "");
        for (long left = shape[dimension]; left > 0; left--) {
            write(dimension + 1, sink);
        }
        sink.value(ValueKind.END, "");
    }

    private void element(RowReader.Sink sink) throws IOException {
        if (kind == 'U') {
            int[] characters = IntStream.range(0, size).map(at -> data.getInt()).toArray();
            sink.value(
                    ValueKind.TEXT, RowReader.encodable(StringUtils.stripEnd(new String(characters, 0, size), "\0")));
            return;
        }
        long bits = size == 1 ? data.get() : size == 2 ? data.getShort() : size == 4 ? data.getInt() : data.getLong();
        if (kind == 'f') {
            double value = size == 2
                    ? half((int) bits)
                    : size == 4 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
            sink.value(Double.isNaN(value) ? ValueKind.NULL : ValueKind.FRACTION, Double.toString(value));
        } else if (kind == 'b') {
            sink.value(ValueKind.BOOLEAN, Boolean.toString(bits != 0));
        } else if (kind == 'M' && bits == Long.MIN_VALUE) {
            sink.value(ValueKind.NULL, "");
        } else if (kind == 'M') {
            String text = LocalDate.EPOCH.atStartOfDay().plus(bits, unit).format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
            sink.value(ValueKind.TIMESTAMP, text);
        } else {
            String text = kind == 'i'
                    ? Long.toString(bits)
                    : Long.toUnsignedString(bits & (-1L >>> (Long.SIZE - Byte.SIZE * size)));
            sink.value(ValueKind.of(JsonToken.VALUE_NUMBER_INT, text), text);
        }
    }

    /** A sign, 5 bits of exponent and 10 of fraction. */
    private static double half(int bits) {
        int exponent = (bits >> 10) & 31;
        int fraction = bits & 1023;
        double value = exponent == 31
                ? (fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN)
                : Math.scalb((double) (exponent == 0 ? fraction : fraction + 1024), Math.max(exponent, 1) - 25);
        return bits < 0 ? -value : value;
    }
}
