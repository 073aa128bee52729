package io.tarmill.aggregate.reducer;

import io.tarmill.aggregate.io.ContentKeys;
import io.tarmill.aggregate.typed.ParquetRowWriter;
import io.tarmill.exec.ship.ClassPathDigest;
import io.tarmill.store.fs.Place;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.tables.JsonText;
import io.tarmill.tables.ReadOptions;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;

/**
 * All that a task needs to know of the job.
 *
 * @param reducers HOW by output, in the order of a partial's sections
 * @param shipment where the files of the user's own reducers are stored; empty if there are none
 * @param identity changes with anything that could change what the reducers make of an output
 * @param instance tells the aggregators of one JVM apart
 * @param timeoutMillis the longest that one call of a command may take, or 0
 */
public record ReducerSetup(
        Place place,
        String partialsFolder,
        String aggregatesFolder,
        SortedMap<String, String> reducers,
        String shipment,
        String identity,
        String instance,
        String scratch,
        long timeoutMillis)
        implements Serializable {
    /** Raise this when a built-in reducer or the form of a partial changes. */
    private static final String VERSION = "3";

    public static ReducerSetup of(JobFolder folder, JobSpec spec, Path scratch) throws IOException {
        SortedMap<String, String> reducers = new TreeMap<>(spec.reducers());
        String shipment = ReducerShipment.store(folder, spec.reducersShipping(), reducers);
        List<String> identity = new ArrayList<>(List.of(VERSION, SlashPaths.base(shipment)));
        reducers.forEach((output, how) -> identity.addAll(List.of(output, how)));
        identity.addAll(ReducerShipment.unshippedFiles(reducers));
        return new ReducerSetup(
                folder.storage().place(),
                folder.path(spec.sample() == null ? "partials" : "sample-partials"),
                folder.path(spec.aggregatesFolder()),
                reducers,
                shipment,
                ContentKeys.of(identity),
                UUID.randomUUID().toString(),
                scratch.toAbsolutePath().toString(),
                spec.reduceTimeoutMillis());
    }

    /** The same, with what its classes take from the class path in its identity. It loads those that are shipped. */
    public ReducerSetup withClassPath() throws IOException {
        List<String> parts = new ArrayList<>(List.of(identity));
        for (String name : classNames()) {
            ClassPathDigest.of(name, ReducerFiles.of(this).classes()).ifPresent(parts::add);
        }
        String whole = parts.size() == 1 ? identity : ContentKeys.of(parts);
        return new ReducerSetup(
                place, partialsFolder, aggregatesFolder, reducers, shipment, whole, instance, scratch, timeoutMillis);
    }

    /** HOW, by the name of the aggregate's file. */
    public Map<String, String> byFile() {
        return Reducers.byFile(reducers);
    }

    public Partials partials() throws IOException {
        return new Partials(place.storage(), partialsFolder, reducers.size());
    }

    public boolean allBuiltIn() {
        return reducers.values().stream().allMatch(Reducers::isBuiltIn);
    }

    /** How many partials the driver may join. A command may be installed on the executors only. */
    public int topWidth() {
        return reducers.values().stream().anyMatch(how -> how.startsWith(Reducers.COMMAND)) ? 1 : Folding.FAN_IN;
    }

    /** The driver's scratch folder where this machine has it too. */
    Path localScratch() {
        Path folder = Path.of(scratch);
        return Files.isDirectory(folder) && Files.isWritable(folder)
                ? folder
                : Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** One for each reducer. */
    public List<Folding> foldings() throws IOException {
        Path folder = localScratch();
        // Every core may be folding for every reducer at once; together they get a quarter of the heap.
        Runtime jvm = Runtime.getRuntime();
        long share = jvm.maxMemory() / 4 / jvm.availableProcessors() / Math.max(reducers.size(), 1);
        long memory = Math.max(1 << 20, Math.min(share, 64 << 20));
        List<Folding> foldings = new ArrayList<>();
        for (Map.Entry<String, String> reducer : reducers.entrySet()) {
            String how = reducer.getValue();
            foldings.add(
                    switch (how.split(":", 2)[0]) {
                        case "concat" ->
                            new AppendFolding(
                                    folder, (source, out) -> source.bytes().transferTo(out));
                        case "jsonl" -> new AppendFolding(folder, JsonText::copyAsLines);
                        case "csv" -> new TableFolding(ReadOptions.parse(how), folder);
                        case "parquet" -> new TypedFolding(ReadOptions.parse(how), folder, ParquetRowWriter::new);
                        case "sum", "stats" -> new KeyedFolding(ReadOptions.parse(how), folder, memory);
                        default ->
                            how.startsWith(Reducers.COMMAND)
                                    ? new CommandFolding(reducer.getKey(), how, ReducerFiles.of(this), folder)
                                    : ClassFolding.load(
                                            how, ReducerFiles.of(this).classes());
                    });
        }
        return foldings;
    }

    List<String> classNames() {
        return reducers.values().stream()
                .filter(how -> how.startsWith(Reducers.CLASS))
                .map(how -> how.substring(Reducers.CLASS.length()))
                .toList();
    }
}
