package io.tarmill.exec.runner;

import io.tarmill.exec.program.MFunction;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.Recipe;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/**
 * {@code --octave} and {@code --matlab}: a function, called by {@code tarmill_resident.m}. What the two differ in is
 * here.
 */
record MProgram(Slot slot, Function<List<String>, String> typed) implements ResidentProgram {
    @Override
    public List<String> words() throws IOException {
        Program program = slot.shared.program;
        String shim = SlashPaths.parent(RawNames.text(ResidentProgram.install(slot, "tarmill_resident.m")));
        // Octave would save its variables into the file's directory when it is told to stop.
        String start =
                isOctave() ? "crash_dumps_octave_core(false); " : "maxNumCompThreads(" + program.cpusPerFile() + "); ";
        return session(start + "addpath(" + text(shim) + "); tarmill_resident("
                + text(function().name()) + ", " + (program.batch() > 0) + ", "
                + (isOctave() ? "@() fflush(stdout)" : "@() []") + ");");
    }

    @Override
    public List<String> debugWords(Placeholders files) {
        return session((isOctave() ? "debug_on_error(true); " : "") + call(files));
    }

    @Override
    public String command(Placeholders files) {
        return typed.apply(session(call(files)));
    }

    private String call(Placeholders files) {
        Object argument = files.input().argument();
        return "feval(" + text(function().name()) + ", "
                + (argument instanceof String path ? text(path) : "jsondecode(" + text(Json.line(argument)) + ")")
                + ")";
    }

    private List<String> session(String code) {
        String folder = function().folder();
        String line = "addpath(" + (folder.startsWith("/") ? text(folder) : "fullfile(pwd, " + text(folder) + ")")
                + "); " + code;
        if (isOctave()) {
            return List.of("octave", "--no-gui", "--no-window-system", "--no-history", "--quiet", "--eval", line);
        }
        return slot.shared.program.cpusPerFile() == 1
                ? List.of("matlab", "-singleCompThread", "-batch", line)
                : List.of("matlab", "-batch", line);
    }

    private MFunction function() {
        return MFunction.of(slot.shared.program.recipe());
    }

    private boolean isOctave() {
        return slot.shared.program.recipe().kind() == Recipe.Kind.OCTAVE;
    }

    /** An expression for any text. Neither language has a literal that holds a line end. */
    private static String text(String value) {
        boolean plain = value.chars().noneMatch(Character::isISOControl);
        String literal = "'" + (plain ? value : Json.line(value)).replace("'", "''") + "'";
        return plain ? literal : "jsondecode(" + literal + ")";
    }
}
