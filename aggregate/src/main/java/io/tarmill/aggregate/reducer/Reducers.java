package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.tables.ReadOptions;
import io.tarmill.text.ShellWords;
import io.tarmill.text.Words;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The spellings that {@code --reduce OUTPUT=HOW} takes. */
public final class Reducers {
    static final String COMMAND = "command:";
    static final String CLASS = "class:";

    private Reducers() {}

    /**
     * Refuses what cannot be aggregated, as wrong usage.
     *
     * @param reducers HOW, by the output's name
     * @param declaredOutputs if empty, any name is allowed
     */
    public static void check(Map<String, String> reducers, List<String> declaredOutputs) {
        reducers.forEach((output, how) -> {
            String problem = problemWithHow(how)
                    .or(() -> problemWithName(output, how, reducers, declaredOutputs))
                    .orElse(null);
            if (problem != null) {
                throw TarmillException.usage(Words.printable(option(output, how) + ": " + problem));
            }
        });
    }

    /** The name of an output's aggregate, in the folder {@code aggregate}. */
    public static String fileOf(String output, String how) {
        return how.startsWith("parquet") ? output + ".parquet" : output;
    }

    /** HOW, by those names. */
    public static Map<String, String> byFile(Map<String, String> reducers) {
        Map<String, String> files = new LinkedHashMap<>();
        reducers.forEach((output, how) -> files.put(fileOf(output, how), how));
        return files;
    }

    static String option(String output, String how) {
        return "--reduce " + ShellWords.quote(output + "=" + how);
    }

    /** Whether it is tarmill's own, and not the user's command or class, which may be broken or never end. */
    public static boolean isBuiltIn(String how) {
        return !how.startsWith(COMMAND) && !how.startsWith(CLASS);
    }

    private static Optional<String> problemWithHow(String how) {
        if (how.startsWith(COMMAND)) {
            return how.substring(COMMAND.length()).isBlank() || how.contains("\0")
                    ? Optional.of("give a command, as in 'command:sort -m'.")
                    : Optional.empty();
        } else if (how.startsWith(CLASS)) {
            return how.substring(CLASS.length()).matches("[\\p{L}\\p{N}_$]+(\\.[\\p{L}\\p{N}_$]+)*")
                    ? Optional.empty()
                    : Optional.of("give the name of a Java class, as in class:com.example.Longest.");
        }
        try {
            ReadOptions.parse(how);
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.ofNullable(e.getMessage());
        }
    }

    private static Optional<String> problemWithName(
            String output, String how, Map<String, String> all, List<String> declared) {
        String file = fileOf(output, how);
        if (!declared.isEmpty() && !declared.contains(output)) {
            return Optional.of("no output has that name. The job's outputs are " + String.join(", ", declared) + ".");
        } else if (!isPlainPath(output) || !isPlainPath(file)) {
            return Optional.of("name the output by its plain relative path, without '.' or '..' parts.");
        } else if (!file.equals(output) && all.containsKey(file)) {
            return Optional.of("its aggregate would have the name of that of " + file + ". Rename one of the outputs.");
        }
        return all.entrySet().stream()
                .map(other -> fileOf(other.getKey(), other.getValue()))
                .filter(other -> other.startsWith(file + "/"))
                .findFirst()
                .map(other -> "its aggregate would be both a file and the folder of " + other + ". Drop one of them.");
    }

    /** Whether an aggregate can be stored under this name. Stricter than {@code SlashPaths.staysInside}. */
    public static boolean isPlainPath(String name) {
        return !name.contains("\0")
                && !name.contains(Storage.UNFINISHED)
                && Arrays.stream(name.split("/", -1))
                        .noneMatch(part -> part.matches("\\.{0,2}") || part.getBytes(UTF_8).length > 255);
    }
}
