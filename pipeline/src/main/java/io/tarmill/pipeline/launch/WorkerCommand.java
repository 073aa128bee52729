package io.tarmill.pipeline.launch;

import io.tarmill.pipeline.pool.Lifeline;
import io.tarmill.pipeline.pool.PoolSecret;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a launched worker is started with. No secret stands in its words.
 *
 * @param folder on a shared home, for the workers' logs and options
 * @param identity stands for the workspace and the job
 */
record WorkerCommand(List<String> plainWords, Path secretFile, List<String> conf, Path folder, String identity) {
    /** So an idle worker lets itself go, also when the run has been killed. */
    private static final String IDLE_EXIT = "1m";

    static WorkerCommand of(JobFolder job, EngineRequest request) throws IOException {
        String work = job.storage().place().location();
        List<String> words = new ArrayList<>(List.of(
                Installation.requireHome("--launch")
                        .resolve("bin/tarmill")
                        .toRealPath()
                        .toString(),
                "worker",
                work,
                "--job",
                job.name(),
                "--idle-exit",
                IDLE_EXIT));
        request.scratch().ifPresent(scratch -> words.addAll(List.of("--scratch", scratch.toString())));
        Path folder = Files.createDirectories(
                Installation.userFolder().resolve("logs").toAbsolutePath());
        return new WorkerCommand(
                words,
                PoolSecret.file(request.secretFile()).toAbsolutePath(),
                request.launches().conf(),
                folder,
                work + " " + job.name());
    }

    /** For a worker that sees this machine's files. */
    List<String> words() throws IOException {
        List<String> words = new ArrayList<>(plainWords);
        words.addAll(List.of("--secret-file", secretFile.toString()));
        if (!conf.isEmpty()) {
            // A temporary file has mode 0600 from the start.
            Path made = Files.createTempFile(folder, ".options", "");
            Files.write(
                    made,
                    conf.stream()
                            .map(pair -> "--conf " + ShellWords.inQuotes(pair))
                            .toList());
            words.add("@" + Files.move(made, optionsFile(), StandardCopyOption.ATOMIC_MOVE));
        }
        return words;
    }

    /** For a worker that gets {@link #handover} on its stdin. */
    List<String> wordsWithLifeline() {
        return Stream.concat(Stream.of("env", Lifeline.VARIABLE + "=1"), plainWords.stream())
                .toList();
    }

    Lifeline handover() {
        return new Lifeline(PoolSecret.read(secretFile), conf);
    }

    /** Ten characters, which is what {@code qstat} shows of a name. */
    String nameFor(List<String> launch) {
        return "tm" + HexFormat.of().toHexDigits(Hashes.of(identity + launch), 8);
    }

    /** Has a command run in the user's own locale. */
    static ProcessBuilder asUser(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        Map<String, String> variables = builder.environment();
        String locale = variables.remove("TARMILL_USER_LC_ALL");
        if (locale != null) {
            variables.compute("LC_ALL", (key, ours) -> locale.isEmpty() ? null : locale);
        }
        return builder;
    }

    void deleteOptions() throws IOException {
        Files.deleteIfExists(optionsFile());
    }

    private Path optionsFile() {
        return folder.resolve(nameFor(List.of()) + ".options");
    }

    @Override
    public String toString() {
        return identity;
    }
}
