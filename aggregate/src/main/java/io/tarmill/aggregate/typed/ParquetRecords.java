package io.tarmill.aggregate.typed;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tarmill.tables.Timestamps;
import io.tarmill.tables.ValueKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** Maps shapes to Parquet's types, and rows to its records. */
final class ParquetRecords extends WriteSupport<StoredRows> {
    private static final int DECIMAL_BYTES = 16;
    private static final String LIST = "list";
    private static final String ELEMENT = "element";

    final MessageType schema;

    private final Map<String, RowWriter.Column> columns;

    @SuppressWarnings("NullAway.Init") // Parquet gives it before the first row.
    private RecordConsumer record;

    ParquetRecords(Map<String, RowWriter.Column> columns) {
        this.columns = columns;
        List<Type> types = new ArrayList<>();
        types.add(Types.required(PrimitiveTypeName.BINARY)
                .as(LogicalTypeAnnotation.stringType())
                .named(RowWriter.FILE));
        List<String> names = distinct(Stream.concat(
                        Stream.of(RowWriter.FILE), columns.values().stream().map(RowWriter.Column::name))
                .toList());
        columns.values().forEach(column -> types.add(typeOf(names.get(column.index()), column.shape())));
        schema = new MessageType("row", types);
    }

    /** Spark, Hive and DuckDB ignore the case of names, so the second of "id" and "ID" becomes "ID_2". */
    private static List<String> distinct(List<String> names) {
        Set<String> all = names.stream().map(ParquetRecords::lower).collect(Collectors.toSet());
        Set<String> taken = new HashSet<>();
        List<String> distinct = new ArrayList<>();
        for (String name : names) {
            String free = name;
            for (int number = 2; !taken.add(lower(free)) || (number > 2 && all.contains(lower(free))); number++) {
                free = name + "_" + number;
            }
            distinct.add(free);
        }
        return distinct;
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    private static Type[] fieldsOf(Shape struct) {
        List<String> names = distinct(List.copyOf(struct.fields().keySet()));
        return struct.fields().values().stream()
                .map(field -> typeOf(names.get(field.index()), field))
                .toArray(Type[]::new);
    }

    @Override
    public WriteContext init(ParquetConfiguration unused) {
        return new WriteContext(schema, Map.of());
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    public WriteContext init(Configuration unused) {
        return new WriteContext(schema, Map.of());
    }

    @Override
    public void prepareForWrite(RecordConsumer consumer) {
        record = consumer;
    }

    @Override
    public void write(StoredRows rows) {
        Uncheck.run(() -> {
            record.startMessage();
            record.startField(RowWriter.FILE, 0);
            record.addBinary(Binary.fromConstantByteArray(rows.in().bytes()));
            record.endField(RowWriter.FILE, 0);
            for (ValueKind kind = rows.kind(); kind != ValueKind.END; kind = rows.kind()) {
                RowWriter.Column column = requireNonNull(columns.get(rows.text()));
                field(column.name(), column.index(), column.shape(), kind, rows);
            }
            record.endMessage();
        });
    }

    private static Type typeOf(String name, Shape shape) {
        return switch (shape.type()) {
            case TEXT ->
                Types.optional(PrimitiveTypeName.BINARY)
                        .as(LogicalTypeAnnotation.stringType())
                        .named(name);
            case JSON ->
                Types.optional(PrimitiveTypeName.BINARY)
                        .as(LogicalTypeAnnotation.jsonType())
                        .named(name);
            case BINARY -> Types.optional(PrimitiveTypeName.BINARY).named(name);
            case TIMESTAMP, INSTANT ->
                Types.optional(PrimitiveTypeName.INT64)
                        .as(LogicalTypeAnnotation.timestampType(
                                shape.type() == Shape.Type.INSTANT,
                                shape.needsNanos()
                                        ? LogicalTypeAnnotation.TimeUnit.NANOS
                                        : LogicalTypeAnnotation.TimeUnit.MICROS))
                        .named(name);
            case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN).named(name);
            case LONG -> Types.optional(PrimitiveTypeName.INT64).named(name);
            case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE).named(name);
            case DECIMAL ->
                Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                        .length(DECIMAL_BYTES)
                        .as(LogicalTypeAnnotation.decimalType(shape.scale(), Shape.DECIMAL_DIGITS))
                        .named(name);
            case LIST ->
                Types.optionalList().element(typeOf(ELEMENT, shape.element())).named(name);
            case STRUCT -> Types.optionalGroup().addFields(fieldsOf(shape)).named(name);
        };
    }

    /** Parquet goes by the index alone. */
    private void field(String name, int index, Shape shape, ValueKind kind, StoredRows rows) throws IOException {
        if (shape.isNull(kind)) {
            rows.skip(kind);
            return;
        }
        record.startField(name, index);
        switch (shape.type()) {
            case TEXT -> record.addBinary(Binary.fromConstantByteArray(rows.in().bytes()));
            case JSON -> record.addBinary(asJson(kind, rows));
            case BINARY ->
                record.addBinary(Binary.fromConstantByteArray(
                        Base64.getDecoder().decode(rows.in().bytes())));
            case TIMESTAMP, INSTANT ->
                record.addLong(sinceEpoch(Timestamps.parse(rows.text()), shape.needsNanos() ? 1 : 1000));
            case BOOLEAN -> record.addBoolean(rows.truth());
            case LONG -> record.addLong(Long.parseLong(rows.text().strip()));
            case DOUBLE -> record.addDouble(rows.fraction());
            case DECIMAL -> record.addBinary(asDecimal(rows.text().strip(), shape.scale()));
            case LIST -> list(shape.element(), rows);
            case STRUCT -> struct(shape, rows);
        }
        record.endField(name, index);
    }

    private void struct(Shape shape, StoredRows rows) throws IOException {
        record.startGroup();
        for (ValueKind kind = rows.kind(); kind != ValueKind.END; kind = rows.kind()) {
            String name = rows.text();
            Shape field = shape.field(name);
            field(name, field.index(), field, kind, rows);
        }
        record.endGroup();
    }

    private void list(Shape element, StoredRows rows) throws IOException {
        record.startGroup();
        ValueKind kind = rows.kind();
        if (kind != ValueKind.END) {
            record.startField(LIST, 0);
            for (; kind != ValueKind.END; kind = rows.kind()) {
                record.startGroup();
                field(ELEMENT, 0, element, kind, rows);
                record.endGroup();
            }
            record.endField(LIST, 0);
        }
        record.endGroup();
    }

    private static long sinceEpoch(Instant time, int nanosAUnit) {
        return time.getEpochSecond() * (1_000_000_000 / nanosAUnit) + time.getNano() / nanosAUnit;
    }

    private static Binary asJson(ValueKind kind, StoredRows rows) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonRowWriter.FACTORY.createGenerator(text)) {
            rows.copy(kind, json);
        }
        return Binary.fromConstantByteArray(text.toByteArray());
    }

    private static Binary asDecimal(String text, int scale) {
        BigInteger unscaled =
                new BigDecimal(text).setScale(scale, RoundingMode.UNNECESSARY).unscaledValue();
        return Binary.fromConstantByteArray(ByteBuffer.allocate(DECIMAL_BYTES)
                .putLong(unscaled.shiftRight(Long.SIZE).longValue())
                .putLong(unscaled.longValue())
                .array());
    }
}
