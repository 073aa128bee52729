package io.tarmill.aggregate.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.job.Adapting;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.workspace.Job;
import io.tarmill.tables.BadOutput;
import io.tarmill.tables.ReadOptions;
import io.tarmill.text.JobAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Failed files that have the same cause and said the same, once names and numbers are masked.
 *
 * @param id stands for the cause and the masked message; {@code retry --group} takes it
 * @param message what they said, with a mask wherever that differs among them
 * @param example the first of the files
 * @param exampleDetail what that file said, unmasked
 * @param retry the command that runs them again; empty where that cannot help
 * @param aggregate for each option that would let the reducer read their outputs, the command that applies it
 */
public record FailureGroup(
        String id,
        String cause,
        String message,
        int files,
        String example,
        String exampleDetail,
        String retry,
        List<String> aggregate) {

    /** The groups of a job, largest first. */
    public static List<FailureGroup> of(
            Job job, JobSpec.Limits limits, Map<String, String> reducers, JobAddress address) {
        Map<String, Job.Failure> examples = new LinkedHashMap<>();
        Map<String, MaskedMessage> messages = new HashMap<>();
        Map<Cause, Integer> groupsOfCause = new EnumMap<>(Cause.class);
        job.failures().forEach(failure -> {
            MaskedMessage message = new MaskedMessage(failure.name(), failure.detail());
            String id = idOf(failure, message);
            messages.merge(id, message, MaskedMessage::add);
            if (examples.putIfAbsent(id, failure) == null) {
                groupsOfCause.merge(failure.cause(), 1, Integer::sum);
            }
        });
        List<FailureGroup> groups = new ArrayList<>();
        examples.forEach((id, example) -> {
            List<String> choice = groupsOfCause.getOrDefault(example.cause(), 0) == 1
                    ? List.of("--cause", example.cause().label())
                    : List.of("--group", id);
            MaskedMessage message = requireNonNull(messages.get(id));
            groups.add(new FailureGroup(
                    id,
                    example.cause().label(),
                    withStatus(message.shared(), example),
                    message.files(),
                    example.name(),
                    example.detail(),
                    retry(example, choice, limits, address),
                    aggregate(example, reducers, address)));
        });
        groups.sort(Comparator.comparingInt(FailureGroup::files).reversed());
        return groups;
    }

    public static String idOf(Job.Failure failure) {
        return idOf(failure, new MaskedMessage(failure.name(), failure.detail()));
    }

    private static String idOf(Job.Failure failure, MaskedMessage message) {
        byte[] key = (failure.cause().label() + " " + withStatus(message.masked(), failure)).getBytes(UTF_8);
        return HexFormat.of().toHexDigits(Hashes.crc(key, 0, key.length));
    }

    private static String withStatus(String text, Job.Failure failure) {
        if (failure.status() > 0 && (failure.cause() == Cause.EXIT || failure.cause() == Cause.SIGNAL)) {
            String status = (failure.cause() == Cause.EXIT ? "code " : "signal ") + failure.status();
            return text.isEmpty() ? status : text + " (" + status + ")";
        }
        return text;
    }

    private static String retry(Job.Failure example, List<String> choice, JobSpec.Limits limits, JobAddress address) {
        List<String> arguments = new ArrayList<>(choice);
        Adapting adapting = limits.adapting();
        long time = Math.max(limits.timeoutMillis(), adapting.mostTimeoutMillis());
        long memory = Math.max(limits.memoryPerFile(), adapting.mostMemory());
        if (example.cause() == Cause.BAD_INPUT && example.machine().isEmpty()) {
            return "";
        } else if (example.cause() == Cause.TIMEOUT && time > 0) {
            arguments.addAll(List.of("--timeout", (2 * time + 999) / 1000 + "s"));
        } else if (example.cause() == Cause.TIMEOUT && adapting.timeoutFactor() > 0) {
            arguments.addAll(List.of("--timeout", (long) Math.ceil(2 * adapting.timeoutFactor()) + "x"));
        } else if (example.cause() == Cause.MEMORY && memory > 0) {
            arguments.addAll(List.of("--memory-per-file", ((memory - 1) >> 19) + 1 + "M"));
        }
        return address.command("retry", arguments.toArray(String[]::new));
    }

    /** Reducers that are given replace all stored ones, so the others are repeated. */
    private static List<String> aggregate(Job.Failure example, Map<String, String> reducers, JobAddress address) {
        List<String> lines = new ArrayList<>();
        for (String output : example.cause() == Cause.BAD_OUTPUT ? reducers.keySet() : Set.<String>of()) {
            if (BadOutput.isAbout(output, example.detail())) {
                for (String how : ReadOptions.suggestedIn(example.detail())) {
                    lines.add(address.command(
                            "aggregate",
                            reducers.entrySet().stream()
                                    .flatMap(each -> Stream.of(
                                            "--reduce",
                                            each.getKey() + "="
                                                    + (each.getKey().equals(output) ? how : each.getValue())))
                                    .toArray(String[]::new)));
                }
            }
        }
        return lines;
    }
}
