package io.tarmill.exec.runner;

import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.catalog.Parameters;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code --python}: a function, called by {@code tarmill_resident.py}. */
final class PythonProgram implements ResidentProgram {
    private final Slot slot;
    private final Program program;
    private final Function<List<String>, String> typed;

    /** By the expression of its arguments, the command for a call without parameters. */
    private final Map<String, String> commands = new HashMap<>();

    PythonProgram(Slot slot, Function<List<String>, String> typed) {
        this.slot = slot;
        this.typed = typed;
        program = slot.shared.program;
    }

    @Override
    public List<String> words() throws IOException {
        for (String module : List.of("values", "replies", "concurrent")) {
            ResidentProgram.install(slot, "tarmill_" + module + ".py");
        }
        Path script = ResidentProgram.install(slot, "tarmill_resident.py");
        return List.of(
                program.interpreter(),
                RawNames.text(script),
                program.recipe().words().get(0));
    }

    @Override
    public List<String> debugWords(Placeholders files) throws IOException {
        return Stream.concat(
                        words().stream(),
                        Stream.of(ResidentRequest.byHand(program, files).start() + "}"))
                .toList();
    }

    @Override
    public String command(Placeholders files) {
        if (program.recipe().inMemory()) {
            return command("*eval(path)", inMemory(files.input()), files);
        }
        Object argument = files.input().argument();
        return argument instanceof String path
                ? command("path", path, files)
                : command("__import__(\"json\").loads(path)", Json.line(argument), files);
    }

    private String command(String arguments, String word, Placeholders files) {
        Parameters parameters = files.input().units().get(0).parameters();
        String start = parameters.isEmpty()
                ? commands.computeIfAbsent(arguments, same -> typed.apply(call(arguments, parameters)))
                : typed.apply(call(arguments, parameters));
        return start + " " + ShellWords.quote(word);
    }

    /** The two arguments as Python code, which reads them from files. */
    private static String inMemory(CallInput input) {
        StringJoiner names = new StringJoiner(", ");
        StringJoiner contents = new StringJoiner(", ");
        for (CallUnit unit : input.units()) {
            names.add(Json.quoted(unit.name()));
            contents.add(
                    unit instanceof CallUnit.Group
                            ? unit.members().stream()
                                    .map(member -> Json.quoted(member.name()) + ": " + bytesOf(member.name()))
                                    .collect(Collectors.joining(", ", "{", "}"))
                            : bytesOf(unit.path()));
        }
        return input instanceof CallInput.Batch ? "[" + names + "], [" + contents + "]" : names + ", " + contents;
    }

    private static String bytesOf(String name) {
        return "open(" + Json.quoted(name) + ", \"rb\").read()";
    }

    /** A command that calls the function with an expression of {@code path}, the word that is put after it. */
    private List<String> call(String argument, Parameters parameters) {
        Map<String, String> keywords = new TreeMap<>(program.recipe().args());
        keywords.putAll(parameters.asJson());
        String[] target = program.recipe().words().get(0).split(":", 2);
        boolean script = target[0].endsWith(".py");
        String module = script ? SlashPaths.base(target[0]).replaceFirst("\\.py$", "") : target[0];
        String more =
                keywords.isEmpty() ? "" : ", **__import__(\"json\").loads(" + Json.line(Json.object(keywords)) + ")";
        String code = "import importlib, operator, sys; _, folder, module, name, path = sys.argv;"
                + " sys.path.insert(0, folder);"
                + " print(operator.attrgetter(name)(importlib.import_module(module))(" + argument + more + "))";
        String folder = script && target[0].contains("/") ? SlashPaths.parent(target[0]) : ".";
        return List.of(program.interpreter(), "-c", code, folder, module, target[1]);
    }
}
