package io.tarmill.exec.runner;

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
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code --python}: a function, called by {@code tarmill_resident.py}. */
final class PythonProgram implements ResidentProgram {
    private final Slot slot;
    private final Program program;
    private final String keywords;
    private final String callWithPath;
    private final String callWithJson;

    PythonProgram(Slot slot, Function<List<String>, String> typed) {
        this.slot = slot;
        program = slot.shared.program;
        keywords = Environment.keywords(program);
        callWithPath = typed.apply(call("path"));
        callWithJson = typed.apply(call("__import__(\"json\").loads(path)"));
    }

    @Override
    public List<String> words() throws IOException {
        Path script = ResidentProgram.install(slot, "tarmill_resident.py");
        return List.of(
                program.interpreter(),
                RawNames.text(script),
                program.recipe().words().get(0));
    }

    @Override
    public List<String> debugWords(Placeholders files) throws IOException {
        return Stream.concat(words().stream(), Stream.of(Json.line(files.input().argument())))
                .toList();
    }

    @Override
    public String command(Placeholders files) {
        Object argument = files.input().argument();
        return argument instanceof String path
                ? callWithPath + " " + ShellWords.quote(path)
                : callWithJson + " " + ShellWords.quote(Json.line(argument));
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
