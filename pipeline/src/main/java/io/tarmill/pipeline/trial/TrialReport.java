package io.tarmill.pipeline.trial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.pipeline.query.AttemptLogs;
import io.tarmill.pipeline.run.JobPlan;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.ShellWords;
import io.tarmill.text.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Puts the findings of a trial into words. */
final class TrialReport {
    private static final int ITEMS_SHOWN = 12;
    private static final int PREVIEW_LINES = 3;
    private static final List<String> PLACEHOLDERS = List.of("{}", "{.}", "{/}", "{/.}");

    private final Job job;
    private final JobPlan plan;
    private final Set<Integer> sample;
    private final Forecast forecast;
    private final ResultReader reader;
    private final StringBuilder text = new StringBuilder();

    TrialReport(Job job, JobPlan plan, Set<Integer> sample, Forecast forecast) {
        this.job = job;
        this.plan = plan;
        this.sample = sample;
        this.forecast = forecast;
        reader = new ResultReader(job.folder().storage());
    }

    String text() throws IOException {
        List<Result> results = new ArrayList<>();
        for (ResultRef ref : job.results().toList()) {
            results.add(reader.read(ref));
        }
        List<Job.Failure> failures =
                sample.stream().map(job::failure).flatMap(Optional::stream).toList();
        text.append("Tried " + Words.count(sample.size(), job.units().areGroups() ? "group" : "file") + ": "
                + results.size() + " done, " + failures.size() + " failed.\n");
        List<String> shipped = requireNonNull(plan.shipment()).items().stream()
                .map(item -> item.path() + " (" + Words.size(item.size()) + ")")
                .toList();
        section("Shipped to every machine", shipped.isEmpty() ? List.of("nothing") : shipped);
        if (!results.isEmpty()) {
            section("For " + results.get(0).name() + " the program wrote", written(results.get(0)));
            section("The options that match", options(results));
        }
        section(
                "Failed",
                failures.stream()
                        .map(failure -> failure.name() + ": " + failure.cause().label() + ": " + failure.detail())
                        .toList());
        for (String output : Reducers.byFile(plan.spec().reducers()).keySet()) {
            section("The aggregate " + output + " begins", preview(job.folder().path("aggregate/" + output)));
        }
        section("Forecast", forecast.lines());
        if (!failures.isEmpty()) {
            ByteArrayOutputStream log = new ByteArrayOutputStream();
            new AttemptLogs(job, null, log)
                    .write(job.units().get(failures.get(0).input()));
            List<String> lines = log.toString(UTF_8).lines().toList();
            section(
                    "The first failure's log ends",
                    lines.subList(Math.max(lines.size() - ITEMS_SHOWN, 0), lines.size()));
        }
        return text.toString();
    }

    private static List<String> written(Result result) {
        return result.outputs().stream()
                .map(part -> (part.writtenAs().isEmpty() ? part.name() : part.writtenAs()) + " ("
                        + Words.size(part.extent().size()) + ")")
                .toList();
    }

    /** A pattern for each file written, with the input's name turned back into a placeholder. */
    private List<String> options(List<Result> results) {
        if (plan.spec().recipe().outputs().stream().anyMatch(Recipe.Output::takesFolder)
                || !plan.program().parameters().isEmpty()) {
            // A name alone does not give those paths.
            return List.of();
        }
        Map<String, Integer> patterns = new LinkedHashMap<>();
        for (Result result : results) {
            result.outputs().stream()
                    .filter(part -> !part.writtenAs().isEmpty())
                    .map(part -> pattern(part.writtenAs(), result.name(), results))
                    .distinct()
                    .forEach(pattern -> patterns.merge(pattern, 1, Integer::sum));
        }
        Map<String, String> declared = new HashMap<>();
        plan.spec().recipe().outputs().forEach(output -> declared.put(output.pattern(), output.name()));
        Set<String> names = new HashSet<>();
        List<String> options = new ArrayList<>();
        patterns.forEach((pattern, count) -> {
            String bare = pattern.replaceAll("\\{[^}]*}|.*/(?![^{]*})", "").replaceAll("^[^\\p{Alnum}]+", "");
            String name = declared.getOrDefault(pattern, bare.isEmpty() ? "out" : bare);
            name += names.add(name) ? "" : names.size() + options.size();
            options.add((count == results.size() ? "--output " : "--optional-output ")
                    + ShellWords.quote(name + "=" + pattern));
        });
        String stdout = requireNonNullElse(plan.spec().recipe().stdout(), "stdout");
        if (results.stream()
                .anyMatch(result -> result.output(stdout)
                        .filter(part -> part.extent().size() > 0)
                        .isPresent())) {
            options.add("--stdout " + ShellWords.quote(stdout));
        }
        return options;
    }

    /** Of the patterns that give this path, the one that fits most files of the sample. */
    private static String pattern(String path, String input, List<Result> results) {
        List<String> candidates = new ArrayList<>();
        for (String placeholder : PLACEHOLDERS) {
            String value = valueOf(placeholder, input);
            int at = path.indexOf(value);
            if (at >= 0) {
                candidates.add(path.substring(0, at) + placeholder + path.substring(at + value.length()));
            }
        }
        candidates.add(path);
        return Collections.max(
                candidates,
                Comparator.comparingLong(candidate -> results.stream()
                        .filter(result -> fits(candidate, result))
                        .count()));
    }

    private static boolean fits(String pattern, Result result) {
        String path = pattern;
        for (String placeholder : PLACEHOLDERS) {
            path = path.replace(placeholder, valueOf(placeholder, result.name()));
        }
        return result.outputs().stream().map(Result.Stored::writtenAs).anyMatch(path::equals);
    }

    private static String valueOf(String placeholder, String input) {
        return new Placeholders(input, 0, 0).path(placeholder);
    }

    private List<String> preview(String path) throws IOException {
        try (InputStream in = job.folder().storage().read(path, 0, 400)) {
            String start = new String(in.readAllBytes(), UTF_8);
            return (start.contains("\0") ? "(not text)" : start)
                    .lines()
                    .limit(PREVIEW_LINES)
                    .toList();
        } catch (NoSuchFileException interruptedBeforeThat) {
            return List.of();
        }
    }

    private void section(String title, List<String> lines) {
        if (!lines.isEmpty()) {
            text.append('\n').append(Words.printable(title)).append(":\n");
            lines.stream()
                    .limit(ITEMS_SHOWN)
                    .forEach(line -> text.append("  ")
                            .append(Words.printable(line.replace('\t', ' ')))
                            .append('\n'));
            if (lines.size() > ITEMS_SHOWN) {
                text.append("  and ")
                        .append(Words.number((long) lines.size() - ITEMS_SHOWN))
                        .append(" more\n");
            }
        }
    }
}
