package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.store.fs.Json;
import io.tarmill.store.job.Cause;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line from a resident program.
 *
 * @param id that of the request; 0 if the line has none
 * @param error what went wrong, or null
 * @param result the returned value, as the program wrote it; null if there is none
 */
@SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
record ResidentReply(boolean ready, long id, @Nullable String error, byte @Nullable [] result) {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** {@code resumed} is null in a job without checkpoints. */
    static byte[] request(long id, Placeholders file, String directory, @Nullable Boolean resumed) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream(256);
        try (JsonGenerator json = JSON.createGenerator(line)) {
            json.writeStartObject();
            json.writeNumberField("id", id);
            json.writeStringField("dir", directory);
            json.writeStringField("path", file.word("{}"));
            json.writeNumberField("number", file.number());
            if (resumed != null) {
                json.writeBooleanField("resumed", resumed);
            }
            Object argument = file.input().argument();
            if (!(argument instanceof String)) {
                json.writeFieldName("argument");
                json.writeRawValue(Json.line(argument));
            }
            json.writeEndObject();
        }
        line.write('\n');
        return line.toByteArray();
    }

    /** Null if the line is not one JSON object. */
    static @Nullable ResidentReply parse(byte[] line) {
        boolean ready = false;
        long id = 0;
        String error = null;
        byte[] result = null;
        try (JsonParser json = JSON.createParser(line)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                JsonToken value = json.nextToken();
                if (value == JsonToken.VALUE_NULL || (value == JsonToken.VALUE_FALSE && !key.equals("result"))) {
                    continue;
                }
                switch (key) {
                    case "ready" -> ready = true;
                    case "id" -> id = json.getValueAsLong();
                    case "error" -> error = value.isScalarValue() ? json.getText() : new String(raw(json, line), UTF_8);
                    case "result" -> result = raw(json, line);
                    default -> {}
                }
                json.skipChildren();
            }
            return json.nextToken() == null ? new ResidentReply(ready, id, error, result) : null;
        } catch (IOException e) {
            return null;
        }
    }

    /** Notes the result. That of a batch must be a list with a value for each unit. */
    void giveResults(Placeholders call, AttemptFindings findings) throws IOException {
        if (result == null || !(call.input() instanceof CallInput.Batch)) {
            findings.results = result == null ? Map.of() : Map.of(0, result);
            return;
        }
        Map<Integer, byte[]> results = new HashMap<>();
        int count = 0;
        try (JsonParser json = JSON.createParser(result)) {
            boolean list = json.nextToken() == JsonToken.START_ARRAY;
            for (; list && json.nextToken() != JsonToken.END_ARRAY; count++) {
                if (!json.hasToken(JsonToken.VALUE_NULL)) {
                    results.put(count, raw(json, result));
                }
            }
            if (count != call.input().units().size()) {
                findings.fail(
                        Cause.EXIT,
                        "with --batch the result must be a list as long as the one given, "
                                + call.input().units().size() + ", but it is "
                                + (list ? "one of " + count : "no list"));
            }
        }
        findings.results = results;
    }

    /** The text of the current value, and a newline. */
    private static byte[] raw(JsonParser json, byte[] line) throws IOException {
        int start = (int) json.currentTokenLocation().getByteOffset();
        json.skipChildren().finishToken();
        byte[] text =
                Arrays.copyOfRange(line, start, (int) json.currentLocation().getByteOffset() + 1);
        text[text.length - 1] = '\n';
        return text;
    }
}
