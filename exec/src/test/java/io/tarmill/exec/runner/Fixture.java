package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.os.ProcessTable;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.ship.Shipment;
import io.tarmill.store.fs.KernelFiles;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Recipe;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A user's directory, a scratch folder, and short ways to run a program from there. */
@Timeout(120)
public abstract class Fixture {
    /** An attempt, read out and closed. */
    public record Ran(Attempt attempt, Map<String, String> outputs) {
        Cause failure() {
            return attempt.failure().orElse(null);
        }

        public String stdout() {
            assertThat(failure()).as(attempt.detail()).isNull();
            return outputs.get("stdout");
        }

        String stderr() {
            return new String(attempt.stderrLog(), UTF_8);
        }
    }

    @TempDir
    Path temp;

    public Path home;
    public Path scratch;
    final Map<String, String> inherited = new HashMap<>(System.getenv());
    public final List<String> files = new ArrayList<>();
    public final List<String> archives = new ArrayList<>();
    private final List<Launcher> launchers = new ArrayList<>();

    @BeforeEach
    void makeFolders() throws IOException {
        home = Files.createDirectories(temp.resolve("users/home"));
        scratch = temp.resolve("scratch");
    }

    @AfterEach
    void closeLaunchers() {
        launchers.forEach(Launcher::close);
    }

    public static Program shell(String line) {
        // The comment takes the name that would be appended.
        return Program.of(Recipe.Kind.SHELL, line + " # {}");
    }

    public static Program command(String... words) {
        return Program.of(Recipe.Kind.COMMAND, words);
    }

    public static List<Recipe.Output> outputs(String... options) {
        return Stream.of(options)
                .map(option -> Program.parseOutput(option, false))
                .toList();
    }

    public static UnaryOperator<Recipe> declaring(List<Recipe.Output> outputs) {
        return old -> old.withOutputs(outputs, old.stdout());
    }

    public static UnaryOperator<Recipe> stdin() {
        return old -> new Recipe(
                old.kind(),
                old.words(),
                old.outputs(),
                old.stdout(),
                true,
                old.pipefail(),
                false,
                false,
                old.env(),
                old.args(),
                false,
                List.of(),
                "",
                "");
    }

    static UnaryOperator<Recipe> pipefail() {
        return old -> new Recipe(
                old.kind(),
                old.words(),
                old.outputs(),
                old.stdout(),
                old.stdin(),
                true,
                false,
                false,
                old.env(),
                old.args(),
                false,
                List.of(),
                "",
                "");
    }

    static UnaryOperator<Recipe> noPipefail() {
        return old -> new Recipe(
                old.kind(),
                old.words(),
                old.outputs(),
                old.stdout(),
                old.stdin(),
                false,
                true,
                false,
                old.env(),
                old.args(),
                false,
                List.of(),
                "",
                "");
    }

    public static UnaryOperator<Recipe> env(Map<String, String> variables) {
        return old -> old.withEnv(variables);
    }

    public Path write(String name, String text) throws IOException {
        Path file = home.resolve(name).normalize();
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
        if (text.startsWith("#!")) {
            Files.setPosixFilePermissions(file, FileTrees.PRIVATE);
        }
        return file;
    }

    public Shipment ship(Program program) throws IOException {
        return Shipment.of(program, files, archives, home);
    }

    public Launcher launch(Program program) throws IOException {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        ship(program).writeTo(stream);
        Launcher launcher = new Launcher(
                program,
                new ByteArrayInputStream(stream.toByteArray()),
                scratch,
                new AtomicInteger()::incrementAndGet,
                inherited);
        launchers.add(launcher);
        return launcher;
    }

    public Ran run(Program program) throws Exception {
        Launcher launcher = launch(program);
        launcher.check();
        return run(launcher, "d/in.txt", "one two\n");
    }

    public static Ran run(Launcher launcher, String name, String content) throws IOException, InterruptedException {
        try (Attempt attempt =
                launcher.run(List.of(CallUnit.ofFile(7, name, out -> out.write(content.getBytes(UTF_8)))))) {
            Map<String, String> outputs = new LinkedHashMap<>();
            for (AttemptOutput output : attempt.outputs(0)) {
                try (InputStream in = output.open()) {
                    byte[] bytes = in.readAllBytes();
                    assertThat(output.size()).isEqualTo(bytes.length);
                    outputs.put(output.name(), new String(bytes, UTF_8));
                }
            }
            return new Ran(attempt, outputs);
        }
    }

    /** Runs so many files at once, each holding its own number. */
    static List<Ran> runTogether(Launcher launcher, int count) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(count);
        try {
            List<Callable<Ran>> calls = new ArrayList<>();
            IntStream.range(0, count).forEach(i -> calls.add(() -> run(launcher, "f" + i, "" + i)));
            List<Ran> results = new ArrayList<>();
            for (Future<Ran> future : pool.invokeAll(calls)) {
                results.add(future.get());
            }
            return results;
        } finally {
            pool.shutdownNow();
        }
    }

    static ProcessHandle watchdogOf(ProcessHandle jvm) {
        return jvm.children()
                .filter(child ->
                        KernelFiles.text("/proc/" + child.pid() + "/cmdline").contains("tarmill-watchdog"))
                .findFirst()
                .orElseThrow();
    }

    /** Those of the processes, whose ids the text lists, that are alive. */
    static List<String> alive(String pids) {
        assertThat(pids).isNotBlank();
        return Stream.of(pids.strip().split("\\s+"))
                .filter(pid -> ProcessTable.parse(KernelFiles.text("/proc/" + Integer.parseInt(pid) + "/stat")) != null)
                .toList();
    }
}
