package io.tarmill.aggregate.fold;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.aggregate.io.GuardedInputStream;
import io.tarmill.aggregate.reducer.Folding;
import io.tarmill.aggregate.reducer.HeadersInDoubt;
import io.tarmill.aggregate.reducer.TypedFolding;
import io.tarmill.aggregate.typed.RowWriter;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.InputRow;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.tables.BadOutput;
import io.tarmill.tables.OutputFile;
import io.tarmill.tables.ReadOptions;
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
import java.util.concurrent.Future;
import org.apache.commons.io.function.IOConsumer;

/** Feeds stored outputs to reducers. */
public final class OutputFolds {
    private static final String AS_REDUCER = ". Give that to `tarmill aggregate` as the output's reducer.";

    private OutputFolds() {}

    /** The verdict on each done file whose header is among those in doubt. */
    static List<Verdicts.Rejection> rejections(Job job, HeadersInDoubt doubt, String how) throws IOException {
        ReadOptions options = ReadOptions.parse(how);
        ResultReader reader = new ResultReader(job.folder().storage());
        List<Verdicts.Rejection> rejections = new ArrayList<>();
        for (ResultRef ref : job.results().toList()) {
            add(reader, ref, reader.read(ref), doubt.output, table -> {
                if (HeadersInDoubt.concerns(table, options)) {
                    rejections.add(new Verdicts.Rejection(ref.unit(), ref.pack(), doubt.verdict()));
                }
            });
        }
        return rejections;
    }

    /**
     * Writes one output of these units as a table, read and typed as by the reducer {@code parquet}. It needs no
     * Spark.
     */
    public static void writeRows(
            Job job, int[] units, String output, RowWriter.Format format, Path scratch, OutputStream out)
            throws IOException {
        String how = job.folder()
                .spec()
                .map(spec -> spec.reducers().get(output))
                .filter(stored -> stored.matches("(?s)(csv|parquet):.*"))
                .orElse("parquet");
        Folding folding = new TypedFolding(ReadOptions.parse(how), scratch, format);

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
                        addAll(job, some, output, fold);
                        fold.save(part);
                        return true;
                    }
                }));
            }
            for (Future<Boolean> fold : folds) {
                Threads.result(fold);
            }
            folding.render(
                    parts.stream().<Folding.Partial>map(part -> part::open).toList(), out);
        } catch (HeadersInDoubt e) {
            throw TarmillException.usage(e.in(output).verdict() + AS_REDUCER);
        } finally {
            parts.forEach(Spool::close);
        }
    }

    private static void addAll(Job job, int[] units, String output, Folding.Fold fold) throws IOException {
        ResultReader reader = new ResultReader(job.folder().storage());
        for (int unit : units) {
            ResultRef ref = job.outputs(unit).orElseThrow();
            Result result = reader.read(ref);
            try {
                add(reader, ref, result, output, fold::add);
            } catch (BadOutput e) {
                throw TarmillException.usage(Words.printable(result.name()) + " gives no rows: " + e.verdict(output)
                        + (ReadOptions.suggestedIn(e.verdict(output)).isEmpty() ? "." : AS_REDUCER));
            }
        }
    }

    /** Gives a fold one output of a result, if it has that. */
    static void add(ResultReader reader, ResultRef ref, Result result, String name, IOConsumer<OutputFile> fold)
            throws IOException {
        Optional<Result.Stored> output = result.output(name);
        if (output.isEmpty()) {
            if (result.outputs().stream()
                    .anyMatch(part -> part.holds(name) || part.name().equals(name))) {
                throw new BadOutput(0, "the folder that it has written has no such file");
            }
            return;
        }
        InputRow row = !ref.row().isEmpty()
                ? InputRow.of(ref.row().getBytes(UTF_8))
                : result.row() == null
                        ? new InputRow("", Map.of(), "")
                        : InputRow.of(reader.members().bytes(result.row()));
        OutputFile.TypedRow typedRow = row.types().isEmpty() ? null : new OutputFile.TypedRow(row.json(), row.types());
        String types = output.get().types(reader.members());
        try (InputStream stored = reader.members().open(output.get().extent())) {
            GuardedInputStream bytes = new GuardedInputStream(stored);
            try {
                fold.accept(new OutputFile(
                        ref.unit(),
                        result.name(),
                        output.get().extent().size(),
                        bytes,
                        row.columns(),
                        typedRow,
                        types));
            } catch (BadOutput e) {
                bytes.verify();
                throw e;
            }
            bytes.verify();
        }
    }
}
