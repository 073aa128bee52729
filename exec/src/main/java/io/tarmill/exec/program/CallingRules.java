package io.tarmill.exec.program;

import static io.tarmill.exec.program.Program.require;

import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.job.Recipe;
import io.tarmill.text.Words;

/** What goes with {@code --in-memory}, {@code --returns} and {@code --concurrency}. */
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
}
