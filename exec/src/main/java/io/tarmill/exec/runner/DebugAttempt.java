package io.tarmill.exec.runner;

import static java.util.Objects.requireNonNull;

import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.environment.Container;
import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.os.Libc;
import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Environment;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.workdir.Scratch;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.result.CheckpointPack;
import io.tarmill.text.ShellWords;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** One attempt on the user's terminal, with no limits, in a folder that stays afterwards. */
public final class DebugAttempt {
    private final Slot slot;
    private final DirectoryRunner runner;
    private final boolean shell;
    private final Consumer<String> notes;

    private DebugAttempt(Slot slot, boolean shell, Consumer<String> notes) {
        this.slot = slot;
        this.shell = shell;
        this.notes = notes;
        runner = (DirectoryRunner) slot.runner;
    }

    /** What the attempt is made of. */
    public record Materials(
            Program program, InputStream shipment, CallUnit unit, List<CheckpointPack.Entry> checkpoint, Gpus gpus) {}

    /** Runs the program, or else the user's {@code shell} in its place. Returns why the file would have failed. */
    public static Optional<String> run(Materials with, Path folder, boolean shell, Consumer<String> notes)
            throws IOException, InterruptedException {
        Program program = with.program();
        try (LauncherContext shared =
                new LauncherContext(program, with.shipment(), Scratch.lasting(folder), Libc.rawEnvironment())) {
            shared.gpus = with.gpus();
            try (Slot slot = new Slot(
                    shared, 1, 1, program.recipe().kind().staysUp() ? ResidentRunner::new : CommandRunner::new)) {
                DebugAttempt attempt = new DebugAttempt(slot, shell, notes);
                AttemptFindings findings = new AttemptFindings(shared.scratch.space);
                attempt.runner.run(
                        new Placeholders(CallInput.of(program, List.of(with.unit())), 1),
                        new AttemptControl(null, 0, with.checkpoint()),
                        findings,
                        attempt::execute);
                return findings.failure == null || (shell && findings.failure == Cause.MISSING_OUTPUT)
                        ? Optional.empty()
                        : Optional.of(findings.failure.label() + ": " + findings.detail);
            }
        }
    }

    private void execute(ProgramCall call) throws IOException, InterruptedException {
        Map<String, String> variables = new TreeMap<>(slot.rawEnvironment);
        call.files().seed().ifPresent(seed -> variables.putIfAbsent(Environment.SEED, Integer.toString(seed)));
        if (!call.control().checkpoint.isEmpty()) {
            variables.put("TARMILL_RESUMED", "1");
        }
        ProcessBuilder builder = (slot.shared.container == null
                        ? onHost(call, variables)
                        : inContainer(call, variables))
                .directory(new File(call.directory()))
                .inheritIO();
        notes.accept("the directory is " + call.directory());
        if (shell) {
            notes.accept("the program runs with: " + runner.commandLine(call.files()));
        } else if (slot.shared.program.recipe().stdin()) {
            builder.redirectInput(new File(call.directory(), call.files().name()));
        }
        int code = runner.debugExitCode(builder.start().waitFor());
        if (code != 0 && !shell) {
            call.findings().fail(Cause.EXIT, "code " + code);
        } else if (slot.shared.program.recipe().kind().staysUp()) {
            // The value has gone to the terminal, and is not missing.
            call.findings().results =
                    Map.of(0, List.of(new AttemptOutput(Recipe.RESULT, null, 0, InputStream::nullInputStream)));
        }
    }

    private ProcessBuilder onHost(ProgramCall call, Map<String, String> variables) throws IOException {
        List<String> words = new ArrayList<>(
                shell ? List.of(System.getenv().getOrDefault("SHELL", "sh")) : runner.debugWords(call.files()));
        slot.shared.executables.require(words.get(0));
        words.set(0, slot.shared.executables.find(words.get(0)));
        return command(words, variables);
    }

    /**
     * The variables go through a file, which is emptied at once, since every user of a machine can read a command line.
     */
    private ProcessBuilder inContainer(ProgramCall call, Map<String, String> variables) throws IOException {
        Container container = requireNonNull(slot.shared.container);
        Path exports = Files.writeString(slot.folder.resolve("variables"), container.exports(variables, slot.folder));
        String program = shell ? "\"$(command -v bash || echo sh)\"" : ShellWords.join(runner.debugWords(call.files()));
        String code = ". \"$0\" && : >\"$0\" && cd \"$1\" && PATH=$PATH:. && exec " + program;
        return command(
                container.shell(slot.shared.gpus, true, "-c", code, RawNames.text(exports), call.directory()),
                container.hostVariables());
    }

    private static ProcessBuilder command(List<String> words, Map<String, String> variables) {
        ProcessBuilder builder = new ProcessBuilder(words);
        builder.environment().clear();
        variables.forEach((key, value) -> builder.environment().put(Environment.text(key), Environment.text(value)));
        return builder;
    }
}
