package io.tarmill.ingest.source;

import io.tarmill.ingest.file.SourceFailure;
import io.tarmill.ingest.file.SourceFile;
import io.tarmill.ingest.naming.MemberName;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.State;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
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
        long count = (long) outputs.job.counts().done()
                * (output.isEmpty() ? Math.max(1, spec.recipe().outputNames().size()) : 1);
        String address = MemberName.shown(storage.describe("")) + "#" + from.replace("#", "%23");
        return new Source(Source.Kind.JOB, given, address, outputs::parts, count, -1, outputs.caveat(spec));
    }

    static void refuseWorkspace(String given, Storage folder) throws IOException {
        Optional<Workspace> workspace = Workspace.find(folder);
        if (workspace.isPresent()) {
            throw TarmillException.usage(given + " is a workspace. To take a job's outputs as inputs, add --from JOB or"
                    + " --from JOB:OUTPUT. " + jobsOf(workspace.get()));
        }
    }

    private static String jobsOf(Workspace workspace) throws IOException {
        List<String> jobs = workspace.jobNames();
        return jobs.isEmpty() ? "It has no job yet." : "Its jobs: " + String.join(", ", jobs) + ".";
    }

    private String caveat(JobSpec spec) {
        int stale = job.staleCount(spec.shipping().version());
        FileCounts counts = job.counts();
        boolean read = job.catalog().state().complete();
        if (read && counts.pending() + counts.failed() + stale == 0) {
            return "";
        }
        return "job " + job.folder().name() + " in " + work + " is incomplete: " + Words.number(counts.pending())
                + " pending, " + Words.number(counts.failed()) + " failed"
                + (stale == 0 ? "" : ", " + Words.number(stale) + " stale")
                + (read ? "" : ", and its source is not read to its end");
    }

    private Iterator<Part> parts() {
        ResultReader results = new ResultReader(job.folder().storage());
        return job.numbers(State.DONE)
                .mapToObj(job::outputs)
                .flatMap(Optional::stream)
                .map(ref -> Uncheck.apply(results::read, ref))
                .flatMap(result -> result.outputs().stream()
                        .filter(each -> output.isEmpty() || each.name().equals(output))
                        .map(each -> part(result.name() + "/" + each.name(), each.extent())))
                .iterator();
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
