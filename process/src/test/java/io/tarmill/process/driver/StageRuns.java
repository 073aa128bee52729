package io.tarmill.process.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.engine.Agent;
import io.tarmill.engine.Engine;
import io.tarmill.engine.ThreadEngine;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.ship.Shipment;
import io.tarmill.process.executor.ExecutorAgent;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.StampedFile;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.Frame;
import io.tarmill.store.pack.PackWriter;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.LiveFiles;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/** A real workspace with numbered inputs, and runs of a shell line on it with threads. */
final class StageRuns implements AutoCloseable {
    /** All inputs here lie in packs. */
    private static final InPlaceSources NO_SOURCES = new InPlaceSources() {
        @Override
        public Reader reader() {
            return new Reader() {
                @Override
                public InPlace copy(InPlace input, OutputStream out) {
                    throw new IllegalStateException();
                }

                @Override
                public void close() {}
            };
        }

        @Override
        public void check(StampedFile file) {}

        @Override
        public void close() {}
    };

    final List<String> notes = new CopyOnWriteArrayList<>();
    JobSpec.Limits limits = JobSpec.Limits.DEFAULT;
    Agent.Factory agents = ExecutorAgent::new;
    int slots = 2;
    volatile ProcessStage stage;

    /** By how much the clock that paces calls is ahead. */
    volatile long skippedMillis;

    private final long begun = System.nanoTime();

    private final Path folder;
    private final Workspace workspace;
    private final Lease inputsLease;
    private final Catalog catalog;

    StageRuns(Path folder) throws IOException {
        this.folder = folder;
        workspace = Workspace.openOrCreate(Storage.at(folder + "/work", Map.of()), "test");
        inputsLease = workspace.leaseInputs(notes::add).orElseThrow();
        catalog = workspace.catalogForWriting(inputsLease);
    }

    /** Each is called like {@code f7}, and holds its number. */
    void addInputs(int count) throws IOException {
        int first = catalog.size() + 1;
        String path = Workspace.INPUTS + "/" + first + ".tar.zst";
        Frame.Builder frame = new Frame.Builder();
        for (int number = first; number < first + count; number++) {
            byte[] bytes = (number + "\n").getBytes(UTF_8);
            frame.add("f" + number, bytes, 0, bytes.length);
        }
        List<Input> inputs = new ArrayList<>();
        try (PackWriter pack = new PackWriter(workspace.storage(), path)) {
            for (Extent extent : pack.append(frame.build())) {
                int number = first + inputs.size();
                inputs.add(new Input(number, "f" + number, "f" + number, extent, "", 0));
            }
            pack.commit(new byte[0]);
        }
        catalog.append(new Catalog.Batch(List.of(path), inputs, new IngestState(true, "", Map.of()), ""), inputsLease);
    }

    /** Says why it was halted, if it was. In the line, {@code $T} is the test's folder. */
    Optional<String> run(String line, BooleanSupplier moreInputs) throws IOException {
        return run(Recipe.of(Recipe.Kind.SHELL, "T=" + folder + "; " + line), moreInputs);
    }

    /** The function {@code f} of this code, in memory. {@code T} is the test's folder. */
    Optional<String> runFunction(String code) throws IOException {
        Programs.require("python3");
        Files.writeString(
                Files.createDirectories(folder.resolve("home")).resolve("job.py"),
                "import asyncio, ctypes, os, subprocess, sys, time\nT = '" + folder + "'\n" + code);
        return run(Recipe.of(Recipe.Kind.PYTHON, "job:f").withValues(true, List.of()), () -> false);
    }

    Optional<String> run(Recipe recipe, BooleanSupplier moreInputs) throws IOException {
        JobFolder jobFolder = workspace.job("main");
        Program program = new Program(
                recipe,
                null,
                1,
                limits.timeoutMillis() == 0 ? null : Duration.ofMillis(limits.timeoutMillis()),
                0,
                null,
                limits.batch(),
                limits.stopping(),
                limits.checkpointing(),
                0,
                limits.pacing().concurrency(),
                List.of(),
                Program.Start.in("", List.of()));
        Shipment.of(program, List.of(), List.of(), Files.createDirectories(folder.resolve("home")))
                .store(workspace.storage(), jobFolder.shipment("v"));
        try (Lease lease = jobFolder.lease(notes::add);
                Engine engine = new ThreadEngine(slots, agents)) {
            Job job = jobFolder.over(catalog, jobFolder.ledgerForWriting(lease));
            PackAdoption.run(job, lease, limits.maxAttempts(), notes::add);
            jobFolder.save(new JobSpec(
                    program.recipe(),
                    new JobSpec.Shipping("", List.of(), List.of(), "python3", "v"),
                    limits,
                    Map.of(),
                    "",
                    0,
                    null,
                    null,
                    null));
            Assignment assignment = new Assignment(
                    workspace.storage().place(),
                    jobFolder.results(),
                    jobFolder.checkpoints(),
                    LiveFiles.of(jobFolder).folder(),
                    program,
                    jobFolder.shipment("v"),
                    "v",
                    folder + "/scratch",
                    null,
                    Set.of(),
                    List.of(),
                    NO_SOURCES,
                    false,
                    null);
            stage = new ProcessStage(
                    job,
                    limits,
                    assignment,
                    lease,
                    new ProcessStage.Setting(
                            engine,
                            true,
                            unit -> true,
                            ready -> {},
                            software -> "",
                            "",
                            () -> skippedMillis + (System.nanoTime() - begun) / 1_000_000,
                            notes::add,
                            detail -> {}));
            return stage.run(moreInputs, () -> {});
        }
    }

    Optional<String> run(String line) throws IOException {
        return run(line, () -> false);
    }

    /** As it is stored. */
    Job job() throws IOException {
        return workspace.job("main").read();
    }

    /** What the done units have printed, in their order. */
    String printed() throws IOException {
        return outputs("stdout");
    }

    String outputs(String name) throws IOException {
        ResultReader reader = new ResultReader(workspace.storage());
        StringBuilder all = new StringBuilder();
        for (ResultRef result : job().results().toList()) {
            all.append(new String(
                    reader.members()
                            .bytes(reader.read(result)
                                    .output(name)
                                    .orElseThrow()
                                    .extent()),
                    UTF_8));
        }
        return all.toString();
    }

    List<Integer> attempts() throws IOException {
        Job job = job();
        return job.numbers().mapToObj(job.ledger()::attempts).toList();
    }

    @Override
    public void close() throws IOException {
        inputsLease.close();
    }
}
