package io.tarmill.pipeline.launch;

import io.tarmill.exec.os.CommandOutput;
import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.program.Environment;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.workspace.LaunchedWorkers;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Workers as jobs of a scheduler. They are known by their name, so a later run finds those of one that was killed. */
abstract class BatchQueue implements LaunchMethod {
    private static final long ANSWER_SECONDS = 120;

    /** What a client needs to find its scheduler. Programs do not get these, but the user's own commands have them. */
    private static final Pattern OF_THE_CLIENT =
            Pattern.compile("SGE_(QMASTER_PORT|EXECD_PORT|CLUSTER_NAME|CERTFILE|KEYFILE)"
                    + "|SLURM_(CLUSTERS|CONF_SERVER|JWT|SACK_.*)");

    /** These would hide jobs from the listing, or spare them when they are cancelled. */
    private static final Pattern FILTERS = Pattern.compile("(SQUEUE|SCANCEL)_.*");

    final List<String> words;
    final String name;
    final WorkerCommand worker;

    BatchQueue(List<String> words, String name, WorkerCommand worker) {
        this.words = words;
        this.name = name;
        this.worker = worker;
    }

    /** Absent unless the words begin with a scheduler's program. */
    static Optional<BatchQueue> of(List<String> words, String name, WorkerCommand worker, Consumer<String> notes) {
        return switch (SlashPaths.base(words.get(0))) {
            case "sbatch" -> Optional.of(new SlurmQueue(words, name, worker, notes));
            case "qsub" -> Optional.of(new GridEngineQueue(words, name, worker));
            default -> Optional.empty();
        };
    }

    LaunchedWorkers.Queue stored() {
        return new LaunchedWorkers.Queue(words.get(0), name, cluster());
    }

    /** The options that lead the scheduler's other programs to the same cluster. */
    List<String> cluster() {
        return List.of();
    }

    @Override
    public Path log(String id) {
        return worker.folder().resolve(name + "-" + id + ".log");
    }

    /** Refuses the options with which one submission is not one job that is answered at once. */
    void refuseOptions(String pattern) {
        words.stream().filter(word -> word.matches(pattern)).findFirst().ifPresent(option -> {
            throw TarmillException.usage(
                    "--launch submits each worker by itself, and follows it. Leave out " + option + ".");
        });
    }

    /** Submits the worker, with the user's words between the two lists of options. Returns the job's id. */
    String submit(List<String> defaults, List<String> needed) throws IOException {
        List<String> command = new ArrayList<>(words);
        command.addAll(1, defaults);
        command.addAll(needed);
        String said = run(command, "#!/bin/sh\nexec " + ShellWords.join(worker.words()) + "\n");
        return said.lines()
                .map(line -> line.strip().replaceFirst(";.*", ""))
                .filter(line -> line.matches("\\d+"))
                .findFirst()
                .orElseThrow(() -> new IOException("it gave no job id, but: " + said.strip()));
    }

    /** Runs one of the scheduler's other programs, from the same folder. */
    String ask(String program, List<String> arguments) throws IOException {
        String folder = words.get(0).substring(0, words.get(0).lastIndexOf('/') + 1);
        return run(
                Stream.of(List.of(folder + program), cluster(), arguments)
                        .flatMap(List::stream)
                        .toList(),
                "");
    }

    static String run(List<String> command, String stdin) throws IOException {
        ProcessBuilder builder = WorkerCommand.asUser(command);
        // What this run was allocated says nothing of the worker's job, which inherits the environment.
        Set<String> own = Environment.clean(builder.environment()).keySet();
        builder.environment()
                .keySet()
                .removeIf(key -> own.contains(key)
                        ? FILTERS.matcher(key).matches()
                        : !OF_THE_CLIENT.matcher(key).matches());
        builder.environment().keySet().removeAll(Gpus.VARIABLES);
        CommandOutput said = CommandOutput.of(builder, stdin, ANSWER_SECONDS);
        if (said.exitCode() != 0) {
            throw new IOException(
                    StringUtils.defaultIfBlank((said.err() + said.out()).strip(), "exit code " + said.exitCode()));
        }
        return said.out();
    }
}
