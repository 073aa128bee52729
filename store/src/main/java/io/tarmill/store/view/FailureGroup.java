package io.tarmill.store.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.Cause;
import io.tarmill.store.Job;
import io.tarmill.store.JobSpec;
import io.tarmill.store.pack.Codec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Failed files that have the same cause and said the same, once names and numbers are masked.
 *
 * @param id stands for the cause and the message; {@code retry --group} takes it
 * @param example the first of the files
 * @param exampleDetail what that file said, unmasked
 * @param retry the command that runs them again; empty where that cannot help
 */
public record FailureGroup(
        String id, String cause, String message, int files, String example, String exampleDetail, String retry) {
    private static final int LONGEST_MESSAGE = 160;
    private static final Pattern QUOTED = Pattern.compile("(?<!\\w)(?:'[^']*'|\"[^\"]*\"|‘[^’]*’)(?!\\w)");
    // Tried at the start of a word only, or a long word would take time by the square of its length.
    private static final Pattern PATH = Pattern.compile("(?<![^\\s:,;()])[^\\s:,;()]*(?:[\\w.>]/|/\\w)[^\\s:,;()]*");
    private static final Pattern NUMBER =
            Pattern.compile("\\b(?:0x\\p{XDigit}+|(?=\\p{XDigit}*\\d)\\p{XDigit}{8,})\\b|(?<!\\w)-(?=\\d)|"
                    + "\\d+(?:[.,]\\d+)*(?:[eE][-+]?\\d+)?");

    /** The groups of a job, largest first. */
    public static List<FailureGroup> of(Job job, JobSpec.Limits limits, JobAddress address) {
        Map<String, Job.Failure> examples = new LinkedHashMap<>();
        Map<String, Integer> sizes = new HashMap<>();
        Map<Cause, Integer> groupsOfCause = new EnumMap<>(Cause.class);
        job.failures().forEach(failure -> {
            String id = idOf(failure);
            sizes.merge(id, 1, Integer::sum);
            if (examples.putIfAbsent(id, failure) == null) {
                groupsOfCause.merge(failure.cause(), 1, Integer::sum);
            }
        });
        List<FailureGroup> groups = new ArrayList<>();
        examples.forEach((id, example) -> {
            List<String> choice = groupsOfCause.getOrDefault(example.cause(), 0) == 1
                    ? List.of("--cause", example.cause().label())
                    : List.of("--group", id);
            groups.add(new FailureGroup(
                    id,
                    example.cause().label(),
                    message(example),
                    sizes.getOrDefault(id, 0),
                    example.name(),
                    example.detail(),
                    retry(example, choice, limits, address)));
        });
        groups.sort(Comparator.comparingInt(FailureGroup::files).reversed());
        return groups;
    }

    public static String idOf(Job.Failure failure) {
        byte[] key = (failure.cause().label() + " " + message(failure)).getBytes(UTF_8);
        return HexFormat.of().toHexDigits(Codec.crc(key, 0, key.length));
    }

    private static String message(Job.Failure failure) {
        String name = failure.name();
        String base = name.substring(name.lastIndexOf('/') + 1);
        String stem = base.replaceFirst("(?<=.)\\.[^.]*$", "");
        String text = failure.detail();
        // A short name such as "a" would also match words of the message.
        for (String own : List.of(name, base, stem)) {
            if ((own.length() > 3 || own.contains(".")) && text.contains(own)) {
                text = text.replaceAll("(?<![A-Za-z])" + Pattern.quote(own) + "(?![A-Za-z])", "<file>");
            }
        }
        text = PATH.matcher(QUOTED.matcher(text).replaceAll("'…'")).replaceAll("<file>");
        text = NUMBER.matcher(text).replaceAll("#").replace("##", "#").strip();
        if (text.codePointCount(0, text.length()) > LONGEST_MESSAGE) {
            text = text.substring(0, text.offsetByCodePoints(0, LONGEST_MESSAGE)) + "…";
        }
        if (failure.status() > 0 && (failure.cause() == Cause.EXIT || failure.cause() == Cause.SIGNAL)) {
            String status = (failure.cause() == Cause.EXIT ? "code " : "signal ") + failure.status();
            return text.isEmpty() ? status : text + " (" + status + ")";
        }
        return text;
    }

    private static String retry(Job.Failure example, List<String> choice, JobSpec.Limits limits, JobAddress address) {
        List<String> arguments = new ArrayList<>(choice);
        if (example.cause() == Cause.BAD_INPUT && example.machine().isEmpty()) {
            return "";
        } else if (example.cause() == Cause.TIMEOUT && limits.timeoutMillis() > 0) {
            arguments.addAll(List.of("--timeout", (2 * limits.timeoutMillis() + 999) / 1000 + "s"));
        } else if (example.cause() == Cause.MEMORY && limits.memoryPerFile() > 0) {
            arguments.addAll(List.of("--memory-per-file", ((limits.memoryPerFile() - 1) >> 19) + 1 + "M"));
        }
        return address.command("retry", arguments.toArray(String[]::new));
    }
}
