package io.tarmill.aggregate.report;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.Upstream;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.LaunchedWorkers;
import io.tarmill.store.workspace.Sample;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that {@code status} says; its JSON has these fields.
 *
 * @param state {@code running}, {@code done}, {@code failed} (finished, with failed files) or {@code incomplete}
 * @param secondsLeft -1 while unknown
 * @param versions the number of done files that each version of the program made
 * @param stale the number of done and failed files that another version ran than the job's latest, or that were renamed
 * @param keepsStale whether the user has chosen to keep those
 * @param upstream how the job stood that gives this one its inputs: {@code failed} or {@code unfinished}; or else empty
 * @param unit what the counts count: {@code file} or {@code group}
 * @param straggler a file that runs far longer than the rest
 * @param workers absent unless the job has had a run with {@code --launch}
 * @param sample absent unless the job's last run took one; all other fields are about the whole job
 */
public record JobStatus(
        String job,
        String state,
        boolean ingestComplete,
        int inputs,
        int done,
        int failed,
        int pending,
        int slots,
        double filesPerSecond,
        long secondsLeft,
        String waitingFor,
        @Nullable String pool,
        List<Activity.Machine> machines,
        List<FailureGroup> failures,
        Map<String, Integer> versions,
        String ingestError,
        Map<String, IngestState.Noted> noted,
        int stale,
        List<RemarkGroup> remarks,
        String unit,
        Activity.@Nullable Straggler straggler,
        LaunchedWorkers.@Nullable Counts workers,
        boolean keepsStale,
        String upstream,
        @Nullable SampleStatus sample) {

    private static final int EXAMPLES = 5;

    /** The status of a job as another process sees it. */
    public static JobStatus observe(Job job, JobAddress address) throws IOException {
        // The lease first: a run that is seen to have ended has then written all that the refresh reads.
        Optional<Activity> run =
                job.folder().run().map(seen -> requireNonNullElse(seen.holder().activity(), Activity.QUIET));
        if (run.isEmpty() && job.folder().workspace().isIngesting()) {
            run = Optional.of(Activity.QUIET);
        }
        job.refresh();
        return of(job, address, run.orElse(null));
    }

    /** The status of a job that is doing {@code run}, or nothing. */
    public static JobStatus of(Job job, JobAddress address, @Nullable Activity run) throws IOException {
        IngestState ingest = job.catalog().state();
        FileCounts counts = job.counts();
        Optional<JobSpec> spec = job.folder().spec();
        JobSpec.Limits limits = spec.map(JobSpec::limits).orElse(JobSpec.Limits.DEFAULT);
        int stale = spec.map(found -> job.stale(found.shipping().version()).cardinality())
                .orElse(0);
        boolean keepsStale = spec.filter(found -> found.shipping().keepsStale()).isPresent();
        boolean changedInUse = spec.filter(
                        found -> !found.shipping().dependencies().changedInUse().isEmpty())
                .isPresent();
        Upstream upstream = ingest.upstream();
        String state;
        if (run != null) {
            state = "running";
        } else if (counts.pending() > 0 || !ingest.complete() || upstream == Upstream.UNFINISHED || changedInUse) {
            state = "incomplete";
        } else if (counts.failed() > 0 || upstream == Upstream.FAILED) {
            state = "failed";
        } else {
            state = "done";
        }
        Activity activity = requireNonNullElse(run, Activity.QUIET);
        return new JobStatus(
                job.folder().name(),
                state,
                ingest.complete(),
                counts.inputs(),
                counts.done(),
                counts.failed(),
                counts.pending(),
                activity.slots(),
                activity.filesPerSecond(),
                activity.secondsLeft(),
                activity.waitingFor(),
                activity.pool(),
                activity.machines(),
                FailureGroup.of(job, limits, spec.map(JobSpec::reducers).orElse(Map.of()), address),
                job.versions(),
                ingest.error(),
                noted(job),
                stale,
                RemarkGroup.of(job),
                job.units().areGroups() ? "group" : "file",
                activity.straggler(),
                LaunchedWorkers.read(job.folder())
                        .map(found -> run == null ? found.counts().afterTheRun() : found.counts())
                        .orElse(null),
                keepsStale,
                upstream == Upstream.DONE ? "" : upstream.name().toLowerCase(Locale.ROOT),
                spec.flatMap(found -> Sample.of(job, found)
                                .map(taken ->
                                        SampleStatus.of(taken, found.shipping().version())))
                        .orElse(null));
    }

    /** With what only the run knows of its sample. */
    public JobStatus with(@Nullable SampleStatus finished) {
        return new JobStatus(
                job,
                state,
                ingestComplete,
                inputs,
                done,
                failed,
                pending,
                slots,
                filesPerSecond,
                secondsLeft,
                waitingFor,
                pool,
                machines,
                failures,
                versions,
                ingestError,
                noted,
                stale,
                remarks,
                unit,
                straggler,
                workers,
                keepsStale,
                upstream,
                finished);
    }

    /** The counts of the units that a run takes up: the sample's, if there is one. */
    public FileCounts ofRun() {
        return sample == null
                ? new FileCounts(done, failed, pending)
                : new FileCounts(sample.done(), sample.failed(), sample.pending());
    }

    /** Whether it has the results that a run in an empty workspace would, or those that the user has chosen to keep. */
    boolean isFinal() {
        return (state.equals("done") || state.equals("failed")) && (stale == 0 || keepsStale);
    }

    private static Map<String, IngestState.Noted> noted(Job job) {
        Map<String, IngestState.Noted> noted =
                new TreeMap<>(job.catalog().state().noted());
        BitSet leftOut = job.units().leftOut();
        if (!leftOut.isEmpty()) {
            List<String> examples = leftOut.stream()
                    .limit(EXAMPLES)
                    .mapToObj(number -> job.catalog().get(number).name())
                    .toList();
            noted.put("inputs that match no group", new IngestState.Noted(leftOut.cardinality(), examples));
        }
        return noted;
    }

    /** A sentence on the launched workers, if there are any. */
    public Optional<String> workersInWords() {
        return Optional.ofNullable(workers)
                .map(counts -> String.format(
                        Locale.ROOT,
                        "Launched workers: %d queued, %d running, %d ended; %.2f core hours.",
                        counts.queued(),
                        counts.running(),
                        counts.ended(),
                        counts.coreHours()));
    }

    /** Why the numbers may be wrong although the files are done: a sentence or two for each reason. */
    public List<String> doubts() {
        List<String> doubts = new ArrayList<>();
        if (stale > 0) {
            doubts.add("Versions are mixed: " + Words.count(stale, unit) + (stale == 1 ? " is" : " are")
                    + " stale, run by other code than the job has now or under another name. "
                    + (keepsStale ? "--keep-stale has kept" : "The next `run` or `process` updates") + " those"
                    + (keepsStale ? ", and --redo-stale runs them again." : "."));
        }
        remarks.forEach(group -> doubts.add(group.sentence(unit)));
        return doubts;
    }
}
