package io.tarmill.pipeline.request;

import io.tarmill.exec.program.Program;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Selection;
import io.tarmill.store.catalog.Sweep;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.Dependencies;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.Software;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What runs on each file, and under which limits.
 * @param sample present if only some units are to run
 *
 * @param namesProgram whether the program was typed, and not taken from the stored job
 */
public record ProcessRequest(
        Recipe recipe,
        JobSpec.Shipping shipping,
        JobSpec.Limits limits,
        @Nullable Grouping grouping,
        List<Sweep.Axis> axes,
        @Nullable Selection sample,
        boolean namesProgram,
        Reopening reopening) {
    /** A whole command line stands for itself. Without a program, or in a retry, the stored job fills the gaps. */
    public static ProcessRequest of(Request request, @Nullable JobSpec stored, boolean retry) {
        Reopening reopening = Reopening.of(request, retry);
        boolean named = !words(request).isEmpty();
        if (stored == null && !named) {
            throw TarmillException.usage("job " + request.job() + " has no program yet. Put one after --, as in:"
                    + " -- python3 analyse.py {}");
        }
        JobSpec base = stored == null || (named && !retry) ? defaults() : stored;
        Recipe recipe = recipe(request, base.recipe());
        JobSpec.Shipping old = base.shipping();
        List<String> files = request.has(Flag.FILES) ? request.list(Flag.FILES) : old.files();
        List<String> archives = request.has(Flag.ARCHIVES) ? request.list(Flag.ARCHIVES) : old.archives();
        Optional<String> python =
                request.text(Flag.PYTHON_EXE).map(given -> PythonInterpreter.located(given, files, archives));
        JobSpec.Shipping shipping = new JobSpec.Shipping(
                named ? Request.here() : old.directory(),
                files,
                archives,
                request.has(Flag.DEPENDS) ? depends(request) : old.depends(),
                python.orElse(recipe.kind() == Recipe.Kind.PYTHON ? old.pythonExe() : ""),
                old.version(),
                python.isPresent() ? "" : old.foundPython(),
                false,
                Dependencies.NONE,
                Software.NONE.checked(
                        !request.has(Flag.ANY_SOFTWARE) && !old.software().any()),
                null);
        return new ProcessRequest(
                recipe,
                shipping,
                LimitOptions.over(base.limits(), request),
                grouping(request, base.grouping()),
                request.has(Flag.PARAM) ? SweepOptions.axes(request) : Sweep.axesOf(base.sweep()),
                retry ? base.sample() : sample(request),
                named,
                reopening);
    }

    /** Beside {@code --redo}, {@code --only} by itself says what runs again, and the rest is left to run as ever. */
    private static @Nullable Selection sample(Request request) {
        String size = request.text(Flag.SAMPLE).orElse("");
        String seed = request.text(Flag.SEED).orElse("0");
        if (!request.has(Flag.SAMPLE) && request.has(Flag.SEED)) {
            throw TarmillException.usage("--seed draws a sample. Add its size, as in --sample 100.");
        } else if (!request.has(Flag.SAMPLE) && (!request.has(Flag.ONLY) || request.redoes())) {
            return null;
        } else if (request.has(Flag.SAMPLE)
                && !size.matches("(?=.*[1-9])(\\d{1,9}|(100(\\.0*)?|\\d{1,2}(\\.\\d{1,9})?|\\.\\d{1,9})%)")) {
            throw Request.refusal(Flag.SAMPLE, size, "a number of files from 1 up, or a share such as 0.5%");
        } else if (!seed.matches("-?\\d{1,18}")) {
            throw Request.refusal(Flag.SEED, seed, "a whole number");
        }
        return new Selection(size, Long.parseLong(seed), request.all(Flag.ONLY));
    }

    private static List<String> depends(Request request) {
        List<String> paths = new ArrayList<>();
        for (String given : request.all(Flag.DEPENDS)) {
            Path path = RawNames.resolve(Path.of(Request.here()), given);
            if (given.isEmpty() || !(Files.isRegularFile(path) || Files.isDirectory(path))) {
                throw Request.refusal(Flag.DEPENDS, given, "a file or folder that is on this machine");
            }
            paths.add(SlashPaths.tidy(RawNames.text(path)));
        }
        return paths;
    }

    private static JobSpec defaults() {
        JobSpec.Shipping nothing = new JobSpec.Shipping("", List.of(), List.of(), "", "");
        return new JobSpec(Recipe.of(Recipe.Kind.COMMAND), nothing, JobSpec.Limits.DEFAULT, Map.of());
    }

    private static List<String> words(Request request) {
        return Stream.concat(
                        Stream.of(Flag.PYTHON, Flag.OCTAVE, Flag.MATLAB, Flag.PROCESSOR)
                                .flatMap(flag -> request.all(flag).stream()),
                        request.words().stream())
                .toList();
    }

    private static Recipe recipe(Request request, Recipe base) {
        List<String> words = words(request);
        boolean keepsKind = words.isEmpty() || base.kind() == Recipe.Kind.SHELL || base.kind() == Recipe.Kind.RESIDENT;
        Recipe.Kind kind = request.atMostOne(
                        Flag.SHELL, Flag.PYTHON, Flag.OCTAVE, Flag.MATLAB, Flag.RESIDENT, Flag.PROCESSOR)
                .map(flag -> Recipe.Kind.valueOf(flag.name()))
                .orElse(keepsKind ? base.kind() : Recipe.Kind.COMMAND);
        List<Recipe.Output> outputs = new ArrayList<>();
        try {
            request.all(Flag.OUTPUT).forEach(option -> outputs.add(Program.parseOutput(option, false)));
            request.all(Flag.OPTIONAL_OUTPUT).forEach(option -> outputs.add(Program.parseOutput(option, true)));
        } catch (IllegalArgumentException e) {
            throw TarmillException.usage(String.valueOf(e.getMessage()));
        }
        Map<String, String> env = new TreeMap<>(base.env());
        env.putAll(request.pairs(Flag.ENV));
        Map<String, String> args = new TreeMap<>(kind == Recipe.Kind.PYTHON ? base.args() : Map.of());
        request.pairs(Flag.ARG).forEach((name, value) -> args.put(name, Json.valueOrText(value)));
        Optional<Flag> rule = request.atMostOne(Flag.PIPEFAIL, Flag.NO_PIPEFAIL);
        return new Recipe(
                kind,
                words.isEmpty() ? base.words() : words,
                outputs.isEmpty() ? base.outputs() : outputs,
                request.text(Flag.STDOUT).orElse(base.stdout()),
                request.has(Flag.STDIN) || base.stdin(),
                rule.map(Flag.PIPEFAIL::equals).orElse(base.pipefail() && kind == Recipe.Kind.SHELL),
                rule.map(Flag.NO_PIPEFAIL::equals).orElse(base.noPipefail() && kind == Recipe.Kind.SHELL),
                request.has(Flag.LAST_STDOUT) || base.lastStdout(),
                env,
                args,
                request.has(Flag.IN_MEMORY) || (base.inMemory() && kind.staysUp()),
                request.has(Flag.RETURNS) ? request.list(Flag.RETURNS) : base.returns(),
                request.text(Flag.SETUP).orElse(base.setup()),
                request.text(Flag.CONTAINER).map(ProcessRequest::image).orElse(base.container()));
    }

    /** Every machine has to find an image that is a file at the same path. */
    private static String image(String given) {
        Path path = RawNames.resolve(Path.of(Request.here()), given);
        if (given.isEmpty()
                || given.startsWith("-")
                || (given.matches("(?s)[./].*|[^:]*\\.(sif|simg|img)") && !Files.exists(path))) {
            throw Request.refusal(
                    Flag.CONTAINER, given, "an image that is on this machine, or a name such as docker://debian:12");
        }
        return Files.exists(path) ? RawNames.text(path.normalize()) : given;
    }

    private static @Nullable Grouping grouping(Request request, @Nullable Grouping base) {
        String by = request.text(Flag.GROUP_BY).orElse(base == null ? null : base.by());
        if (by == null && request.has(Flag.GROUP_SIZE)) {
            throw TarmillException.usage("--group-size needs --group-by, as in --group-by stem --group-size 2.");
        } else if (by == null) {
            return null;
        }
        Grouping grouping = new Grouping(by, request.count(Flag.GROUP_SIZE, 1).orElse(base == null ? 0 : base.size()));
        grouping.keys();
        return grouping;
    }
}
