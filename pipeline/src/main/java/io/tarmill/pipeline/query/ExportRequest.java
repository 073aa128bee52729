package io.tarmill.pipeline.query;

import io.tarmill.aggregate.typed.JsonRowWriter;
import io.tarmill.aggregate.typed.ParquetRowWriter;
import io.tarmill.exec.ship.UnpackedShipment;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Request;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Globs;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Software;
import io.tarmill.store.job.State;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.Sample;
import io.tarmill.store.workspace.StoredShipments;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What {@code export} is asked to write, and where. */
public record ExportRequest(WorkspaceQueries of) {
    public Export export() throws IOException {
        of.request().atMostOne(Flag.INPUTS, Flag.AS_WRITTEN, Flag.SHARDS);
        of.request().atMostOne(Flag.INPUTS, Flag.ONE_OUTPUT);
        Export.Layout layout = of.request().has(Flag.INPUTS)
                ? Export.Layout.INPUTS
                : of.request().has(Flag.AS_WRITTEN) ? Export.Layout.AS_WRITTEN : Export.Layout.OUTPUTS;
        if (layout != Export.Layout.INPUTS) {
            of.spec();
        }
        Job job = of.job();
        Predicate<String> only = Globs.orAll(of.request().all(Flag.ONLY));
        BitSet sample = of.sample().map(Sample::chosen).orElse(null);
        return new Export(
                job,
                layout,
                unit -> (sample == null || sample.get(unit) || !job.units().counts(unit))
                        && only.test(job.units().name(unit)),
                of.request().text(Flag.ONE_OUTPUT).orElse(null),
                of.sources());
    }

    /** Whether it is for one output, and in another form than files. */
    public boolean isForOneStream() {
        return Stream.of(Flag.JSON, Flag.PARQUET, Flag.WITH_TYPES).anyMatch(of.request()::has);
    }

    public void exportOneStream(OutputStream out) throws IOException {
        of.request().atMostOne(Flag.PARQUET, Flag.JSON);
        of.request().atMostOne(Flag.PARQUET, Flag.WITH_TYPES);
        Path scratch = Request.orTemp(Optional.empty());
        if (of.request().has(Flag.PARQUET)) {
            export().asRows(ParquetRowWriter::new, out, scratch);
        } else if (of.request().has(Flag.JSON)) {
            export().asRows(
                            of.request().has(Flag.WITH_TYPES) ? JsonRowWriter::withTypes : JsonRowWriter::new,
                            out,
                            scratch);
        } else {
            export().asValues(out);
        }
    }

    public Export.Written export(String folder) throws IOException {
        Export export = export();
        Storage target = of.request().storage(folder);
        if (target.stat("").filter(item -> item.kind() != Storage.Kind.FOLDER).isPresent()) {
            throw TarmillException.usage(folder + " is a file. Name a folder to export to.");
        } else if (target.describe("").equals(of.workspace().storage().describe(""))) {
            throw TarmillException.usage(folder + " is the workspace itself. Name another folder to export to.");
        }
        Optional<Long> shardBytes = of.request().bytes(Flag.SHARDS);
        if (shardBytes.filter(size -> size < 1).isPresent()) {
            throw TarmillException.usage("--shards must be more than zero. Give a size such as 1G.");
        }
        return shardBytes.isPresent() ? export.asShards(target, shardBytes.get()) : export.to(target);
    }

    /** Unpacks the program's shipped files into an empty folder, and returns the one below it that it would run in. */
    public String exportShipped(String folder) throws IOException {
        JobSpec spec = of.spec();
        if (!of.request().has(Flag.INPUTS)
                || folder.contains("://")
                || !of.request().storage(folder).children("").isEmpty()) {
            throw TarmillException.usage("--shipped needs --inputs, and an empty or new folder on this machine.");
        }
        try (InputStream in =
                StoredShipments.open(of.workspace().storage(), of.job().folder().shipment(shippedVersion(spec)))) {
            return UnpackedShipment.unpack(in, Path.of(folder)).directory().toString();
        }
    }

    /** That which made the results of the chosen units; the job's own if none has run. */
    private String shippedVersion(JobSpec spec) throws IOException {
        Job job = of.counted();
        Predicate<String> only = Globs.orAll(of.request().all(Flag.ONLY));
        Map<String, Integer> versions = new LinkedHashMap<>();
        job.numbers()
                .filter(unit -> job.state(unit) != State.PENDING
                        && only.test(job.units().name(unit)))
                .forEach(unit -> job.ledger()
                        .deciding(unit)
                        .ifPresent(entry -> versions.putIfAbsent(
                                Software.baseOf(entry.origin().version()), unit)));
        if (versions.size() > 1) {
            List<String> names = versions.values().stream()
                    .limit(2)
                    .map(job.units()::name)
                    .map(Words::printable)
                    .toList();
            throw TarmillException.usage(String.join(" and ", names)
                    + " were run with different versions of the program, and --shipped writes"
                    + " one. Choose with --only.");
        }
        return versions.keySet().stream().findFirst().orElse(spec.shipping().version());
    }
}
