package io.tarmill.exec.program;

import static io.tarmill.exec.program.Program.require;

import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.job.Recipe;
import io.tarmill.text.Words;
import java.util.List;

/** What goes with {@code --in-memory}, {@code --returns}, {@code --concurrency} and {@code --param}. */
final class CallingRules {
    private static final int MOST_AT_ONCE = 10_000;

    private CallingRules() {}

    /** A breach throws {@link IllegalArgumentException} with a message for the user. */
    static void check(Recipe recipe, int concurrency, Checkpointing checkpointing, double gpusPerFile) {
        Recipe.Kind kind = recipe.kind();
        require(
                !recipe.inMemory() || kind == Recipe.Kind.PYTHON || kind == Recipe.Kind.RESIDENT,
                "--in-memory needs --python or --resident. For a command, --stdin gives the bytes");
        require(
                recipe.returns().isEmpty() || kind.staysUp(),
                "--returns needs a function or --resident. For a command, use --output or --stdout");
        require(concurrency <= MOST_AT_ONCE, "--concurrency takes at most " + Words.number(MOST_AT_ONCE));
        if (concurrency > 1) {
            require(
                    !kind.isMFunction(),
                    "--" + kind.label() + " makes one call at a time. Raise --slots instead of --concurrency");
            require(!checkpointing.wanted(), "--checkpoint does not go with --concurrency. Raise --slots instead");
            require(
                    gpusPerFile == 0 || kind.staysUp(),
                    "--gpus-per-file does not go with --concurrency for a command. Give a share such as 0.25 instead");
        }
        if (recipe.inMemory() || (concurrency > 1 && kind.staysUp())) {
            String why = " does not go with " + (recipe.inMemory() ? "--in-memory" : "--concurrency")
                    + ", where a call has no directory of its own";
            require(recipe.outputs().isEmpty(), "--output" + why + ". Return the values, and name them with --returns");
            require(!checkpointing.wanted(), "--checkpoint" + why);
        }
    }

    static void checkParameters(Recipe recipe, List<String> parameters, int batch) {
        for (String name : parameters) {
            require(
                    !recipe.kind().isMFunction() && recipe.kind() != Recipe.Kind.PROCESSOR,
                    "--param needs a command, --python or --resident. Put the values into a table, for --rows");
            require(batch == 0, "--param does not go with --batch, since a call has one value of " + name);
            require(!recipe.args().containsKey(name), "--arg and --param both give " + name + ". Leave out one");
            require(
                    recipe.kind() != Recipe.Kind.RESIDENT
                            || !UnitRules.keysInCommand(recipe).contains(name),
                    "a --resident program starts once for many values, so it finds " + name
                            + " in the \"params\" of each request");
        }
    }
}
