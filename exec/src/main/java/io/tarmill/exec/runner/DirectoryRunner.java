package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.attempt.Discard;
import io.tarmill.exec.os.FileStatus;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Environment;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.workdir.CallOutputs;
import io.tarmill.exec.workdir.CheckpointFiles;
import io.tarmill.exec.workdir.OutputMatcher;
import io.tarmill.exec.workdir.Scratch;
import io.tarmill.exec.workdir.Trees;
import io.tarmill.exec.workdir.WorkDir;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.result.CheckpointPack;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a program in a private directory and gathers what it wrote. */
abstract class DirectoryRunner implements Runner {
    final Slot slot;
    final Program program;
    final WorkDir directory;
    private final CheckpointFiles checkpoints;
    private final String shipped;
    private final List<String> keys;

    /** The outputs' folders for each unit of the latest call, by its number. They are costly to work out again. */
    private final Map<Integer, List<String>> latestFolders = new HashMap<>();

    DirectoryRunner(Slot slot) {
        this.slot = slot;
        this.program = slot.shared.program;
        keys = program.keys();
        shipped = RawNames.text(slot.shared.shipment.directory()) + "/";
        directory = new WorkDir(slot.folder.resolve("work"), slot.shared.shipment);
        checkpoints = new CheckpointFiles(
                RawNames.resolve(slot.folder, directory.path()),
                slot.shared.shipment,
                program.checkpointing().patterns());
    }

    /** Runs the program on the inputs, which are in place. Leaves none of the attempt's processes. */
    abstract void execute(ProgramCall call) throws IOException, InterruptedException;

    /** The command that makes one call on the user's terminal, in the directory. */
    abstract List<String> debugWords(Placeholders files) throws IOException;

    /** What happens in the directory once it is ready. */
    interface Execution {
        void of(ProgramCall call) throws IOException, InterruptedException;
    }

    @Override
    public final List<List<AttemptOutput>> run(Placeholders files, AttemptControl control, AttemptFindings findings)
            throws IOException, InterruptedException {
        return run(files, control, findings, this::execute);
    }

    final List<List<AttemptOutput>> run(
            Placeholders files, AttemptControl control, AttemptFindings findings, Execution execution)
            throws IOException, InterruptedException {
        CallOutputs outputs = new CallOutputs(program, files);
        latestFolders.clear();
        List<CallUnit> units = files.input().units();
        for (int i = 0; i < units.size(); i++) {
            latestFolders.put(units.get(i).number(), outputs.folders(i));
        }
        String problem = files.problemWith(keys).orElse(null);
        if (problem == null) {
            problem = directory.prepare(files.input().members(), this::place, outputs.folders());
        }
        if (problem != null) {
            findings.fail(Cause.BAD_INPUT, problem);
            return List.of();
        }
        findings.stdoutIsOutput = program.stdoutIsOutput();
        Spool stdout = findings.stdoutIsOutput ? slot.spool() : null;
        restore(control.checkpoint, program.recipe().lastStdout() ? null : stdout);
        slot.shared.throwIfInterrupted();
        execution.of(new ProgramCall(files, directory.path(), outputs, control, findings, (stream, bytes, count) -> {
            findings.log(stream, bytes, count);
            if (stream == 0 && stdout != null) {
                stdout.write(bytes, 0, count);
            }
        }));
        control.endInterrupts();
        Map<String, AttemptOutput> written = directory.scan();
        if (stdout != null) {
            stdout.finish();
        }
        findings.changedShipped = directory.changedShipped();
        if (program.checkpointing().wanted() && (findings.saving.mayHaveSaved || findings.saving.outlastedGrace)) {
            takeCheckpoint(files, program.recipe().lastStdout() ? null : stdout, findings);
        }
        return findings.failure == null ? outputs.gather(written, directory, stdout, findings) : List.of();
    }

    private void place(CallUnit.Member input, Path place) throws IOException {
        if (!input.link().isEmpty()) {
            Files.createSymbolicLink(place, RawNames.resolve(place, input.link()));
            return;
        }
        if (input.attributes().folder()) {
            try (Spool spool = Scratch.spoolIn(slot.folder);
                    InputStream tar = UnreadInput.fetch(input.bytes(), spool).open()) {
                Trees.unpack(tar, place);
            }
            return;
        }
        save(input.bytes(), place);
        FileStatus.give(
                place, input.attributes().modifiedMillis(), input.attributes().runnable());
    }

    /** The exit code that an attempt on the user's terminal comes to. */
    int debugExitCode(int ofProcess) throws IOException {
        return ofProcess;
    }

    private void restore(List<CheckpointPack.Entry> checkpoint, @Nullable Spool stdout) throws IOException {
        for (CheckpointPack.Entry entry : checkpoint) {
            if (entry.kind() != CheckpointPack.Kind.STDOUT) {
                checkpoints.restore(entry, place -> save(bytesOf(entry), place));
            } else if (stdout != null) {
                UnreadInput.fetch(bytesOf(entry), stdout);
            }
        }
    }

    /** What was printed goes with it, so that the output is that of an unbroken run. */
    private void takeCheckpoint(Placeholders files, @Nullable Spool stdout, AttemptFindings findings)
            throws IOException {
        List<CheckpointPack.Entry> entries = checkpoints.find(files);
        boolean killed = findings.signal != 0 || findings.exitCode > 128;
        if (findings.exitCode == 0 && entries.stream().noneMatch(entry -> entry.kind() == CheckpointPack.Kind.FILE)) {
            findings.saving.discard = Discard.FINISHED;
        } else if (stdout != null && !findings.stdout.isEmpty() && findings.exitCode != Checkpointing.SAVED) {
            findings.saving.discard = Discard.PRINTED;
        } else if (findings.saving.mayHaveSaved
                && killed
                && checkpoints.mayBeTorn(entries, findings.saving.openFiles)) {
            findings.saving.discard = Discard.TORN;
        } else if (findings.saving.mayHaveSaved) {
            if (stdout != null) {
                entries.add(
                        new CheckpointPack.Entry(CheckpointPack.Kind.STDOUT, "", "", 0, stdout.size(), stdout::open));
            }
            findings.saving.checkpoint = entries;
        }
    }

    private static IOConsumer<OutputStream> bytesOf(CheckpointPack.Entry entry) {
        return out -> {
            try (InputStream in = entry.bytes().get()) {
                in.transferTo(out);
            }
        };
    }

    private void save(IOConsumer<OutputStream> bytes, Path place) throws IOException {
        try (Spool spool = Scratch.spoolIn(slot.folder)) {
            UnreadInput.fetch(bytes, spool).saveAs(place);
        }
    }

    /** The command itself, as a shell line. */
    abstract String command(Placeholders files);

    @Override
    public final String commandLine(Placeholders files) {
        List<String> known = files.input().units().size() == 1 ? latestFolders.get(files.number()) : null;
        List<String> folders = known != null ? known : new OutputMatcher(program, files).folders();
        String setup = program.recipe().setup();
        return (setup.isEmpty()
                        ? ""
                        : "cd " + ShellWords.quote(program.start().directory()) + " && eval " + ShellWords.quote(setup)
                                + " && cd - >/dev/null && ")
                + (folders.isEmpty() ? "" : "mkdir -p -- " + ShellWords.join(folders) + " && ")
                + command(files);
    }

    /** In a sweep, what goes in front of a command to give it its seed. */
    final String seedByHand(Placeholders files) {
        return program.parameters().isEmpty()
                ? ""
                : "export " + Environment.SEED + "=" + files.seed().orElseThrow() + " && ";
    }

    /** The words as a user would type them, with the settings of {@code --env} in front. */
    final String byHand(List<String> argv) {
        List<String> words = new ArrayList<>();
        if (!program.recipe().env().isEmpty()) {
            words.add("env");
        }
        program.recipe().env().forEach((key, value) -> words.add(key + "=" + value));
        String found = slot.shared.find(argv.get(0));
        words.add(
                found.startsWith(shipped)
                        ? found.substring(shipped.length())
                        : found.startsWith("/") ? argv.get(0) : found);
        words.addAll(argv.subList(1, argv.size()));
        return (slot.shared.container == null ? "" : slot.shared.container.byHand()) + ShellWords.join(words);
    }

    @Override
    public final void clear() {
        directory.clear();
    }
}
