package io.tarmill.pipeline.request;

import io.tarmill.exec.program.Program;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Sweep;
import io.tarmill.store.fs.Json;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import io.tarmill.text.ShellWords;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A job's recipe as it is stored, compared and launched. */
public final class Recipes {
    private static final Pattern CREDENTIAL =
            Pattern.compile("(?i).*(SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|CREDENTIALS?"
                    + "|(API|ACCESS|PRIVATE|SECRET|STORAGE|ACCOUNT)_?KEY(_ID)?)");
    private static final Pattern ADDRESS_WITH_PASSWORD = Pattern.compile("://[^/@\\s]*:[^/@\\s]+@");

    /** A name with a text, a number or a list of those. */
    private static final Pattern JSON_MEMBER = Pattern.compile("\"([^\"]*+)\"\\s*+:[\\s\\[]*+(\"[^\"]*+\"|-?\\d++)");

    /** Such as {@code pad_token="<pad>"} or {@code max_token=4096}, on which results depend. */
    private static final Pattern WORD_OF_A_MODEL =
            Pattern.compile("(?is).*token\"[:\\s\\[]+(\\d{1,7}|\"[<\\[].*[>\\]]\")");

    private static final String WITHHELD_KEYWORD = "\"" + Recipe.WITHHELD + "\"";

    /** What the Python package gives for a keyword whose value is in its pickle. */
    private static final String PICKLED = "\"(pickled)\"";

    private Recipes() {}

    /** The recipe as it may be stored: without the values of variables and keywords that look like credentials. */
    public static Recipe storable(Recipe recipe) {
        Map<String, String> env = new TreeMap<>(recipe.env());
        env.replaceAll((name, value) -> isCredential(name, value) ? Recipe.WITHHELD : value);
        Map<String, String> args = new TreeMap<>(recipe.args());
        args.replaceAll((name, value) -> credentialsIn(name, value).isEmpty() ? value : WITHHELD_KEYWORD);
        return recipe.withEnv(env).withArgs(args);
    }

    /** The values that must not be stored anywhere, logs of the command line included. */
    public static List<String> credentials(Program program) {
        return Stream.concat(
                        program.recipe().env().entrySet().stream()
                                .filter(variable -> isCredential(variable.getKey(), variable.getValue()))
                                .map(Map.Entry::getValue),
                        program.recipe().args().entrySet().stream()
                                .flatMap(keyword -> credentialsIn(keyword.getKey(), keyword.getValue()).stream()))
                .toList();
    }

    /** In a few words, how a recipe is another program than the stored job's. Other values make it none. */
    public static Optional<String> difference(JobSpec stored, Recipe given, int batch) {
        int before = stored.limits().batch();
        // A command that takes appended paths and writes declared outputs does the same for a file, in a batch or not.
        boolean matters = (given.kind() != Recipe.Kind.COMMAND && given.kind() != Recipe.Kind.SHELL)
                || given.outputs().isEmpty()
                || given.words().stream().anyMatch(word -> word.contains("{*}"));
        return difference(stored.recipe(), given)
                .or(() -> Optional.of(before > 0 ? "--batch " + before : "no --batch")
                        .filter(words -> matters && (before > 0) != (batch > 0)));
    }

    private static Optional<String> difference(Recipe stored, Recipe given) {
        if (stored.kind() != given.kind() || !stored.words().equals(given.words())) {
            return Optional.of("another program (" + commandLine(stored) + ")");
        } else if (!Set.copyOf(stored.outputs()).equals(Set.copyOf(given.outputs()))
                || !Set.copyOf(stored.returns()).equals(Set.copyOf(given.returns()))
                || !Objects.equals(stored.stdout(), given.stdout())) {
            List<String> options = new ArrayList<>();
            for (Recipe.Output output : stored.outputs()) {
                options.add((output.optional() ? "--optional-output " : "--output ")
                        + ShellWords.quote(output.name() + "=" + output.pattern()));
            }
            if (!stored.returns().isEmpty()) {
                options.add("--returns " + ShellWords.quote(String.join(",", stored.returns())));
            }
            Optional.ofNullable(stored.stdout()).ifPresent(name -> options.add("--stdout " + ShellWords.quote(name)));
            return Optional.of(
                    "other outputs (" + (options.isEmpty() ? "none declared" : String.join(" ", options)) + ")");
        } else if (stored.inMemory() != given.inMemory()) {
            return Optional.of(stored.inMemory() ? "--in-memory" : "no --in-memory");
        } else if (stored.stdin() != given.stdin()) {
            return Optional.of(stored.stdin() ? "--stdin" : "no --stdin");
        } else if (stored.pipefail() != given.pipefail()) {
            return Optional.of(stored.pipefail() ? "--pipefail" : "no --pipefail");
        }
        return Optional.empty();
    }

    public static Program program(ProcessRequest asked, String pythonExe) {
        Recipe recipe = asked.recipe();
        JobSpec.Limits limits = asked.limits();
        Map<String, String> env = new TreeMap<>(recipe.env());
        env.replaceAll((name, value) -> value.equals(Recipe.WITHHELD) ? withheld(Flag.ENV, name) : value);
        Map<String, String> args = new TreeMap<>(recipe.args());
        args.replaceAll(
                (name, value) -> value.equals(WITHHELD_KEYWORD) ? Json.valueOrText(withheld(Flag.ARG, name)) : value);
        return new Program(
                recipe.withEnv(env).withArgs(args),
                pythonExe.isEmpty() ? null : pythonExe,
                limits.cpusPerFile(),
                limits.timeoutMillis() == 0 ? null : Duration.ofMillis(limits.timeoutMillis()),
                limits.memoryPerFile(),
                asked.grouping(),
                limits.batch(),
                limits.stopping(),
                limits.checkpointing(),
                limits.gpusPerFile(),
                limits.pacing().concurrency(),
                asked.axes().stream().map(Sweep.Axis::name).toList(),
                Program.Start.in(asked.shipping().directory(), asked.shipping().depends()));
    }

    private static boolean isCredential(String name, String value) {
        // A switch or a small number is no secret, whatever its name.
        return (CREDENTIAL.matcher(name).matches() && value.length() > 3)
                || ADDRESS_WITH_PASSWORD.matcher(value).find();
    }

    /** The whole value, in the spelling that a command line has it in, if it is one or holds one at any depth. */
    private static List<String> credentialsIn(String name, String json) {
        boolean any = JSON_MEMBER
                        .matcher(Json.line(name) + ":" + json)
                        .results()
                        .filter(member ->
                                !WORD_OF_A_MODEL.matcher(member.group()).matches())
                        .anyMatch(member ->
                                isCredential(member.group(1), member.group(2).replace("\"", "")))
                || ADDRESS_WITH_PASSWORD.matcher(json).find();
        return any && !json.equals(PICKLED) ? List.of(StringUtils.unwrap(Json.line(json), '"')) : List.of();
    }

    private static String commandLine(Recipe recipe) {
        return (recipe.kind() == Recipe.Kind.COMMAND ? "" : "--" + recipe.kind().label() + " ")
                + ShellWords.join(recipe.words());
    }

    private static String withheld(Flag flag, String name) {
        String value = System.getenv(name);
        value = value == null && flag == Flag.ARG ? System.getenv(name.toUpperCase(Locale.ROOT)) : value;
        if (value == null) {
            throw TarmillException.usage("the job needs " + name + ", which was not stored because it looks like a"
                    + " credential. Export it, or give " + flag.spelling() + " " + name + "=... again.");
        }
        return value;
    }
}
