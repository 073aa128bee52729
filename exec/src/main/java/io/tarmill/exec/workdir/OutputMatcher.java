package io.tarmill.exec.workdir;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.program.PathPattern;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Recipe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Matches what a program wrote against what it was declared to write for one unit. */
public final class OutputMatcher {
    private static final int NAMES_SHOWN = 6;

    private final Program program;

    /** One for each declared output. */
    private final List<PathPattern> patterns = new ArrayList<>();

    private final List<String> folders = new ArrayList<>();

    public OutputMatcher(Program program, Placeholders file) {
        this.program = program;

        for (Recipe.Output output : program.recipe().outputs()) {
            PathPattern pattern = PathPattern.of(output.pattern(), file);
            patterns.add(pattern);
            String folder = SlashPaths.parent(pattern.start());
            if (!folder.isEmpty() && !folders.contains(folder)) {
                folders.add(folder);
            }
        }
    }

    /** Those of the declared outputs, filled in. */
    List<String> patterns() {
        return patterns.stream().map(PathPattern::text).toList();
    }

    /** The folders to make beforehand. */
    public List<String> folders() {
        return folders;
    }

    /**
     * The outputs; or none, with the failure noted, if one is missing. The files are keyed by relative path; {@code
     * returned} is from a resident program.
     */
    public List<AttemptOutput> gather(
            Map<String, AttemptOutput> files,
            @Nullable WorkDir directory,
            Set<String> inputs,
            @Nullable Spool stdout,
            List<AttemptOutput> returned,
            AttemptFindings findings)
            throws IOException {
        Map<String, AttemptOutput> outputs = new LinkedHashMap<>();

        for (int i = 0; i < patterns.size(); i++) {
            Recipe.Output declared = program.recipe().outputs().get(i);
            List<String> matches = declared.takesFolder() ? List.of() : matches(patterns.get(i), files, inputs);
            Path folder = declared.takesFolder() && directory != null
                    ? directory.folderAt(patterns.get(i).start())
                    : null;
            if (folder != null) {
                Trees.asOutput(declared.name(), patterns.get(i).start(), folder, files, findings)
                        .forEach(part -> outputs.put(part.name(), part));
            } else if (matches.size() == 1) {
                outputs.put(
                        declared.name(), renamed(declared.name(), Objects.requireNonNull(files.get(matches.get(0)))));
            } else if (matches.size() > 1) {
                findings.fail(
                        Cause.MISSING_OUTPUT,
                        "output " + declared.name() + " must be one file, but "
                                + patterns.get(i).text() + " matches " + some(matches));
            } else if (!declared.optional()
                    && returned.stream().noneMatch(value -> value.name().equals(declared.name()))) {
                findings.fail(
                        Cause.MISSING_OUTPUT,
                        "output " + declared.name() + " (" + patterns.get(i).text() + ") is missing; the program wrote "
                                + some(newFiles(files, inputs)));
            }
        }
        if (stdout != null) {
            String name = Objects.requireNonNullElse(program.recipe().stdout(), "stdout");
            outputs.put(name, AttemptOutput.of(name, null, stdout));
        }
        returned.forEach(value -> outputs.putIfAbsent(value.name(), value));
        if (program.keepsEverything() && !files.isEmpty()) {
            for (String path : newFiles(files, inputs)) {
                if (directory != null && directory.isCompiledShipped(path)) {
                    continue;
                }
                String name = path;
                for (int copy = 2; outputs.containsKey(name); copy++) {
                    name = path + "~" + copy;
                }
                outputs.put(name, renamed(name, Objects.requireNonNull(files.get(path))));
            }
        }
        return findings.failure == null ? List.copyOf(outputs.values()) : List.of();
    }

    public boolean isDeclared(String path) {
        return IntStream.range(0, patterns.size())
                .anyMatch(at -> program.recipe().outputs().get(at).takesFolder()
                        ? patterns.get(at).covers(path)
                        : patterns.get(at).matcher().test(path));
    }

    private static List<String> matches(PathPattern pattern, Map<String, AttemptOutput> files, Set<String> inputs) {
        if (!pattern.hasStar()) {
            return files.containsKey(pattern.start()) ? pattern.pieces() : List.of();
        }
        return files.keySet().stream()
                .filter(path -> path.startsWith(pattern.start()) && !inputs.contains(path))
                .filter(pattern.matcher())
                .sorted()
                .toList();
    }

    private static List<String> newFiles(Map<String, AttemptOutput> files, Set<String> inputs) {
        return files.keySet().stream()
                .filter(path -> !inputs.contains(path))
                .sorted()
                .toList();
    }

    private static AttemptOutput renamed(String name, AttemptOutput output) {
        return new AttemptOutput(name, output.path(), output.size(), output::open);
    }

    public static String some(List<String> names) {
        if (names.size() > NAMES_SHOWN) {
            return String.join(", ", names.subList(0, NAMES_SHOWN)) + " and " + (names.size() - NAMES_SHOWN) + " more";
        }
        return names.isEmpty() ? "no file" : String.join(", ", names);
    }
}
