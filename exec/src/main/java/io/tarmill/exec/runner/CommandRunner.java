package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.Libc;
import io.tarmill.exec.os.Spawner;
import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.CheckedLine;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.ShellLine;
import io.tarmill.store.catalog.Parameters;
import io.tarmill.store.fs.InputRow;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Recipe;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts the program anew for each call. */
final class CommandRunner extends DirectoryRunner {
    private final boolean shell;
    private final List<String> words;
    private final List<String> keys;

    /** The line of the latest call, unless only its last command counts. */
    private @Nullable CheckedLine checked;

    CommandRunner(Slot slot) {
        super(slot);
        shell = program.recipe().kind() == Recipe.Kind.SHELL;
        words = shell
                ? List.of(String.join(" ", program.recipe().words()))
                : program.recipe().words();
        keys = program.keysInCommand();
    }

    /** The words for these files; for a shell, its line alone. */
    private List<String> filled(Placeholders files) {
        boolean named = files.input() instanceof CallInput.Batch
                ? keys.contains(Placeholders.ALL)
                : keys.stream().anyMatch(files::fills);
        boolean appends = !named && !program.recipe().stdin();
        String paths = files.input().isSeveral() ? "{*}" : "{}";
        return shell
                ? List.of(ShellLine.fill(appends ? words.get(0).stripTrailing() + " " + paths : words.get(0), files))
                : files.words(
                        appends
                                ? Stream.concat(words.stream(), Stream.of(paths))
                                        .toList()
                                : words);
    }

    private List<String> argv(List<String> filled) {
        if (!shell) {
            return filled;
        }
        // Debian's sh has no pipefail.
        List<String> argv = new ArrayList<>(
                program.recipe().pipefail() ? List.of("bash", "-o", "pipefail", "-c") : List.of("/bin/sh", "-c"));
        argv.addAll(ShellLine.asArguments(argv.get(0), filled.get(0)));
        return argv;
    }

    /** As {@link #argv}, with what a shell needs to tell how its commands have ended. */
    private List<String> watchedArgv(Placeholders files) {
        List<String> filled = filled(files);
        if (!shell) {
            return filled;
        }
        checked = program.recipe().noPipefail() ? null : new CheckedLine(filled.get(0), slot.folder.resolve("failed"));
        // Left to itself, the shell would die of the stop signal, and hide the exit code of a program that handles it.
        boolean traps =
                program.checkpointing().wanted() && !program.stopping().signal().equals("KILL");
        return argv(List.of((traps ? "trap 'exit $?' " + program.stopping().signal() + "; " : "")
                + (checked == null ? filled.get(0) : checked.text())));
    }

    private Optional<CheckedLine.Failure> failedCommand(String stderr) throws IOException {
        return checked == null ? Optional.empty() : checked.firstFailure(stderr);
    }

    /** That of a program which has exited; but of the first command that failed, where it is a shell that went on. */
    private int status(ChildProcess child, ProgramCall call) throws IOException {
        if (checked == null || child.status() != 0) {
            return child.status();
        }
        child.drain(call.sink());
        return failedCommand(call.findings().stderr.ending())
                .map(failed -> failed.exitCode() << 8)
                .orElse(0);
    }

    private boolean programIsFixed() {
        return Placeholders.keysIn(words.get(0), false).isEmpty();
    }

    @Override
    void execute(ProgramCall call) throws IOException, InterruptedException {
        AttemptFindings findings = call.findings();
        boolean killed = true;
        long start = System.nanoTime();
        String stdin = program.recipe().stdin() ? call.files().name() : "/dev/null";
        List<String> argv = watchedArgv(call.files());
        slot.tellNextProcess(!call.control().checkpoint.isEmpty(), call.files().seed());
        try (ChildProcess child = ChildProcess.start(slot.processes, argv, call.directory(), stdin, false)) {
            LimitMonitor monitor = LimitMonitor.of(call, slot.shared, child.pid);
            monitor.watch(child, call, call.sink(), () -> false);
            int first = findings.failure == null ? status(child, call) : 0;
            monitor.settle(child, call, call.sink(), () -> false, first);
            if (findings.failure == null && first == 0) {
                BooleanSupplier printing = () -> findings.stdoutIsOutput && child.isStdoutHeld();
                LeftoverWriters.await(child::leftovers, printing, child, monitor, call);
                if (findings.stop != null) {
                    new Grace(child, call.control(), slot.shared).await(true, call.sink(), () -> false);
                }
            }
            findings.wallMillis = (System.nanoTime() - start + 500_000) / 1_000_000;
            child.endTree();
            child.drain(call.sink());
            findings.cpuMillis = Math.max(child.cpuMillis(), monitor.treeCpuMillis());
            monitor.saw(child.largestProcess());
            boolean failed = findings.failure != null;
            findings.exited(status(child, call));
            if (!failed && findings.failure != null && child.status() == 0) {
                findings.detail += " ("
                        + failedCommand(findings.stderr.ending()).orElseThrow().command()
                        + " failed within the line; add || true to it, or --no-pipefail, if it may)";
            }
            killed = findings.signal != 0 || findings.exitCode > 128;
        } catch (Spawner.Refused e) {
            // Where the input is itself the program, the refusal is that file's.
            boolean ownFault = e.errno == Libc.ENOENT || e.errno == Libc.EACCES;
            if (e.errno != Libc.E2BIG && !(ownFault && !shell && !programIsFixed())) {
                throw e;
            }
            findings.exitCode = e.errno == Libc.ENOENT ? 127 : 126;
            findings.fail(Cause.EXIT, Spawner.Refused.reason(argv.get(0), e.errno));
        } finally {
            slot.sweep(killed);
            if (checked != null) {
                checked.clear();
            }
        }
    }

    @Override
    public void check() throws IOException, InterruptedException {
        if (!shell) {
            if (programIsFixed()) {
                Preflight.requireProgram(slot, words.get(0));
            }
            Preflight.requireScript(slot.shared, words);
            return;
        }
        // The columns are not known yet, so whatever is spelt like one is taken for one.
        Map<String, String> row = new HashMap<>();
        keys.stream().filter(key -> key.matches("[^\\s$;'\"][^$;'\"]*")).forEach(key -> row.put(key, "value"));
        Placeholders example = new Placeholders(
                new CallUnit.Row(1, "file", "file", List.of(), new InputRow("", row, ""), Parameters.NONE), 1);
        String interpreter = argv(filled(example)).get(0);
        Preflight.requireProgram(slot, interpreter);
        requireSyntax(argv(filled(example)), "the --shell line cannot be read: ");
        List<String> watched = watchedArgv(example);
        if (!watched.equals(argv(filled(example)))) {
            requireSyntax(watched, "the commands of this line cannot be watched for failures, so add --no-pipefail: ");
        }
        List<String> plain = program.plainWords();
        // Only a line that plainly begins with a command can be judged without running it.
        if (!plain.isEmpty() && words.get(0).matches("(?s)\\s*[\\w./+-]+(\\s+[^\\s(].*|\\s*)")) {
            String first = plain.get(0);
            if (first.contains("/")) {
                Preflight.requireProgram(slot, first);
            } else {
                String probe = "command -v \"$0\" >/dev/null || { echo \"$0\" >&2; exit 1; }";
                Preflight.requireSuccess(
                        slot, List.of(interpreter, "-c", probe, first), "cannot find this program on PATH: ");
            }
            Preflight.requireScript(slot.shared, plain);
        }
    }

    private void requireSyntax(List<String> argv, String complaint) throws IOException, InterruptedException {
        List<String> check = new ArrayList<>(argv);
        check.add(1, "-n");
        Preflight.requireSuccess(slot, check, complaint);
    }

    @Override
    List<String> debugWords(Placeholders files) {
        return watchedArgv(files);
    }

    /** Its stderr has gone to the terminal, so it is taken to have said something. */
    @Override
    int debugExitCode(int ofProcess) throws IOException {
        return ofProcess != 0
                ? ofProcess
                : failedCommand("?").map(CheckedLine.Failure::exitCode).orElse(0);
    }

    @Override
    String command(Placeholders file) {
        return seedByHand(file)
                + byHand(argv(filled(file)))
                + (program.recipe().stdin() ? " < " + ShellWords.quote(file.name()) : "");
    }

    @Override
    public void close() {
        // Nothing runs between attempts.
    }
}
