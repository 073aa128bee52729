package io.tarmill.aggregate.fold;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.aggregate.report.Reports;
import io.tarmill.aggregate.report.Summary;
import io.tarmill.engine.Agent;
import io.tarmill.engine.ThreadEngine;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.result.ResultWriter;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A real workspace whose results are written by hand. */
public final class TestJob implements AutoCloseable {
    private static final JobAddress ADDRESS = new JobAddress("work", "main");

    public final Path root;
    public final Job job;
    final Lease lease;
    final List<String> notes = Collections.synchronizedList(new ArrayList<>());
    final AtomicInteger tasks = new AtomicInteger();
    List<String> shippedFiles = List.of();
    long reduceTimeoutMillis;

    private final Storage storage;
    private final Lease inputsLease;
    private int packs;

    TestJob(Path root) throws IOException {
        this.root = root;
        Files.createDirectories(root.resolve("home"));
        Files.createDirectories(root.resolve("scratch"));
        storage = Storage.at(root.resolve("work").toString(), Map.of());
        Workspace workspace = Workspace.openOrCreate(storage, "data.tar.bz2");
        inputsLease = workspace.leaseInputs(notes::add).orElseThrow();
        JobFolder folder = workspace.job("main");
        lease = folder.lease(notes::add);
        job = folder.over(workspace.catalogForWriting(inputsLease), folder.ledgerForWriting(lease));
    }

    /** No file is run here, so the executor only counts. */
    private final class Counter implements Agent {
        @Override
        public void work(long task) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void countTask(int change) {
            tasks.addAndGet(Math.max(change, 0));
        }

        @Override
        public void close() {}
    }

    /** Adds inputs named f1, f2 and so on. */
    public void addInputs(int count) throws IOException {
        int known = job.catalog().size();
        addInputs(
                IntStream.rangeClosed(known + 1, known + count)
                        .mapToObj(n -> "f" + n)
                        .toList(),
                0,
                Map.of());
    }

    public void addInputs(List<String> names, int supersedes, Map<String, IngestState.Noted> noted) throws IOException {
        List<Input> inputs = new ArrayList<>();
        for (String name : names) {
            Extent nowhere = new Extent("inputs/none", 0, 0, 0, 0, 0);
            inputs.add(new Input(job.catalog().size() + inputs.size() + 1, name, name, nowhere, "", supersedes));
        }
        job.catalog().append(new Catalog.Batch(List.of(), inputs, new IngestState(true, "", noted), ""), inputsLease);
    }

    void moveToEnd(int[] inputs) throws IOException {
        job.catalog()
                .append(new Catalog.Batch(List.of(), List.of(), job.catalog().state(), ""), inputs, inputsLease);
    }

    /** Records one slice in which these inputs succeed. */
    Origin succeed(IntStream inputs, IntFunction<Map<String, String>> outputs) throws IOException {
        return record(
                "node1",
                inputs.mapToObj(n -> new Outcome(n, null, 0, "", 1000L * n, 900, 800, 1 << 20))
                        .toList(),
                outputs);
    }

    public void fail(int input, String detail) throws IOException {
        record("node1", List.of(new Outcome(input, Cause.EXIT, 1, detail, 1000, 10, 10, 1 << 20)), n -> Map.of());
    }

    public Origin record(String machine, List<Outcome> outcomes, IntFunction<Map<String, String>> outputs)
            throws IOException {
        String pack = job.folder().results() + "/1-0/" + ++packs + ".tar.zst";
        try (ResultWriter writer = new ResultWriter(storage, pack, machine, "v1")) {
            for (Outcome outcome : outcomes) {
                String name = job.catalog().get(outcome.unit()).name();
                for (Map.Entry<String, String> output :
                        outputs.apply(outcome.unit()).entrySet()) {
                    byte[] bytes = output.getValue().getBytes(UTF_8);
                    writer.addOutput(name, output.getKey(), "", bytes.length, new ByteArrayInputStream(bytes));
                }
                writer.finish(name, outcome, "true");
            }
            Origin origin = writer.commit();
            job.ledger().record(origin, outcomes, 1);
            return origin;
        }
    }

    private JobSpec save(Map<String, String> reducers) throws IOException {
        JobSpec spec = new JobSpec(
                Recipe.of(Recipe.Kind.COMMAND, "python3", "analyse.py", "{}"),
                new JobSpec.Shipping(root.resolve("home").toString(), shippedFiles, List.of(), "python3", "v1"),
                JobSpec.Limits.DEFAULT,
                reducers,
                root.resolve("home").toString(),
                reduceTimeoutMillis,
                null,
                null,
                null);
        job.folder().save(spec);
        return spec;
    }

    Reports reports(Map<String, String> reducers) throws IOException {
        return new Reports(job, save(reducers), lease, ADDRESS);
    }

    /** Begins a run. */
    Aggregator aggregator(Map<String, String> reducers) throws IOException {
        Reports reports = reports(reducers);

        Aggregator aggregator = new Aggregator(
                job,
                save(reducers),
                lease,
                ADDRESS,
                reports,
                this::recordVerdicts,
                new ThreadEngine(2, (executor, driver, gpus) -> new Counter()),
                root.resolve("scratch"),
                notes::add);
        reports.withdraw();
        recordVerdicts(aggregator.firstVerdicts());
        return aggregator;
    }

    private void recordVerdicts(Verdicts verdicts) throws IOException {
        job.ledger().useReducers(verdicts.reducers());
        verdicts.rejections().forEach(bad -> job.ledger().reject(bad.unit(), bad.pack(), bad.why()));
        job.ledger().flush();
    }

    public void aggregate(Map<String, String> reducers) throws IOException {
        try (Aggregator aggregator = aggregator(reducers)) {
            aggregator.finish();
        }
    }

    public Path file(String name) {
        return root.resolve("work/jobs/main").resolve(name);
    }

    public String text(String name) throws IOException {
        return Files.readString(file(name));
    }

    public Summary summary() throws IOException {
        return Json.parse(text("summary.json"), Summary.class);
    }

    List<Path> partials() throws IOException {
        try (Stream<Path> files = Files.list(file("partials"))) {
            return files.sorted().toList();
        }
    }

    @Override
    public void close() {
        lease.close();
        inputsLease.close();
    }
}
