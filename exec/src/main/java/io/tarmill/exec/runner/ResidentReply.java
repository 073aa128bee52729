package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.tarmill.store.fs.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** One line from a resident program. */
final class ResidentReply {
    static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private static final double LONGEST_SECONDS = 1e9;
    private static final Pattern ONLY_AN_ID = Pattern.compile("\\{\"id\":([1-9][0-9]*)}");
    private static final int LONGEST_BARE = 24;

    /** Bytes that follow the line. {@code name} is an output's, unless they were {@code printed} on that stream. */
    record Payload(String name, boolean printed, long size) {}

    boolean ready;

    /** Beside {@link #ready}: whether it may be sent calls before it has answered the last. */
    boolean ahead;

    /** That of the request; 0 if the line has none. */
    long id;

    /** Whether another line for that request is to come. */
    boolean more;

    /** Whether it has not made the call, which was sent ahead. */
    boolean skipped;

    /** Whether it asks to be started again, once its other calls have ended. */
    boolean restart;

    /** If it says "not now": for how long, or 0 if it leaves that open. Else -1. */
    long laterMillis = -1;

    @Nullable
    String error;

    /** The returned value, as the program wrote it. */
    @Nullable
    String result;

    /** The place in a batch that its outputs are for. */
    int unit;

    final List<Payload> payloads = new ArrayList<>();
    final Map<String, String> types = new HashMap<>();

    private ResidentReply() {}

    /** Null if the line is not one JSON object, or has a size that is none. */
    static @Nullable ResidentReply parse(byte[] line) {
        ResidentReply reply = new ResidentReply();
        // That of a function which returns nothing. Making a parser costs more than such a call.
        Matcher bare = line.length < LONGEST_BARE ? ONLY_AN_ID.matcher(new String(line, ISO_8859_1)) : null;
        if (bare != null && bare.matches()) {
            reply.id = Long.parseLong(bare.group(1));
            return reply;
        }
        try (JsonParser json = JSON.createParser(line)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                return null;
            }
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                JsonToken value = json.nextToken();
                if (value != JsonToken.VALUE_NULL && (value != JsonToken.VALUE_FALSE || key.equals("result"))) {
                    reply.read(key, json, line);
                    json.skipChildren();
                }
            }
            boolean sound = json.nextToken() == null;
            for (Payload bytes : reply.payloads) {
                sound &= bytes.size() >= 0;
            }
            return sound ? reply : null;
        } catch (IOException e) {
            return null;
        }
    }

    private void read(String key, JsonParser json, byte[] line) throws IOException {
        switch (key) {
            case "ready" -> ready = true;
            case "ahead" -> ahead = true;
            case "id" -> id = json.getValueAsLong();
            case "more" -> more = true;
            case "skipped" -> skipped = true;
            case "restart" -> restart = true;
            case "later" ->
                laterMillis = json.currentToken().isNumeric()
                        ? (long) Math.ceil(1000 * Math.min(Math.max(json.getDoubleValue(), 0), LONGEST_SECONDS))
                        : 0;
            case "error" -> error = json.currentToken().isScalarValue() ? json.getText() : Json.textOfValue(json, line);
            case "result" -> result = Json.textOfValue(json, line);
            case "unit" -> unit = json.getValueAsInt();
            case "stdout", "stderr" -> {
                if (json.hasToken(JsonToken.VALUE_NUMBER_INT)) {
                    payloads.add(new Payload(key, true, json.getLongValue()));
                }
            }
            case "outputs" -> forEachField(json, name -> payloads.add(new Payload(name, false, json.getLongValue())));
            case "types" -> forEachField(json, name -> types.put(name, Json.textOfValue(json, line)));
            default -> {}
        }
    }

    /** Calls the action with the parser at each value, if it is at an object. */
    static void forEachField(JsonParser json, IOConsumer<String> action) throws IOException {
        if (json.hasToken(JsonToken.START_OBJECT)) {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                action.accept(name);
            }
        }
    }
}
