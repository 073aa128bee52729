package io.tarmill.exec.program;

import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.os.StopSignals;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.Recipe.Kind;
import io.tarmill.store.job.Recipe.Output;
import io.tarmill.store.job.Stopping;
import io.tarmill.text.ShellWords;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A recipe that can be run, with what may change between its runs. A wrong combination throws {@link
 * IllegalArgumentException} with a message for the user.
 *
 * @param pythonExe the interpreter for {@code PYTHON}; null means {@code python3}
 * @param timeout null means no limit
 * @param memoryPerFile in bytes, for the whole process tree; 0 means no limit
 * @param grouping absent unless the units are groups
 * @param batch the most units in one call; 0 if the program takes no batches
 * @param concurrency how many calls run at once in each slot
 * @param parameters the names of {@code --param}
 */
public record Program(
        Recipe recipe,
        @Nullable String pythonExe,
        int cpusPerFile,
        @Nullable Duration timeout,
        long memoryPerFile,
        @Nullable Grouping grouping,
        int batch,
        Stopping stopping,
        Checkpointing checkpointing,
        double gpusPerFile,
        int concurrency,
        List<String> parameters,
        Start start)
        implements Serializable {
    /**
     * Where its run was started.
     *
     * @param run tells that run from all others
     * @param depends the paths of {@code --depends}
     */
    public record Start(String directory, long run, List<String> depends) implements Serializable {
        public static Start in(String directory, List<String> depends) {
            return new Start(directory, ThreadLocalRandom.current().nextLong(), depends);
        }
    }

    public Program {
        Kind kind = recipe.kind();
        List<String> words = recipe.words();
        require(!words.isEmpty() && !words.get(0).isBlank(), "no program was given; put its command after --");
        require(words.stream().noneMatch(word -> word.contains("\0")), "the command holds a NUL character");
        require(cpusPerFile >= 1, "--cpus-per-file must be at least 1");
        require(memoryPerFile >= 0, "--memory-per-file cannot be negative");
        require(timeout == null || timeout.compareTo(Duration.ZERO) > 0, "--timeout must be more than zero");
        require(
                !recipe.pipefail() || kind == Kind.SHELL,
                "--pipefail needs --shell. In a script of your own, write: set -o pipefail");
        require(!recipe.noPipefail() || kind == Kind.SHELL, "--no-pipefail needs --shell");
        require(!recipe.lastStdout() || checkpointing.wanted(), "--last-stdout needs --checkpoint PATTERN");
        require(pythonExe == null || kind == Kind.PYTHON, "--python-exe needs --python module:function");
        require(
                recipe.args().isEmpty() || kind == Kind.PYTHON,
                "--arg needs --python module:function. For another program, use --env");
        require(
                !recipe.stdin() || kind == Kind.COMMAND || kind == Kind.SHELL,
                "--stdin does not go with --" + kind.label() + ", whose program is told each file's name");
        recipe.env()
                .forEach((key, value) -> require(
                        !key.isEmpty() && !key.contains("=") && !(key + value).contains("\0"),
                        "--env takes NAME=VALUE, and '" + key + "' cannot be set"));
        recipe.env()
                .keySet()
                .forEach(key -> require(
                        recipe.container().isEmpty() || ShellWords.isVariable(key),
                        "a --container takes only variables that a shell could set, and '" + key + "' is none"));
        recipe.outputs().forEach(Program::requireInside);
        Set<String> names = new HashSet<>();
        for (String name : recipe.outputNames()) {
            requireName(name);
            require(names.add(name), "two outputs are named " + name + "; rename one");
            require(
                    !recipe.hasInFolder(name),
                    "output " + name + " is named like a file of an output that is a folder; rename one");
        }
        String first = words.get(0);
        if (kind == Kind.PYTHON) {
            require(
                    words.size() == 1 && first.matches("[^:]+:[^:/\\s]+"),
                    "--python takes module:function and no command, as in --python analyse:run");
        } else if (kind.isMFunction()) {
            require(
                    words.size() == 1 && MFunction.isSpelling(first),
                    "--" + kind.label() + " takes a function's name or its .m file, and no command, as in --"
                            + kind.label() + " analyse");
        } else if (kind == Kind.RESIDENT) {
            require(
                    words.stream()
                            .flatMap(word -> Placeholders.keysIn(word, false).stream())
                            .noneMatch(key -> UnitRules.namesFiles(key, grouping, batch)),
                    "a --resident program starts once for many files, so {%} is the only placeholder it can take");
        } else if (kind == Kind.PROCESSOR) {
            require(
                    words.size() == 1 && first.matches("[\\p{L}\\p{N}_$.]+"),
                    "--processor takes a class name and no command, as in --processor com.example.Count");
            require(
                    recipe.stdout() == null
                            && recipe.env().isEmpty()
                            && recipe.setup().isEmpty()
                            && recipe.container().isEmpty(),
                    "--container, --setup, --stdout and --env do not go with --processor, which runs"
                            + " inside tarmill's own JVM");
            require(
                    recipe.outputs().stream().noneMatch(Output::takesFolder),
                    "a --processor writes each output by its name, so none can be a folder");
        }
        UnitRules.check(recipe, grouping, batch);
        CallingRules.check(recipe, concurrency, checkpointing, gpusPerFile);
        CallingRules.checkParameters(recipe, parameters, batch);
        require(
                gpusPerFile == 0 || kind != Kind.PROCESSOR,
                "--gpus-per-file does not go with --processor, whose slots share one process");
        require(
                gpusPerFile == 0 || Gpus.VARIABLES.stream().noneMatch(recipe.env()::containsKey),
                "--gpus-per-file sets " + String.join(", ", Gpus.VARIABLES)
                        + ", so --env cannot. Choose the devices with --gpus");
        require(
                StopSignals.isKnown(stopping.signal()),
                "--stop-signal takes one of " + StopSignals.names() + ", not '" + stopping.signal() + "'");
        require(
                checkpointing.wanted() || checkpointing.everyMillis() == 0,
                "--checkpoint-every needs --checkpoint PATTERN, which names what the program saves");
        require(
                !checkpointing.wanted() || (batch == 0 && kind != Kind.PROCESSOR),
                "--checkpoint is for a program that has a directory to itself, so it goes with neither --batch"
                        + " nor --processor");
        for (String pattern : checkpointing.patterns()) {
            require(
                    SlashPaths.staysInside(pattern),
                    "--checkpoint takes a relative path without '..', not '" + pattern
                            + "': a checkpoint is looked for in the program's own directory");
            require(!pattern.contains("{%}"), "--checkpoint cannot hold {%}: the next attempt may have another slot");
        }
    }

    /** A program with no declared outputs and no limits. */
    public static Program of(Kind kind, String... words) {
        return new Program(
                Recipe.of(kind, words),
                null,
                1,
                null,
                0,
                null,
                0,
                Stopping.DEFAULT,
                Checkpointing.NONE,
                0,
                1,
                List.of(),
                Start.in("", List.of()));
    }

    /** Reads {@code NAME=PATTERN}, or {@code a.csv} as short for {@code a.csv=a.csv}. */
    public static Output parseOutput(String option, boolean optional) {
        int equals = option.indexOf('=');
        String name = equals < 0 ? SlashPaths.tidy(option) : option.substring(0, equals);
        Output output = new Output(name, option.substring(equals + 1), optional);
        requireInside(output);
        return output;
    }

    public Program with(UnaryOperator<Recipe> change) {
        return new Program(
                change.apply(recipe),
                pythonExe,
                cpusPerFile,
                timeout,
                memoryPerFile,
                grouping,
                batch,
                stopping,
                checkpointing,
                gpusPerFile,
                concurrency,
                parameters,
                start);
    }

    public Program withStdout(String name) {
        return with(old -> old.withOutputs(old.outputs(), name));
    }

    public Program withLimits(int cpus, @Nullable Duration time, long memory) {
        return new Program(
                recipe,
                pythonExe,
                cpus,
                time,
                memory,
                grouping,
                batch,
                stopping,
                checkpointing,
                gpusPerFile,
                concurrency,
                parameters,
                start);
    }

    /** Whether nothing is declared, so that every new file is an output, and stdout too. */
    public boolean keepsEverything() {
        return recipe.outputs().isEmpty() && recipe.returns().isEmpty() && recipe.stdout() == null && batch == 0;
    }

    public boolean stdoutIsOutput() {
        return recipe.stdout() != null || keepsEverything();
    }

    /** Whether its calls get no directory of their own, so that one process can be given several. */
    public boolean sharesDirectory() {
        return recipe.inMemory() || (concurrency > 1 && recipe.kind().staysUp());
    }

    /** How many times over a slot takes what one file may. */
    public int programsPerSlot() {
        return sharesDirectory() ? 1 : concurrency;
    }

    /** What stands in braces in the command, and may be a placeholder. */
    public List<String> keysInCommand() {
        return UnitRules.keysInCommand(recipe);
    }

    /** The same for the command and all patterns. */
    public List<String> keys() {
        return Stream.concat(keysInCommand().stream(), keysInPatterns().stream())
                .distinct()
                .toList();
    }

    private List<String> keysInPatterns() {
        return Stream.concat(
                        UnitRules.keysInOutputs(recipe).stream(),
                        checkpointing.patterns().stream()
                                .flatMap(pattern -> Placeholders.keysIn(pattern, false).stream()))
                .toList();
    }

    /** Whether a placeholder stands where several words could not. */
    public boolean needsOneValueOf(String key) {
        boolean inWord = recipe.kind() == Kind.COMMAND
                && recipe.words().stream()
                        .anyMatch(word -> !word.equals("{" + key + "}")
                                && Placeholders.keysIn(word, false).contains(key));
        return inWord || keysInPatterns().contains(key);
    }

    public String interpreter() {
        return pythonExe == null ? "python3" : pythonExe;
    }

    /** The words as they would stand in a shell, split and without quotes. */
    public List<String> plainWords() {
        return switch (recipe.kind()) {
            case SHELL -> ShellWords.split(String.join(" ", recipe.words()));
            case PYTHON -> List.of(interpreter());
            case PROCESSOR, OCTAVE, MATLAB -> List.of();
            case COMMAND, RESIDENT -> recipe.words();
        };
    }

    public static void requireName(String name) {
        require(
                SlashPaths.staysInside(name) && SlashPaths.tidy(name).equals(name),
                "'" + name + "' cannot name an output; give a plain name, as in --output stats={}.json");
    }

    private static void requireInside(Output output) {
        requireName(output.name());
        require(
                SlashPaths.staysInside(output.pattern()),
                "the pattern '" + output.pattern() + "' of output " + output.name() + " must be a relative path"
                        + " without '..': outputs are looked for in the program's own directory");
        require(
                !output.takesFolder() || !output.pattern().contains("*"),
                "output " + output.name() + " is a folder, so its pattern cannot hold a *");
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
