package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.workdir.OutputMatcher;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Pacing;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.result.OutputKind;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/** All that a resident program says of one call on descriptor 4, and what that comes to. */
final class ResidentAnswer {
    private final Program program;
    private final CallInput input;
    private final Supplier<Spool> spools;
    private final ChildProcess.Sink printed;

    /** By the place of their unit in the call, and by their names. */
    private final Map<Integer, Map<String, Value>> values = new HashMap<>();

    private @Nullable ResidentReply last;

    private static final class Value {
        final Spool bytes;
        String types = "";

        Value(Spool bytes) {
            this.bytes = bytes;
        }
    }

    /** Whoever gives the {@code spools} closes them. */
    ResidentAnswer(Program program, CallInput input, Supplier<Spool> spools, ChildProcess.Sink printed) {
        this.program = program;
        this.input = input;
        this.spools = spools;
        this.printed = printed;
    }

    OutputStream targetOf(ResidentReply reply, ResidentReply.Payload payload) {
        if (!payload.printed()) {
            return value(reply.unit, payload.name()).bytes;
        }
        return new ProxyOutputStream(OutputStream.nullOutputStream()) {
            @Override
            public void write(byte[] bytes, int at, int count) throws IOException {
                printed.accept(
                        payload.name().equals("stdout") ? 0 : 1, Arrays.copyOfRange(bytes, at, at + count), count);
            }
        };
    }

    void heard(ResidentReply reply) {
        reply.types.forEach((name, types) -> {
            Value known = values.getOrDefault(reply.unit, Map.of()).get(name);
            if (known != null) {
                known.types = types;
            }
        });
        last = reply.more ? last : reply;
    }

    /** The line that has ended it; null until that has come. */
    @Nullable
    ResidentReply last() {
        return last;
    }

    /** Once it has ended: notes the failure, or what was returned. */
    void conclude(AttemptFindings findings) throws IOException {
        ResidentReply reply = requireNonNull(last);
        findings.exitCode = reply.laterMillis >= 0 ? Pacing.NOT_NOW : reply.error == null ? 0 : 1;
        findings.laterMillis = Math.max(reply.laterMillis, 0);
        if (findings.exitCode != 0) {
            findings.fail(Cause.EXIT, requireNonNullElse(reply.error, "not now"));
            return;
        } else if (reply.result != null && input instanceof CallInput.Batch) {
            divide(reply.result.getBytes(UTF_8), findings);
        } else if (reply.result != null) {
            take(0, reply.result);
        }
        findings.results = new HashMap<>();
        for (int unit = 0; unit < input.units().size(); unit++) {
            findings.results.put(unit, outputs(values.getOrDefault(unit, Map.of()), findings));
        }
    }

    private List<AttemptOutput> outputs(Map<String, Value> returned, AttemptFindings findings) throws IOException {
        List<String> declared = program.recipe().returns();
        List<AttemptOutput> outputs = new ArrayList<>();
        for (String name : declared.isEmpty() ? List.of(Recipe.RESULT) : declared) {
            Value value = returned.get(name);
            if (value != null) {
                value.bytes.finish();
                outputs.add(new AttemptOutput(
                        name, null, OutputKind.FILE, value.bytes.size(), value.bytes::open, value.types));
            } else if (!declared.isEmpty()) {
                findings.fail(
                        Cause.MISSING_OUTPUT,
                        "output " + name + " is missing; the program returned "
                                + (returned.isEmpty() ? "no key" : OutputMatcher.some(List.copyOf(returned.keySet()))));
            }
        }
        if (outputs.size() < returned.size()) {
            Set<String> unknown = new TreeSet<>(returned.keySet());
            outputs.forEach(output -> unknown.remove(output.name()));
            findings.fail(
                    Cause.MISSING_OUTPUT,
                    "the program returned " + OutputMatcher.some(List.copyOf(unknown))
                            + ", which --returns does not name");
        }
        return outputs;
    }

    /** The result of a batch must be a list with a value for each unit. */
    private void divide(byte[] result, AttemptFindings findings) throws IOException {
        int count = 0;
        try (JsonParser json = ResidentReply.JSON.createParser(result)) {
            boolean list = json.nextToken() == JsonToken.START_ARRAY;
            for (; list && json.nextToken() != JsonToken.END_ARRAY; count++) {
                if (!json.hasToken(JsonToken.VALUE_NULL)) {
                    take(count, Json.textOfValue(json, result));
                }
            }
            if (count != input.units().size()) {
                findings.fail(
                        Cause.EXIT,
                        "with --batch the result must be a list as long as the one given, "
                                + input.units().size() + ", but it is " + (list ? "one of " + count : "no list"));
            }
        }
    }

    /** With {@code --returns}, each field of the JSON is an output, and a string is stored as its text. */
    private void take(int unit, String result) throws IOException {
        byte[] bytes = (result + "\n").getBytes(UTF_8);
        if (program.recipe().returns().isEmpty()) {
            value(unit, Recipe.RESULT).bytes.write(bytes);
            return;
        }
        try (JsonParser json = ResidentReply.JSON.createParser(bytes)) {
            json.nextToken();
            ResidentReply.forEachField(json, name -> {
                boolean text = json.hasToken(JsonToken.VALUE_STRING);
                Value value = value(unit, name);
                value.types = text ? "[\"text\"]" : "";
                value.bytes.write((text ? json.getText() : Json.textOfValue(json, bytes) + "\n").getBytes(UTF_8));
            });
        }
    }

    private Value value(int unit, String name) {
        return values.computeIfAbsent(unit, none -> new LinkedHashMap<>())
                .computeIfAbsent(name, none -> new Value(spools.get()));
    }
}
