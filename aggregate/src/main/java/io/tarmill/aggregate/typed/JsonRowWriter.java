package io.tarmill.aggregate.typed;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.tarmill.tables.ValueKind;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** One JSON object a line, with the types that Parquet would have. Nested values stay as they are. */
public final class JsonRowWriter implements RowWriter {
    static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .rootValueSeparator("")
            .build();

    private final Map<String, Column> columns;
    private final JsonGenerator json;

    public JsonRowWriter(Map<String, Column> columns, OutputStream out) throws IOException {
        this.columns = columns;
        json = FACTORY.createGenerator(out);
    }

    /** Its first line says what the JSON of each column leaves unsaid, as the types of a returned value do. */
    public static JsonRowWriter withTypes(Map<String, Column> columns, OutputStream out) throws IOException {
        JsonRowWriter writer = new JsonRowWriter(columns, out);
        writer.json.writeStartObject();
        for (Column column : columns.values()) {
            writer.json.writeFieldName(column.name());
            writer.writeTypes(column.shape());
        }
        writer.json.writeEndObject();
        writer.json.writeRaw('\n');
        return writer;
    }

    private void writeTypes(Shape shape) throws IOException {
        switch (shape.type()) {
            case BINARY -> json.writeString("bytes");
            case TIMESTAMP, INSTANT -> json.writeString("datetime");
            case DECIMAL -> json.writeString(shape.isExact() ? "decimal" : "");
            case LIST -> {
                json.writeStartArray();
                json.writeString("list");
                writeTypes(shape.element());
                json.writeEndArray();
            }
            case STRUCT -> {
                json.writeStartObject();
                for (Map.Entry<String, Shape> field : shape.fields().entrySet()) {
                    json.writeFieldName(field.getKey());
                    writeTypes(field.getValue());
                }
                json.writeEndObject();
            }
            default -> json.writeString("");
        }
    }

    @Override
    public void write(StoredRows rows) throws IOException {
        json.writeStartObject();
        json.writeStringField(FILE, rows.text());
        for (ValueKind kind = rows.kind(); kind != ValueKind.END; kind = rows.kind()) {
            Column column = requireNonNull(columns.get(rows.text()));
            json.writeFieldName(column.name());
            if (column.shape().isNull(kind)) {
                rows.skip(kind);
                json.writeNull();
            } else {
                rows.copy(column.shape().type() == Shape.Type.TEXT ? ValueKind.TEXT : kind, json);
            }
        }
        json.writeEndObject();
        json.writeRaw('\n');
    }

    @Override
    public void finish() throws IOException {
        json.close();
    }
}
