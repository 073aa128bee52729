package io.tarmill.aggregate.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.aggregate.io.MeteredOutputStream;
import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.store.workspace.Sample;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** Keeps {@code summary.json}, {@code failed.csv} and {@code report.html} from claiming more than is so. */
public final class Reports {
    private static final String FAILED = "failed.csv";
    private static final String PAGE = "report.html";
    private static final String OVERTAKEN = "a run has worked on the job since they were made";
    private static final String SAMPLED = "the last run has taken only a sample";
    private static final String WITHDRAWN = "the inputs have changed since they were made";

    private static final String CHANGING = "an ingest has begun to change the inputs since they were made";

    private final Job job;
    private final JobSpec spec;
    private final JobFolder folder;
    private final Lease lease;
    private final JobAddress address;
    private final String storedText;
    private final boolean existed;
    private final Summary.Published stored;
    private final long changesAtStart;
    private final @Nullable Sample sample;
    private final int slots;
    private volatile @Nullable SampleStatus written;

    /** For a job that has no sample, or none to forecast from. */
    public Reports(Job job, JobSpec spec, Lease lease, JobAddress address) throws IOException {
        this(job, spec, lease, address, null, 0);
    }

    /**
     * Make it before the run changes the ledger.
     *
     * @param sample present if the run's aggregates are those of one
     * @param slots what its forecast is for
     */
    public Reports(Job job, JobSpec spec, Lease lease, JobAddress address, @Nullable Sample sample, int slots)
            throws IOException {
        this.sample = sample;
        this.slots = slots;
        this.job = job;
        this.spec = spec;
        this.lease = lease;
        this.address = address;
        folder = job.folder();
        storedText = Summary.read(folder);
        Optional<Summary.Published> found = Summary.Published.of(storedText);
        existed = found.isPresent();
        stored = found.orElse(Summary.Published.NOTHING);
        changesAtStart = job.ledger().changes();
    }

    /** Whether a job's reports are those of a run that has ended. */
    public static boolean areFinal(JobFolder folder) throws IOException {
        return !"running".equals(Summary.Claim.of(Summary.read(folder)).state());
    }

    /** How the last run ended. All files may be done although it was killed, or could not make the aggregates. */
    public static Completion completion(JobFolder folder, JobStatus status) throws IOException {
        Completion ofFiles = Completion.of(status);
        String text = Summary.read(folder);
        Summary.Claim claim = Summary.Claim.of(text);
        if (ofFiles == Completion.HALTED || ofFiles == Completion.BROKEN || text.isEmpty()) {
            return ofFiles;
        } else if ("running".equals(claim.state())
                || List.of(WITHDRAWN, CHANGING).contains(claim.aggregateError())) {
            return Completion.HALTED;
        }
        return claim.isExact() || List.of(OVERTAKEN, SAMPLED).contains(claim.aggregateError())
                ? ofFiles
                : Completion.BROKEN;
    }

    /** Whether they are, and were made of other inputs than a catalog has, or {@link #outdate outdated}. */
    public static boolean predate(Catalog catalog, JobFolder folder) throws IOException {
        Summary.Claim claim = Summary.Claim.of(Summary.read(folder));
        return !"running".equals(claim.state())
                && (CHANGING.equals(claim.aggregateError()) || !speaksOf(claim, catalog, folder));
    }

    /** For before the inputs of an idle job change, since their writer may be killed at any time. */
    public static void outdate(JobFolder folder) throws IOException {
        String text = Summary.read(folder);
        Summary.Claim claim = Summary.Claim.of(text);
        if (claim.isExact()) {
            folder.storage().replace(folder.path(Summary.FILE), Summary.withdrawn(text, "incomplete", CHANGING));
        }
    }

    /** Before format 3, a summary had only its counts to tell by. */
    private static boolean speaksOf(Summary.Claim claim, Catalog catalog, JobFolder folder) throws IOException {
        if (claim.catalog() != null) {
            return claim.catalog().equals(catalog.fingerprint());
        }
        FileCounts now = folder.over(catalog, folder.ledger()).counts();
        return now.inputs() == claim.inputs() && now.done() == claim.done();
    }

    /**
     * For before a run's first change, since it may be killed at any time. The summary stays, marked, because it holds
     * the checksums of the aggregates.
     */
    public void withdraw() throws IOException {
        if (existed) {
            replace(Summary.FILE, out -> out.write(Summary.withdrawn(storedText, "running", OVERTAKEN)), () -> {});
        }
        folder.storage().delete(folder.path(FAILED));
        folder.storage().delete(folder.path(PAGE));
        if (sample != null) {
            for (Storage.Item earlier : folder.storage().walk(folder.path(spec.aggregatesFolder()))) {
                folder.storage().delete(earlier.path());
            }
        }
    }

    /** Writes the withdrawn reports anew, at the end of a run that makes no aggregates. */
    public void restore() throws IOException {
        if (sample != null) {
            write(null, Summary.Published.NOTHING, 0, OVERTAKEN, () -> {});
        } else if (existed) {
            write(null, stored, 0, whyStoredAreOutdated(OVERTAKEN), () -> {});
        }
    }

    /** Empty if they are not. */
    private String whyStoredAreOutdated(String overtaken) throws IOException {
        Map<String, String> reducers = new HashMap<>();
        stored.aggregates().forEach((output, aggregate) -> reducers.put(output, aggregate.reducer()));
        Summary.Claim claim = Summary.Claim.of(storedText);
        boolean wasExact = claim.isExact() || CHANGING.equals(claim.aggregateError());
        boolean exact = reducers.equals(Reducers.byFile(spec.reducers()))
                && (reducers.isEmpty() || (wasExact && job.ledger().changes() == changesAtStart));
        return !exact ? overtaken : areOfOtherInputs() ? WITHDRAWN : "";
    }

    /** Whether there are aggregates, and the inputs have changed since the summary was written. */
    public boolean areOfOtherInputs() throws IOException {
        return !spec.reducers().isEmpty() && !speaksOf(Summary.Claim.of(storedText), job.catalog(), folder);
    }

    /** Writes the withdrawn reports anew, while the run has not yet made its first aggregates. */
    public void restore(Activity run, Runnable cancelCheck) throws IOException {
        if (existed) {
            write(run, stored(), 0, spec.reducers().isEmpty() ? "" : OVERTAKEN, cancelCheck);
        }
    }

    /** What the summary said of this run's aggregates when it began. Those of a sample are made anew each time. */
    public Summary.Published stored() {
        return sample == null ? stored : Summary.Published.NOTHING;
    }

    public Optional<Sample> sample() {
        return Optional.ofNullable(sample);
    }

    /** What the summary says of the sample now. */
    public Optional<SampleStatus> sampleAsWritten() {
        return Optional.ofNullable(written);
    }

    /** Writes all three, {@code summary.json} last. */
    public void write(
            @Nullable Activity run,
            Summary.Published published,
            long outputsRead,
            String aggregateError,
            Runnable cancelCheck)
            throws IOException {
        JobStatus status = JobStatus.of(job, address, run);
        replace(FAILED, out -> FailedCsv.write(job, status.failures(), out), cancelCheck);
        String inputs = job.catalog().fingerprint();
        Summary summary = Summary.of(status, published, outputsRead, aggregateError, inputs);
        if (sample != null) {
            SampleStatus taken = SampleStatus.of(sample, spec.shipping().version());
            boolean finished = run == null && taken.pending() == 0 && status.ingestComplete();
            written = taken.with(
                    aggregateError.isEmpty() ? published.aggregates() : null,
                    finished && sample.selection().drawsLots() && taken.inputs() > 0
                            ? JobForecast.of(sample, slots)
                            : null);
            summary = Summary.of(status.with(written), stored, outputsRead, whyStoredAreOutdated(SAMPLED), inputs);
        }
        cancelCheck.run();
        String page = HtmlReport.of(job, spec, address, status, summary);
        replace(PAGE, out -> out.write(page.getBytes(UTF_8)), cancelCheck);
        byte[] json = Json.pretty(summary);
        replace(Summary.FILE, out -> out.write(json), cancelCheck);
    }

    public void replace(String file, IOConsumer<OutputStream> content, Runnable cancelCheck) throws IOException {
        try (Upload upload = folder.storage().replaceFenced(folder.path(file))) {
            content.accept(new MeteredOutputStream(upload, cancelCheck));
            lease.confirm();
            cancelCheck.run();
            upload.commit();
        } catch (FileAlreadyExistsException replacedMeanwhile) {
            lease.confirm();
            throw new IOException(
                    folder.storage().describe(folder.path(file))
                            + " was replaced by another run. Run the same command again",
                    replacedMeanwhile);
        }
    }
}
