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
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.Sample;
import io.tarmill.store.workspace.StoredShipments;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What {@code export} is asked to write, and where. */
public record ExportRequest(WorkspaceQueries of) {
    public Export export() throws IOException {
        of.request().atMostOne(Flag.INPUTS, Flag.AS_WRITTEN);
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
        return export.to(target);
    }

    /** Unpacks the program's shipped files into an empty folder, and returns the one below it that it would run in. */
    public String exportShipped(String folder) throws IOException {
        JobSpec spec = of.spec();
        if (!of.request().has(Flag.INPUTS)
                || folder.contains("://")
                || !of.request().storage(folder).children("").isEmpty()) {
            throw TarmillException.usage("--shipped needs --inputs, and an empty or new folder on this machine.");
        }
        try (InputStream in = StoredShipments.open(
                of.workspace().storage(),
                of.job().folder().shipment(spec.shipping().version()))) {
            return UnpackedShipment.unpack(in, Path.of(folder)).directory().toString();
        }
    }
}
