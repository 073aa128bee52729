package io.tarmill.pipeline.query;

import io.tarmill.aggregate.report.Completion;
import io.tarmill.aggregate.report.JobStatus;
import io.tarmill.aggregate.report.Reports;
import io.tarmill.pipeline.request.IngestRequest;
import io.tarmill.pipeline.request.Request;
import io.tarmill.store.TarmillException;
import io.tarmill.store.Upstream;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Sample;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job of a workspace, opened by a command that only looks at it or leaves a note in it. */
public final class WorkspaceQueries {

    private final Request request;
    private final JobAddress address;
    private final Workspace workspace;
    private @Nullable Job job;
    private @Nullable List<Sample> sample;

    public WorkspaceQueries(String work, Request request) throws IOException {
        this.request = request;
        address = new JobAddress(work, request.job());
        workspace = Workspace.open(request.storage(work));
    }

    public static TarmillException noSuchJob(Workspace workspace, JobAddress address) throws IOException {
        List<String> names = workspace.jobNames();
        return TarmillException.usage(address.work() + " has no job " + address.job() + ". "
                + (names.isEmpty() || names.contains(address.job())
                        ? "Start it with `" + address.command("process") + " -- PROGRAM...`."
                        : "Choose with --job among: " + String.join(", ", names) + "."));
    }

    Request request() {
        return request;
    }

    public JobAddress address() {
        return address;
    }

    /** The job as it was when first asked for. A workspace that has only been ingested has every file pending. */
    public Job job() throws IOException {
        if (job == null) {
            JobFolder folder = workspace.job(address.job());
            if (!address.job().equals(JobAddress.DEFAULT_JOB)
                    && !workspace.jobNames().contains(address.job())) {
                throw noSuchJob(workspace, address);
            }
            job = folder.read();
        }
        return job;
    }

    /** Refuses a job that has no program. */
    public JobSpec spec() throws IOException {
        Optional<JobSpec> spec = job().folder().spec();
        if (spec.isEmpty()) {
            throw noSuchJob(workspace, address);
        }
        return spec.get();
    }

    /** That of the job's last run, if it took one. */
    public Optional<Sample> sample() throws IOException {
        if (sample == null) {
            Job read = job();
            sample = read.folder().spec().flatMap(spec -> Sample.of(read, spec)).stream()
                    .toList();
        }
        return sample.stream().findFirst();
    }

    /** The job as far as its last run was about it. */
    public Job counted() throws IOException {
        return sample().map(Sample::job).orElse(job());
    }

    /** The caller closes it. */
    public InPlaceSources sources() {
        return IngestRequest.access(request, null);
    }

    /** Why the results, as they were read, are not those of today's code on the whole source, or on its sample. */
    public Optional<String> gaps() throws IOException {
        FileCounts counts = counted().counts();
        int stale = counted().stale(spec().shipping().version()).cardinality();
        boolean read = job().catalog().state().complete();
        boolean upstreamDone = job().catalog().state().upstream() == Upstream.DONE;
        return Optional.of("job " + address.job() + " has " + Words.number(counts.failed()) + " failed, "
                        + Words.number(counts.pending()) + " pending and " + Words.number(stale) + " stale"
                        + (read ? "" : ", and its source is not read to its end")
                        + (upstreamDone ? "" : ", and the job that gives its inputs was not done"))
                .filter(gaps -> !read || !upstreamDone || counts.failed() + counts.pending() + stale > 0);
    }

    public Workspace workspace() {
        return workspace;
    }

    /** The status now. Asked again, it reads only what is new. */
    public JobStatus status() throws IOException {
        return JobStatus.observe(job(), address);
    }

    public Verify.Findings verify() throws IOException {
        try (InPlaceSources sources = sources()) {
            return Verify.of(workspace, sources);
        }
    }

    public LiveRun live() {
        return new LiveRun(workspace, address);
    }

    /** How the last run of the job has ended, given its status. */
    public Completion completion(JobStatus status) throws IOException {
        return Reports.completion(job().folder(), status);
    }
}
