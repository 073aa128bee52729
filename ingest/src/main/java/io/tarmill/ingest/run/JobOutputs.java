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
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.JoinedStreams;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.pack.TarHeaders;
import io.tarmill.store.result.OutputKind;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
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
        if (!output.isEmpty()
                && !possible.isEmpty()
                && !possible.contains(output)
                && !spec.recipe().hasInFolder(output)) {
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
            Result result = results.read(ref);
            Result.Stored latest = null;
            for (Result.Stored each : result.outputs()) {
                if (output.isEmpty()
                        ? latest == null || !latest.holds(each.name())
                        : each.name().equals(output)) {
                    latest = each;
                    encoded.add(encode(
                            ref.name() + "/" + each.name(),
                            each.isFolder() ? result.outputsAt(each.name()) : List.of(each)));
                    packOf.add(ref.pack());
                }
            }
        }
        return PartNames.view(encoded.size(), index -> {
            Decoder in = new Decoder(encoded.get(index));
            String name = in.text();
            boolean folder = in.integer() == 1;
            List<Member> members = new ArrayList<>();
            while (in.hasMore()) {
                members.add(new Member(in.text(), OutputKind.valueOf(in.text()), Extent.read(packOf.get(index), in)));
            }
            return new Part(MemberName.memberOf(name), name, new Output(name, folder, members), false);
        });
    }

    /** A file, or a folder and then all in it. */
    private static byte[] encode(String name, List<Result.Stored> parts) {
        Result.Stored first = parts.get(0);
        Encoder out = new Encoder().text(name).number(first.isFolder() ? 1 : 0);
        for (Result.Stored part : parts.subList(first.isFolder() ? 1 : 0, parts.size())) {
            out.text(first.isFolder() ? part.name().substring(first.name().length() + 1) : "")
                    .text(part.kind().name());
            part.extent().writeTo(out);
        }
        return out.toBytes();
    }

    private record Member(String path, OutputKind kind, Extent extent) {
        byte[] header() {
            return kind.tarHeader(path, extent.size());
        }
    }

    /** A folder is given as a tar of its members. */
    private final class Output implements SourceFile {
        private final String name;
        private final boolean folder;
        private final List<Member> members;

        Output(String name, boolean folder, List<Member> members) {
            this.name = name;
            this.folder = folder;
            this.members = members;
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
        public InputAttributes attributes() {
            return folder ? InputAttributes.FOLDER : SourceFile.super.attributes();
        }

        @Override
        public Version version() {
            if (!folder) {
                return new Version(
                        members.get(0).extent().size(),
                        Integer.toString(members.get(0).extent().crc()));
            }
            long size = 2L * TarHeaders.BLOCK;
            long hash = 0;
            for (Member member : members) {
                size += member.header().length
                        + member.extent().size()
                        + TarHeaders.padding(member.extent().size());
                hash = Hashes.then(
                        hash, Hashes.of(member.kind() + " " + member.extent().crc() + " " + member.path()));
            }
            return new Version(size, Long.toString(hash));
        }

        @Override
        public InputStream read(long offset, long length) {
            return SourceFailure.reading(shown(), SourceFailure.calling(shown(), () -> {
                InputStream in = folder ? asTar() : open(members.get(0));
                IOUtils.skipFully(in, offset);
                return BoundedInputStream.builder()
                        .setInputStream(in)
                        .setMaxCount(length)
                        .get();
            }));
        }

        private InputStream asTar() {
            List<IOSupplier<InputStream>> pieces = new ArrayList<>();
            for (Member member : members) {
                pieces.add(() -> new ByteArrayInputStream(member.header()));
                pieces.add(() -> open(member));
                pieces.add(() -> new ByteArrayInputStream(
                        new byte[TarHeaders.padding(member.extent().size())]));
            }
            pieces.add(() -> new ByteArrayInputStream(new byte[2 * TarHeaders.BLOCK]));
            return new JoinedStreams(pieces.iterator());
        }

        private InputStream open(Member member) throws IOException {
            synchronized (packs) {
                return packs.open(member.extent());
            }
        }
    }
}
