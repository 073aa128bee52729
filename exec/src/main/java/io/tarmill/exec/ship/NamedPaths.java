package io.tarmill.exec.ship;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.exec.program.MFunction;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.Recipe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the absolute paths in a program's words, whether or not anything lies there. */
public final class NamedPaths {
    /** In a longer word, such as {@code --model=/a}, {@code -f/a} or {@code open('/a')}; but not after a {@code >}. */
    private static final Pattern WITHIN =
            Pattern.compile("(?:^-\\w|^|[\\s'\"=,:;(<@\\[])(?<!>\\s)(/[^\\s'\",:;()<>|&\\]]+)");

    private static final Pattern HOME = Pattern.compile("(?<=^|=)(~|\\$HOME|\\$\\{HOME})(?=/)");

    /** What the kernel makes up changes by itself. */
    private static final Pattern NO_FILE = Pattern.compile("(?s)//.*|/(proc|sys|dev(?!/shm/))/.*|.*\\x00.*");

    private NamedPaths() {}

    /** Those of the command, of {@code --arg} and of {@code --env}, and the modules that scripts among them import. */
    public static NavigableSet<String> in(Program program) throws IOException {
        Recipe recipe = program.recipe();
        List<String> words = new ArrayList<>(recipe.env().values());
        recipe.args().values().forEach(value -> words.addAll(Json.textsIn(value)));
        switch (recipe.kind()) {
            case PYTHON -> words.add(recipe.words().get(0).split(":", 2)[0]);
            case OCTAVE, MATLAB -> words.add(MFunction.of(recipe).file());
            case SHELL -> {
                String home = Matcher.quoteReplacement(requireNonNullElse(System.getenv("HOME"), "~"));
                program.plainWords()
                        .forEach(word -> words.add(HOME.matcher(word).replaceFirst(home)));
            }
            case COMMAND, RESIDENT, PROCESSOR -> words.addAll(program.plainWords());
        }
        NavigableSet<String> paths = new TreeSet<>();
        for (String word : words) {
            // As a whole it may have blanks.
            Stream.of(word, word.substring(word.indexOf('=') + 1))
                    .filter(whole -> whole.startsWith("/"))
                    .forEach(paths::add);
            WITHIN.matcher(word).results().forEach(found -> paths.add(found.group(1)));
        }
        paths.removeIf(NO_FILE.asMatchPredicate());
        for (String path : List.copyOf(paths)) {
            paths.addAll(importedBy(path));
        }
        return paths;
    }

    /** The modules beside a Python script, as they would be shipped with it. */
    private static List<String> importedBy(String script) throws IOException {
        Path file = RawNames.resolve(Path.of("/"), script);
        if (!script.endsWith(".py") || !Files.isRegularFile(file) || !Files.isReadable(file)) {
            return List.of();
        }
        Program alone = Program.of(Recipe.Kind.COMMAND, "./" + SlashPaths.base(script));
        return new PackingList(alone, List.of(), List.of(), requireNonNull(file.getParent()))
                .files.keySet().stream()
                        .filter(module -> module.endsWith(".py") || module.endsWith(".so"))
                        .map(module -> SlashPaths.parent(script) + "/" + module)
                        .toList();
    }
}
