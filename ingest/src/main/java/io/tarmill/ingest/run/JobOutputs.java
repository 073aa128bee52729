package io.tarmill.ingest.run;

import io.tarmill.source.archive.MemberName;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.PartNames;
import io.tarmill.source.listing.Source;
import io.tarmill.store.TarmillException;
import io.tarmill.store.Upstream;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;

/** The outputs of a job's done files as a source. They are read from its packs. */
final class JobOutputs {
    private final String work;
    private final Job job;
    private final String output;
    private final PackReader packs;

    private JobOutputs(String work, Job job, String output) {
        this.work = work;
        this.job = job;
        this.output = output;
        packs = new PackReader(job.folder().storage());
    }

    /** {@code from} is {@code JOB} or {@code JOB:OUTPUT}. */
    static Source source(String given, Storage storage, String from) throws IOException {
        Workspace workspace = Workspace.open(storage);
        String[] names = from.split(":", 2);
        JobFolder folder = workspace.job(names[0]);
        JobSpec spec = folder.spec().orElse(null);
        if (spec == null) {
            throw TarmillException.usage(given + " has no job " + names[0] + ". " + jobsOf(workspace));
        }
        List<String> possible = spec.recipe().possibleOutputNames();
        String output = names.length == 1 ? "" : names[1];
        if (!output.isEmpty() && !possible.isEmpty() && !possible.contains(output)) {
            throw TarmillException.usage("job " + names[0] + " in " + given + " has no output " + output
                    + ". Choose among " + String.join(", ", possible) + ".");
        }
        JobOutputs outputs = new JobOutputs(given, folder.read(), output);

        String address = MemberName.shown(storage.describe("")) + "#" + from.replace("#", "%23");
        Upstream standing = outputs.standing(spec);
        String caveat = standing == Upstream.DONE ? "" : outputs.caveat(spec);
        return new Source(Source.Kind.JOB, given, address, outputs.parts(), -1, caveat, standing);
    }

    static String jobsOf(Workspace workspace) throws IOException {
        List<String> jobs = workspace.jobNames();
        return jobs.isEmpty() ? "It has no job yet." : "Its jobs: " + String.join(", ", jobs) + ".";
    }

    /** A job stands no better than the one that gives it its inputs. */
    private Upstream standing(JobSpec spec) {
        IngestState source = job.catalog().state();
        FileCounts counts = job.counts();
        if (!source.complete()
                || counts.pending() > 0
                || job.isOutOfDate(spec)
                || source.upstream() == Upstream.UNFINISHED) {
            return Upstream.UNFINISHED;
        }
        return counts.failed() > 0 ? Upstream.FAILED : source.upstream();
    }

    private String caveat(JobSpec spec) {
        int stale = job.stale(spec.shipping().version()).cardinality();
        FileCounts counts = job.counts();
        IngestState source = job.catalog().state();
        return "job " + job.folder().name() + " in " + work + " is incomplete: " + Words.number(counts.pending())
                + " pending, " + Words.number(counts.failed()) + " failed"
                + (stale == 0 ? "" : ", " + Words.number(stale) + " stale")
                + (source.complete() ? "" : ", and its source is not read to its end")
                + (source.upstream() == Upstream.DONE ? "" : ", and so was the job before it");
    }

    /** They are kept encoded, since there may be millions. */
    private List<Part> parts() throws IOException {
        ResultReader results = new ResultReader(job.folder().storage());
        List<byte[]> encoded = new ArrayList<>();
        List<String> packOf = new ArrayList<>();
        for (Iterator<ResultRef> refs = job.results().iterator(); refs.hasNext(); ) {
            ResultRef ref = refs.next();
            for (Result.Stored each : results.read(ref).outputs()) {
                if (output.isEmpty() || each.name().equals(output)) {
                    Encoder out = new Encoder().text(ref.name() + "/" + each.name());
                    each.extent().writeTo(out);
                    encoded.add(out.toBytes());
                    packOf.add(ref.pack());
                }
            }
        }
        return PartNames.view(encoded.size(), index -> {
            Decoder in = new Decoder(encoded.get(index));
            return part(in.text(), Extent.read(packOf.get(index), in));
        });
    }

    private Part part(String name, Extent extent) {
        return new Part(MemberName.memberOf(name), name, new Output(name, extent), false);
    }

    private final class Output implements SourceFile {
        private final String name;
        private final Extent extent;

        Output(String name, Extent extent) {
            this.name = name;
            this.extent = extent;
        }

        @Override
        public String shown() {
            return name + " in " + work;
        }

        @Override
        public String address() {
            return name;
        }

        @Override
        public boolean isListed() {
            return true;
        }

        @Override
        public Version version() {
            return new Version(extent.size(), Integer.toString(extent.crc()));
        }

        @Override
        public InputStream read(long offset, long length) {
            return SourceFailure.reading(shown(), SourceFailure.calling(shown(), () -> {
                InputStream in;
                synchronized (packs) {
                    in = packs.open(extent);
                }
                IOUtils.skipFully(in, offset);
                return BoundedInputStream.builder()
                        .setInputStream(in)
                        .setMaxCount(length)
                        .get();
            }));
        }
    }
}
