package io.tarmill.aggregate.fold;

import io.tarmill.aggregate.io.GuardedInputStream;
import io.tarmill.aggregate.parse.BadOutput;
import io.tarmill.aggregate.parse.OutputFile;
import io.tarmill.aggregate.parse.ReadOptions;
import io.tarmill.aggregate.reducer.Folding;
import io.tarmill.aggregate.reducer.TypedFolding;
import io.tarmill.aggregate.typed.JsonRowWriter;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Feeds stored outputs to reducers. */
public final class OutputFolds {
    private OutputFolds() {}

    /**
     * Writes one output of these units as JSON lines, read and typed as by the reducer {@code parquet}, and returns the
     * warnings. It needs no Spark.
     */
    public static List<String> writeRows(Job job, int[] units, String output, Path scratch, OutputStream out)
            throws IOException {
        String how = job.folder()
                .spec()
                .map(spec -> spec.reducers().get(output))
                .filter(stored -> stored.matches("(?s)(csv|parquet):.*"))
                .orElse("parquet");
        Folding folding = new TypedFolding(ReadOptions.parse(how), scratch, JsonRowWriter::new);
        Map<String, String> warnings = new ConcurrentSkipListMap<>();
        int threads = Runtime.getRuntime().availableProcessors();
        List<Spool> parts = new ArrayList<>();
        try {
            List<Future<Boolean>> folds = new ArrayList<>();
            for (long at = 0; at < threads; at++) {
                int[] some = Arrays.copyOfRange(
                        units, (int) (at * units.length / threads), (int) ((at + 1) * units.length / threads));
                Spool part = Folding.spoolIn(scratch);
                parts.add(part);
                folds.add(Threads.start("rows", () -> {
                    try (Folding.Fold fold = folding.start()) {
                        addAll(job, some, output, fold, warnings);
                        fold.save(part);
                        return true;
                    }
                }));
            }
            for (Future<Boolean> fold : folds) {
                Threads.result(fold);
            }
            List<String> ofWhole = folding.render(
                    parts.stream().<Folding.Part>map(part -> part::open).toList(), out);
            return Stream.concat(warnings.values().stream(), ofWhole.stream()).toList();
        } finally {
            parts.forEach(Spool::close);
        }
    }

    private static void addAll(Job job, int[] units, String output, Folding.Fold fold, Map<String, String> warnings)
            throws IOException {
        ResultReader reader = new ResultReader(job.folder().storage());
        for (int unit : units) {
            Result result = reader.read(job.outputs(unit).orElseThrow());
            try {
                add(
                        reader,
                        unit,
                        result,
                        output,
                        fold,
                        (line, text, message) ->
                                warnings.putIfAbsent(message, result.name() + ", line " + line + ": " + message));
            } catch (BadOutput e) {
                throw TarmillException.usage(
                        Words.printable(result.name()) + " gives no rows: " + e.verdict(output) + ".");
            }
        }
    }

    /** Gives a fold one output of a result, if it has that. */
    static void add(
            ResultReader reader,
            int unit,
            Result result,
            String name,
            Folding.Fold fold,
            OutputFile.WarningSink warnings)
            throws IOException {
        Optional<Result.Part> output = result.output(name);
        if (output.isEmpty()) {
            return;
        }
        Map<String, String> row =
                result.row() == null ? Map.of() : Json.strings(reader.members().bytes(result.row()));
        try (InputStream stored = reader.members().open(output.get().extent())) {
            GuardedInputStream bytes = new GuardedInputStream(stored);
            try {
                fold.add(new OutputFile(
                        unit, result.name(), output.get().extent().size(), bytes, warnings, row));
            } catch (BadOutput e) {
                bytes.verify();
                throw e;
            }
            bytes.verify();
        }
    }
}
