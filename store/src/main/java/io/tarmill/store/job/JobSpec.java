package io.tarmill.store.job;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.ColumnUse;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Selection;
import io.tarmill.store.catalog.Sweep;
import io.tarmill.store.catalog.Units;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a job runs and how: the content of {@code job.json}.
 *
 * @param reducers how each output is folded, by the output's name, in the order given
 * @param reducersDirectory the folder in which the reducers were named, where their scripts and classes are
 * @param reduceTimeoutMillis the longest that one call of a command reducer may take, or 0
 * @param grouping absent if each input is a unit
 * @param sweep absent if it has never had a {@code --param}
 * @param sample present while the job's last {@code run} or {@code process} has taken one
 */
public record JobSpec(
        Recipe recipe,
        Shipping shipping,
        Limits limits,
        Map<String, String> reducers,
        String reducersDirectory,
        long reduceTimeoutMillis,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Grouping grouping,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Sweep sweep,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Selection sample) {
    /** With reducers that were named together with the program. */
    public JobSpec(Recipe recipe, Shipping shipping, Limits limits, Map<String, String> reducers) {
        this(recipe, shipping, limits, reducers, shipping.directory(), 0, null, null, null);
    }

    /**
     * Where the program's files come from.
     *
     * @param directory the folder that relative paths start from
     * @param depends the values of {@code --depends}
     * @param version identifies the recipe and all that it depends on, as that was last read
     * @param foundPython the interpreter that was found on {@code PATH}; empty if none was looked for
     * @param keepsStale whether the user has said that this version may keep the results of others
     */
    public record Shipping(
            String directory,
            List<String> files,
            List<String> archives,
            List<String> depends,
            String pythonExe,
            String version,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) String foundPython,
            boolean keepsStale,
            Dependencies dependencies,
            Software software,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            UnshippedScript script) {
        public Shipping {
            depends = requireNonNullElse(depends, List.of());
            foundPython = requireNonNullElse(foundPython, "");
            dependencies = requireNonNullElse(dependencies, Dependencies.NONE);
            software = requireNonNullElse(software, Software.NONE);
        }

        public Shipping(String directory, List<String> files, List<String> archives, String pythonExe, String version) {
            this(
                    directory,
                    files,
                    archives,
                    List.of(),
                    pythonExe,
                    version,
                    "",
                    false,
                    Dependencies.NONE,
                    Software.NONE,
                    null);
        }

        public Shipping with(Dependencies others) {
            return new Shipping(
                    directory,
                    files,
                    archives,
                    depends,
                    pythonExe,
                    version,
                    foundPython,
                    keepsStale,
                    others,
                    software,
                    script);
        }

        /** With other software, which may make it another version. That one {@code keeps} stale results, or not. */
        public Shipping with(Software other, boolean keeps) {
            String id = other.in(version);
            return new Shipping(
                    directory,
                    files,
                    archives,
                    depends,
                    pythonExe,
                    id,
                    foundPython,
                    id.equals(version) ? keepsStale : keeps,
                    dependencies,
                    other,
                    script);
        }
    }

    /**
     * What format 2 recorded of a script that an absolute path names: the first digest that was seen, and the latest.
     * It stays as it is, since the versions of the job's old results rest on it.
     */
    public record UnshippedScript(String first, String latest) {}

    /**
     * The limits; 0 or empty stands for none.
     *
     * @param maxFailures a count, or a share of the inputs such as {@code 5%}
     * @param batch the most units in one call; 0 if the program takes no batches
     * @param linksInputs whether a plain file in place is given to the program as a symbolic link
     */
    public record Limits(
            int maxAttempts,
            long timeoutMillis,
            int cpusPerFile,
            long memoryPerFile,
            String maxFailures,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) int batch,
            Adapting adapting,
            Stopping stopping,
            Checkpointing checkpointing,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) double gpusPerFile,
            @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean linksInputs,
            Pacing pacing) {
        public static final Limits DEFAULT = new Limits(
                3, 0, 1, 0, "", 0, Adapting.NONE, Stopping.DEFAULT, Checkpointing.NONE, 0, false, Pacing.NONE);

        /** An earlier release stored none of these. */
        public Limits {
            adapting = requireNonNullElse(adapting, Adapting.NONE);
            stopping = requireNonNullElse(stopping, Stopping.DEFAULT);
            checkpointing = requireNonNullElse(checkpointing, Checkpointing.NONE);
            pacing = requireNonNullElse(pacing, Pacing.NONE);
        }
    }

    public JobSpec withShipping(Shipping other) {
        return new JobSpec(
                recipe, other, limits, reducers, reducersDirectory, reduceTimeoutMillis, grouping, sweep, sample);
    }

    public JobSpec withReducers(Map<String, String> others, String directory, long timeoutMillis) {
        return new JobSpec(recipe, shipping, limits, others, directory, timeoutMillis, grouping, sweep, sample);
    }

    /** With the units that it counts, and those of them that it runs. */
    public JobSpec withUnits(@Nullable Grouping groups, @Nullable Sweep values, @Nullable Selection chosen) {
        return new JobSpec(
                recipe, shipping, limits, reducers, reducersDirectory, reduceTimeoutMillis, groups, values, chosen);
    }

    public Units unitsOf(Catalog catalog) {
        boolean takesWords = (recipe.kind() == Recipe.Kind.COMMAND || recipe.kind() == Recipe.Kind.SHELL)
                && !recipe.stdin()
                && limits.batch() == 0;
        String patterns = Stream.concat(
                        recipe.outputs().stream().map(Recipe.Output::pattern),
                        limits.checkpointing().patterns().stream())
                .collect(Collectors.joining(" "));
        return Units.of(
                catalog,
                grouping,
                sweep,
                takesWords ? new ColumnUse(String.join(" ", recipe.words()), patterns) : ColumnUse.ALL);
    }

    /** The folder of its aggregates, within the job's. */
    public String aggregatesFolder() {
        return sample == null ? "aggregate" : "sample";
    }

    /** Where the reducers' files come from. They share the program's {@code --files} only if they share its folder. */
    public Shipping reducersShipping() {
        return reducersDirectory.equals(shipping.directory())
                ? shipping
                : new Shipping(reducersDirectory, List.of(), List.of(), "", "");
    }
}
