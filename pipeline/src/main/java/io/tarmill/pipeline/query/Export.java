package io.tarmill.pipeline.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.aggregate.fold.OutputFolds;
import io.tarmill.aggregate.typed.RowWriter;
import io.tarmill.exec.workdir.Scratch;
import io.tarmill.pipeline.query.LooseFiles.Loose;
import io.tarmill.pipeline.request.Request;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Span;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.State;
import io.tarmill.store.pack.TarHeaders;
import io.tarmill.store.result.OutputKind;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Writes inputs or outputs as loose files, or as one stream. */
public final class Export {
    public enum Layout {
        /** {@code <input name>/<output name>} */
        OUTPUTS,
        /** {@code <input name>} */
        INPUTS,
        /** Each output where the program wrote it; a stream as with {@link #OUTPUTS}. */
        AS_WRITTEN
    }

    /**
     * What was done.
     *
     * @param leftOut the inputs that are {@code bad-input}
     * @param notes what the user should know of the files that were in the folder before
     */
    public record Written(long files, long bytes, long leftOut, List<String> notes) {}

    private static final int NAMES_SHOWN = 10;

    private final Job job;
    private final Storage workspace;
    private final InPlaceSources sources;
    private final Layout layout;

    /** The units of a sweep or a sample sheet share inputs, and each is written once. */
    private final LongTable firstUnitOfInput = new LongTable();

    private final IntPredicate chosen;
    private final @Nullable String output;

    /** With an {@code output}, the others are left out. */
    public Export(Job job, Layout layout, IntPredicate chosen, @Nullable String output, InPlaceSources sources) {
        this.sources = sources;
        this.output = output;
        this.job = job;
        this.layout = layout;
        workspace = job.folder().storage();
        this.chosen = chosen;
    }

    /** Writes every file, or none if some would clash. Files that are already there are replaced. */
    public Written to(Storage target) throws IOException {
        int[] good = good();
        LooseFiles current = new LooseFiles(workspace, sources, good, this::currentFiles);
        ExportPaths paths = checked(current, target);
        List<String> notes =
                target.stat("").isEmpty() ? List.of() : new ExportLeftovers(target, paths).clear(formerFiles());
        Tally tally = new Tally();
        try (sources) {
            current.forEach((file, bytes) -> {
                if (file.kind() == OutputKind.FOLDER) {
                    target.makeFolder(file.path());
                    return;
                }
                try (Upload upload = target.replaceLoosely(file.path())) {
                    if (tally.add(bytes.copy(file, upload))) {
                        upload.commit();
                    }
                }
                if (file.kind() == OutputKind.RUNNABLE) {
                    target.makeRunnable(file.path());
                }
            });
        }
        return tally.written(notes);
    }

    /** Writes the same files as a tar, in the source's order. It must be possible to unpack them on {@code disk}. */
    public Written asTar(OutputStream out, Storage disk) throws IOException {
        int[] good = good();
        if (output == null || layout != Layout.OUTPUTS) {
            checked(new LooseFiles(workspace, sources, good, this::currentFiles), disk);
        }
        ResultReader reader = new ResultReader(workspace);
        Tally tally = new Tally();
        try (sources;
                LooseFiles.Bytes bytes = new LooseFiles.Bytes(reader.members(), sources.reader())) {
            for (int number : good) {
                for (Loose file : currentFiles(number, reader)) {
                    tally.add(addToTar(file, bytes, out));
                }
            }
        }
        out.write(new byte[2 * TarHeaders.BLOCK]);
        return tally.written(List.of());
    }

    /** An input that may turn out to be bad, or of another length, is read before its header is written. */
    private static long addToTar(Loose file, LooseFiles.Bytes bytes, OutputStream out) throws IOException {
        InPlace place = file.inPlace();
        long size = file.size();
        if (place == null || (size >= 0 && !(place.span() instanceof Span.ZipEntry))) {
            out.write(file.kind().tarHeader(file.path(), size));
            bytes.copy(file, out);
        } else {
            try (Spool spool = Scratch.spoolIn(Request.orTemp(Optional.empty()))) {
                size = bytes.copy(file, spool);
                if (size < 0) {
                    return size;
                }
                out.write(TarHeaders.file(file.path(), size));
                spool.writeTo(out);
            }
        }
        out.write(new byte[TarHeaders.padding(size)]);
        return size;
    }

    /** Counts what is written, from any thread. */
    private final class Tally {
        private long files;
        private long bytes;
        private long bad;

        /** Takes what {@link LooseFiles.Bytes#copy} returned, and says whether that was a file. */
        synchronized boolean add(long size) {
            files += size < 0 ? 0 : 1;
            bad += size < 0 ? 1 : 0;
            bytes += Math.max(size, 0);
            return size >= 0;
        }

        synchronized Written written(List<String> notes) {
            return new Written(files, bytes, bad + leftOut(), notes);
        }
    }

    /** Writes the outputs as WebDataset tars of at most so many bytes. */
    public Written asShards(Storage target, long mostBytes) throws IOException {
        ResultReader reader = new ResultReader(workspace);
        try (Shards shards = new Shards(target, mostBytes, reader.members())) {
            for (int number : good()) {
                ResultRef ref = job.outputs(number).orElseThrow();
                shards.add(ref.name(), chosenOutputs(reader.read(ref)));
            }
            return shards.finish();
        }
    }

    /** Writes the one output as the rows of a table. */
    public void asRows(RowWriter.Format format, OutputStream out, Path scratch) throws IOException {
        OutputFolds.writeRows(job, good(), requireNonNull(output), format, scratch, out);
    }

    /** Writes the bytes of the one output of each file, after a line of JSON that says what they are. */
    public void asValues(OutputStream out) throws IOException {
        ResultReader reader = new ResultReader(workspace);
        Recipe recipe = job.folder().spec().orElseThrow().recipe();
        boolean returned = recipe.returns().contains(output)
                || (Recipe.RESULT.equals(output) && !Recipe.RESULT.equals(recipe.stdout()));
        for (int number : good()) {
            ResultRef ref = job.outputs(number).orElseThrow();
            Result.Stored value =
                    reader.read(ref).output(requireNonNull(output)).orElse(null);
            if (value != null) {
                String types = StringUtils.defaultIfEmpty(
                        value.types(reader.members()),
                        returned && value.writtenAs().isEmpty() ? "[\"json\",\"\"]" : "[\"bytes\"]");
                out.write(("{\"file\":" + Json.quoted(ref.name()) + ",\"size\":"
                                + value.extent().size() + ",\"types\":" + types + "}\n")
                        .getBytes(UTF_8));
                reader.members().copy(value.extent(), out);
            }
        }
    }

    private long leftOut() {
        return wanted().filter(job.units()::isBad).filter(chosen).count();
    }

    private IntStream wanted() {
        return layout == Layout.INPUTS ? job.numbers() : job.numbers(State.DONE);
    }

    private int[] good() throws IOException {
        int[] good = wanted().filter(number -> !job.units().isBad(number))
                .filter(chosen)
                .toArray();
        for (int at = good.length - 1;
                at >= 0 && layout == Layout.INPUTS && !job.units().areInputs();
                at--) {
            int unit = good[at];
            job.units().get(unit).members().forEach(input -> firstUnitOfInput.put(input.number(), unit));
        }
        if (output != null && good.length > 0) {
            requireOutput(good);
        }
        return good;
    }

    /** An optional output may be absent from all. */
    private void requireOutput(int[] units) throws IOException {
        Set<String> names =
                new TreeSet<>(job.folder().spec().orElseThrow().recipe().outputNames());
        ResultReader reader = new ResultReader(workspace);
        for (int at = 0; at < units.length && !names.contains(output); at++) {
            reader.read(job.outputs(units[at]).orElseThrow()).outputs().stream()
                    .filter(part -> names.size() < NAMES_SHOWN || part.name().equals(output))
                    .forEach(part -> names.add(part.name()));
        }
        if (!names.contains(output)) {
            throw TarmillException.usage(
                    "no done file has an output " + output + ". Choose among: " + String.join(", ", names) + ".");
        }
    }

    private ExportPaths checked(LooseFiles files, Storage target) throws IOException {
        ExportPaths paths = new ExportPaths(files, target);
        paths.refuseClashes(layout == Layout.AS_WRITTEN ? ", or leave out --as-written." : ".");
        return paths;
    }

    private List<Loose> currentFiles(int number, ResultReader reader) throws IOException {
        return layout == Layout.INPUTS
                ? inputFiles(number)
                : outputs(job.outputs(number).orElseThrow(), reader);
    }

    /** What an earlier export may have written, and counts no more. */
    private LooseFiles formerFiles() throws IOException {
        IntStream all = IntStream.rangeClosed(1, job.units().size()).filter(chosen);
        if (layout == Layout.INPUTS) {
            return new LooseFiles(
                    workspace,
                    sources,
                    all.filter(number -> !job.units().counts(number)).toArray(),
                    this::currentFiles);
        }
        Set<String> packs = workspace.list(job.folder().results()).stream()
                .map(Storage.Item::path)
                .collect(Collectors.toSet());
        return new LooseFiles(
                workspace, sources, all.toArray(), (number, reader) -> formerOutputs(number, packs, reader));
    }

    private List<Loose> formerOutputs(int number, Set<String> packs, ResultReader reader) {
        boolean done = job.units().counts(number) && job.state(number) == State.DONE;
        Origin current = done ? job.ledger().outputsOf(number) : null;
        List<Loose> files = new ArrayList<>();
        for (Ledger.Entry attempt : job.ledger().history(number)) {
            Origin origin = attempt.origin();
            try {
                if (attempt.outcome().succeeded()
                        && !origin.equals(current)
                        && packs.contains(origin.pack())
                        && !job.ledger().wasFreed(attempt)) {
                    files.addAll(outputs(attempt.ref(job.units().name(number)), reader));
                }
            } catch (IOException e) {
                // Damage to a result that counts no more must not stop an export. Its files stay, and are reported.
            }
        }
        return files;
    }

    private List<Loose> inputFiles(int number) {
        return job.units().get(number).members().stream()
                .filter(input -> input.hasBytes() && input.attributes().isGivenAsFile())
                .filter(input ->
                        firstUnitOfInput.get(input.number()) == 0 || firstUnitOfInput.get(input.number()) == number)
                .map(input -> new Loose(
                        input.name(),
                        input.name(),
                        OutputKind.FILE,
                        input.attributes().sheetRow(),
                        input.extent(),
                        input.inPlace()))
                .toList();
    }

    private List<Loose> outputs(ResultRef ref, ResultReader reader) throws IOException {
        return chosenOutputs(reader.read(ref)).stream()
                .map(part -> new Loose(
                        layout == Layout.AS_WRITTEN && !part.writtenAs().isEmpty()
                                ? part.writtenAs()
                                : SlashPaths.tidy(ref.name() + "/" + part.name()),
                        ref.name(),
                        part.kind(),
                        part.extent(),
                        null))
                .toList();
    }

    private List<Result.Stored> chosenOutputs(Result result) {
        return output == null ? result.outputs() : result.outputsAt(output);
    }
}
