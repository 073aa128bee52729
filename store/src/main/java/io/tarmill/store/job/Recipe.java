package io.tarmill.store.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is run on each file. Its JSON is part of a program's version, so a field
 * that is newer than the first release is left out while it has its default.
 *
 * @param words the argv; for {@code SHELL} the line (several words are joined by spaces); for {@code PYTHON} the one
 *     word {@code module:function}; for the other functions and {@code PROCESSOR} the name
 * @param stdout the name under which stdout is an output, if it is one
 * @param pipefail whether a shell line fails when any part of a pipeline does
 * @param noPipefail whether only its last command decides
 * @param lastStdout whether stdout is only what the attempt prints that finishes, and goes with no checkpoint
 * @param env the variables; when stored, one that looks like a credential has {@link #WITHHELD} for its value
 * @param args the keywords for a Python function, each with its value as JSON; stored as {@code env} is
 * @param inMemory whether a program that stays up is given bytes, and no files
 * @param returns the outputs that it returns; none if it returns only {@code result}
 * @param setup the shell line that gives it its variables; or empty
 * @param container the image that it runs in: an absolute path or a registry's name for it; or empty
 */
public record Recipe(
        Kind kind,
        List<String> words,
        List<Output> outputs,
        @Nullable String stdout,
        boolean stdin,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean pipefail,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean noPipefail,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean lastStdout,
        Map<String, String> env,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> args,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean inMemory,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> returns,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String setup,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String container)
        implements Serializable {
    public static final String WITHHELD = "(withheld)";

    /** The output that takes what a program returns, unless it {@link #returns} several. */
    public static final String RESULT = "result";

    /** How the words are understood. */
    public enum Kind {
        COMMAND,
        SHELL,
        PYTHON,
        RESIDENT,
        PROCESSOR,
        OCTAVE,
        MATLAB;

        /** Whether the program is a function in a {@code .m} file. */
        public boolean isMFunction() {
            return this == OCTAVE || this == MATLAB;
        }

        /** Whether the program is a process that is told one file after another. */
        public boolean staysUp() {
            return this == PYTHON || this == RESIDENT || isMFunction();
        }

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A declared output. The pattern is a relative path that may hold placeholders and {@code *}. */
    public record Output(String name, String pattern, boolean optional) implements Serializable {
        /** Whether it is a whole tree. */
        public boolean takesFolder() {
            return pattern.endsWith("/");
        }
    }

    public Recipe {
        words = List.copyOf(words);
        outputs = List.copyOf(outputs);
        returns = List.copyOf(Objects.requireNonNullElse(returns, List.of()));
        setup = Objects.requireNonNullElse(setup, "");
        container = Objects.requireNonNullElse(container, "");
        env = Collections.unmodifiableMap(new TreeMap<>(env));
        args = Collections.unmodifiableMap(new TreeMap<>(Objects.requireNonNullElse(args, Map.of())));
    }

    /** With nothing declared. */
    public static Recipe of(Kind kind, String... words) {
        return new Recipe(
                kind,
                List.of(words),
                List.of(),
                null,
                false,
                false,
                false,
                false,
                Map.of(),
                Map.of(),
                false,
                List.of(),
                "",
                "");
    }

    public Recipe withEnv(Map<String, String> variables) {
        return new Recipe(
                kind,
                words,
                outputs,
                stdout,
                stdin,
                pipefail,
                noPipefail,
                lastStdout,
                variables,
                args,
                inMemory,
                returns,
                setup,
                container);
    }

    public Recipe withArgs(Map<String, String> keywords) {
        return new Recipe(
                kind,
                words,
                outputs,
                stdout,
                stdin,
                pipefail,
                noPipefail,
                lastStdout,
                env,
                keywords,
                inMemory,
                returns,
                setup,
                container);
    }

    public Recipe withOutputs(List<Output> files, @Nullable String printed) {
        return new Recipe(
                kind,
                words,
                files,
                printed,
                stdin,
                pipefail,
                noPipefail,
                lastStdout,
                env,
                args,
                inMemory,
                returns,
                setup,
                container);
    }

    public Recipe withValues(boolean bytesIn, List<String> returned) {
        return new Recipe(
                kind,
                words,
                outputs,
                stdout,
                stdin,
                pipefail,
                noPipefail,
                lastStdout,
                env,
                args,
                bytesIn,
                returned,
                setup,
                container);
    }

    /** Whether a name is that of a file within a folder that is an output. */
    public boolean hasInFolder(String name) {
        return outputs.stream().anyMatch(output -> output.takesFolder() && name.startsWith(output.name() + "/"));
    }

    /** The names of the declared outputs. If there are none, whatever the program writes is kept. */
    public List<String> outputNames() {
        return Stream.of(outputs.stream().map(Output::name), returns.stream(), Stream.ofNullable(stdout))
                .flatMap(names -> names)
                .toList();
    }

    /**
     * Those, and the one that a program that stays up may return. Empty if nothing is declared, so that any may come.
     */
    public List<String> possibleOutputNames() {
        List<String> names = new ArrayList<>(outputNames());
        if (!names.isEmpty() && kind.staysUp() && returns.isEmpty() && !names.contains(RESULT)) {
            names.add(RESULT);
        }
        return names;
    }
}
