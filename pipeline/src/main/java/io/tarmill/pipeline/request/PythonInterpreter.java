package io.tarmill.pipeline.request;

import io.tarmill.exec.os.CommandOutput;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The interpreter of a run. A job keeps the one that it found on {@code PATH}, whichever shell it is taken up from.
 *
 * @param exe what every machine starts; empty for its own {@code python3}
 * @param found what the job remembers
 * @param note what the user should know, or empty
 */
public record PythonInterpreter(String exe, String found, String note) {
    private static final long ANSWER_SECONDS = 60;

    public static PythonInterpreter of(Recipe recipe, JobSpec.Shipping from) {
        String given = from.pythonExe();
        // With an archive, a setup, an image or a PATH of its own, the job has settled it for every shell.
        if (recipe.kind() != Recipe.Kind.PYTHON
                || given.contains("/")
                || !from.archives().isEmpty()
                || !recipe.setup().isEmpty()
                || !recipe.container().isEmpty()
                || recipe.env().containsKey("PATH")) {
            return new PythonInterpreter(given, "", "");
        }
        String name = given.isEmpty() ? "python3" : given;
        String here = find(name);
        String before = from.foundPython();
        if (before.isEmpty() || before.equals(here)) {
            return new PythonInterpreter(given, here, "");
        } else if (!Files.isExecutable(Path.of(before))) {
            throw TarmillException.usage("the job began with " + before
                    + ", which is not on this machine. Choose an interpreter with --python-exe, as in --python-exe "
                    + name + ".");
        }
        return new PythonInterpreter(
                before,
                before,
                "using " + before + ", with which the job began. For this shell's own, add --python-exe " + name);
    }

    /** An environment's interpreter works only where it lies, so unless the whole is shipped, its path is absolute. */
    static String located(String given, List<String> files, List<String> archives) {
        Path exe = Path.of(given).toAbsolutePath().normalize();
        String top = SlashPaths.tidy(given).split("/", 2)[0];
        boolean shipped = files.stream().anyMatch(file -> !exe.equals(absolute(file)) && exe.startsWith(absolute(file)))
                || archives.stream().anyMatch(archive -> archive.endsWith("#" + top));
        boolean inEnvironment = given.contains("/")
                && Stream.of("../pyvenv.cfg", "../conda-meta").anyMatch(mark -> Files.exists(exe.resolveSibling(mark)));
        return inEnvironment && !shipped ? exe.toString() : given;
    }

    private static Path absolute(String path) {
        return Path.of(path).toAbsolutePath().normalize();
    }

    /** It is asked, since what lies on {@code PATH} may only choose among several. Empty if it does not answer. */
    private static String find(String name) {
        try {
            return CommandOutput.of(
                            new ProcessBuilder(name, "-S", "-c", "import sys; print(sys.executable)"),
                            "",
                            ANSWER_SECONDS)
                    .out()
                    .strip();
        } catch (IOException e) {
            return "";
        }
    }
}
