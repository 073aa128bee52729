package io.tarmill.exec.runner;

import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Environment;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code --python}: a function, called by {@code tarmill_resident.py}. */
final class PythonProgram implements ResidentProgram {
    private final Slot slot;
    private final Program program;
    private final String keywords;
    private final String callWithPath;
    private final String callWithJson;
    private final String callWithBytes;

    PythonProgram(Slot slot, Function<List<String>, String> typed) {
        this.slot = slot;
        program = slot.shared.program;
        keywords = Environment.keywords(program);
        callWithPath = typed.apply(call("path"));
        callWithJson = typed.apply(call("__import__(\"json\").loads(path)"));
        callWithBytes = typed.apply(call("*eval(path)"));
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
            return callWithBytes + " " + ShellWords.quote(inMemory(files.input()));
        }
        Object argument = files.input().argument();
        return argument instanceof String path
                ? callWithPath + " " + ShellWords.quote(path)
                : callWithJson + " " + ShellWords.quote(Json.line(argument));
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
                            : bytesOf(unit.name()));
        }
        return input instanceof CallInput.Batch ? "[" + names + "], [" + contents + "]" : names + ", " + contents;
    }

    private static String bytesOf(String name) {
        return "open(" + Json.quoted(name) + ", \"rb\").read()";
    }

    /** A command that calls the function with an expression of {@code path}, the word that is put after it. */
    private List<String> call(String argument) {
        String[] target = program.recipe().words().get(0).split(":", 2);
        boolean script = target[0].endsWith(".py");
        String module = script ? SlashPaths.base(target[0]).replaceFirst("\\.py$", "") : target[0];
        String more =
                program.recipe().args().isEmpty() ? "" : ", **__import__(\"json\").loads(" + Json.line(keywords) + ")";
        String code = "import importlib, operator, sys; _, folder, module, name, path = sys.argv;"
                + " sys.path.insert(0, folder);"
                + " print(operator.attrgetter(name)(importlib.import_module(module))(" + argument + more + "))";
        String folder = script && target[0].contains("/") ? SlashPaths.parent(target[0]) : ".";
        return List.of(program.interpreter(), "-c", code, folder, module, target[1]);
    }
}
