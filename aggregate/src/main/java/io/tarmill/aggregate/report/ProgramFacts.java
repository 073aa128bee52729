package io.tarmill.aggregate.report;

import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.VersionRecord;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.text.Secrets;
import io.tarmill.text.ShellWords;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What one version of a job's program was made of, as {@code provenance} and the report show it. It holds no secret.
 */
public final class ProgramFacts {
    private ProgramFacts() {}

    /** The versions that made the job's done results, each with how many; or else the job's own. */
    public static List<Map<String, Object>> ofJob(Job job, JobSpec spec) throws IOException {
        List<Map<String, Object>> all = new ArrayList<>();
        Map<String, Integer> versions = job.versions();
        for (Map.Entry<String, Integer> version :
                (versions.isEmpty() ? Map.of(spec.shipping().version(), 0) : versions).entrySet()) {
            Map<String, Object> facts = of(job.folder(), version.getKey(), OptionalLong.empty());
            facts.put("results", version.getValue());
            all.add(facts);
        }
        return all;
    }

    /**
     * With the {@code epoch} of a run, it names only that run's release of tarmill. Before format 3, no more than the
     * version was recorded.
     */
    public static Map<String, Object> of(JobFolder folder, String version, OptionalLong epoch) throws IOException {
        Map<String, Object> facts = new LinkedHashMap<>(Map.of("version", version));
        VersionRecord record = folder.version(version).orElse(null);
        if (record == null) {
            return facts;
        }
        Recipe recipe = record.recipe();
        String words =
                recipe.kind() == Recipe.Kind.SHELL ? String.join(" ", recipe.words()) : ShellWords.join(recipe.words());
        facts.put("kind", recipe.kind().label());
        facts.put("program", Secrets.struck(words));
        facts.put("args", struck(recipe.args()));
        facts.put("env", struck(recipe.env()));
        facts.put("setup", Secrets.struck(recipe.setup()));
        facts.put("container", Secrets.struck(recipe.container()));
        facts.put("shippedCrc32c", record.shipped());
        facts.put("namedDigests", record.files());
        facts.put("software", record.software());
        Collection<String> releases = epoch.isEmpty()
                ? record.releases().values()
                : Stream.ofNullable(record.releases().floorEntry(epoch.getAsLong()))
                        .map(Map.Entry::getValue)
                        .toList();
        facts.put("tarmill", String.join(", ", new TreeSet<>(releases)));
        return facts;
    }

    /** Such facts for people: a line for each that is not empty, and those within another further in. */
    public static String asText(Map<?, ?> facts) {
        StringBuilder text = new StringBuilder();
        facts.forEach((key, value) -> {
            String name = Words.printable(key.toString()) + ":";
            for (Object each : value instanceof List<?> several ? several : List.of(value)) {
                if (each instanceof Map<?, ?> inner) {
                    text.append(
                            inner.isEmpty() ? "" : name + "\n" + asText(inner).indent(2));
                } else if (!each.equals("")) {
                    text.append(name)
                            .append(' ')
                            .append(Words.printable(each.toString()))
                            .append('\n');
                }
            }
        });
        return text.toString();
    }

    private static Map<String, String> struck(Map<String, String> values) {
        Map<String, String> shown = new TreeMap<>(values);
        shown.replaceAll((name, value) -> Secrets.struck(value));
        return shown;
    }
}
