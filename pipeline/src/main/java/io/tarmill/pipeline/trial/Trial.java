package io.tarmill.pipeline.trial;

import io.tarmill.exec.runner.Launcher;
import io.tarmill.ingest.run.Ingest;
import io.tarmill.pipeline.request.AggregateRequest;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.IngestRequest;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.ProcessRequest;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.Stage;
import io.tarmill.pipeline.run.GrowingCatalog;
import io.tarmill.pipeline.run.JobPlan;
import io.tarmill.pipeline.run.Run;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.catalog.Units;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.State;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code try}: a run on a few files from the start of a source, in a workspace that is thrown away. */
public final class Trial {
    private static final int DEFAULT_SAMPLE = 20;

    /** Reading stops at either of these, once there are enough files for the sample. */
    private static final long READ_MILLIS = 4000;

    private static final long READ_BYTES = 48 << 20;

    private final String source;
    private final Request request;
    private final Observer observer;
    private final CompletableFuture<Boolean> interrupted = new CompletableFuture<>();

    /** What was read of the source: a share from 0 to 1 (negative if its size is unknown), and how long it took. */
    record Start(double share, long millis) {}

    /** The report, for a person to read, and how many files of the sample failed. */
    public record Findings(String report, int failed) {}

    public Trial(String source, Request request, Observer observer) {
        this.source = source;
        this.request = request;
        this.observer = observer;
    }

    public void interrupt() {
        interrupted.complete(true);
    }

    @SuppressWarnings({"FutureReturnValueIgnored", "UnnecessaryMethodReference"}) // interrupt() only sets flags.
    public Findings execute() throws IOException {
        int size = request.count(Flag.SAMPLE, 1).orElse(DEFAULT_SAMPLE);
        ProcessRequest asked = ProcessRequest.of(whole(), null, false);
        JobPlan plan = JobPlan.of(asked, AggregateRequest.of(request), null, new JobAddress("WORK", request.job()))
                .sweeping(asked.axes(), () -> 0);
        int here = Launcher.slotsThatFit(Launcher.defaultCores(), plan.program());
        int slots = request.count(Flag.SLOTS, 1).orElse(here);
        Path folder =
                Files.createTempDirectory(Files.createDirectories(Request.orTemp(request.scratch())), "tarmill-try-");
        try {
            Workspace workspace = Workspace.openOrCreate(request.storage(folder.toString()), Ingest.shown(source));
            Start start = readStart(workspace, asked.grouping(), size);
            Set<Integer> sample = sample(plan.spec().unitsOf(workspace.catalog()), size);
            // More slots than cores would only make each file seem slower.
            Request local = whole().without(Flag.CHECKPOINT_EVERY)
                    .with(Flag.SLOTS, Integer.toString(Math.min(slots, here)))
                    .with(Flag.MASTER, EngineRequest.THREADS)
                    .with(Flag.MAX_FAILURES, "100%")
                    .with(Flag.MAX_ATTEMPTS, request.text(Flag.MAX_ATTEMPTS).orElse("1"));
            // Only notes are passed on, since progress would count the files that are not in the sample.
            Run run =
                    new Run(List.of(Stage.PROCESS, Stage.AGGREGATE), source, folder.toString(), local, observer::note);
            interrupted.thenRun(run::interrupt);
            try {
                String halted = run.execute(sample::contains).halted();
                if (!halted.isEmpty() && !interrupted.isDone() && !request.has(Flag.STOP_AFTER)) {
                    throw TarmillException.usage(halted + ".");
                }
            } catch (InterruptedIOException e) {
                return new Findings("", 0);
            }
            Job job = workspace.job(request.job()).read();
            long failed =
                    sample.stream().map(job::state).filter(State.FAILED::equals).count();
            Forecast forecast = new Forecast(job, start, slots, here);
            return new Findings(new TrialReport(job, plan, sample, forecast).text(), (int) failed);
        } finally {
            org.apache.commons.io.FileUtils.deleteQuietly(folder.toFile());
        }
    }

    /** A trial chooses its files by itself. */
    private Request whole() {
        return request.without(Flag.SAMPLE).without(Flag.SEED).without(Flag.ONLY);
    }

    private Start readStart(Workspace workspace, @Nullable Grouping grouping, int size) throws IOException {
        long begin = System.nanoTime();
        IngestRequest asked = IngestRequest.of(source, request);
        try (Ingest ingest = Ingest.open(source, asked.sourceOptions().forFirst(size), asked.options());
                GrowingCatalog inputs = new GrowingCatalog(workspace, Optional.of(ingest), false, observer)) {
            Units units = Units.of(inputs.catalog(), grouping);
            boolean sized = grouping == null || grouping.size() > 0;
            boolean told = false;
            // Of a sample sheet, only the first rows are a source here.
            boolean sheet = asked.sourceOptions().sheet() != null;
            Ingest.Progress read = ingest.progress();
            long millis = 0;
            while (inputs.isGrowing()) {
                Threads.sleep(10);
                read = ingest.progress();
                millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - begin);
                boolean farEnough = !sheet && (millis > READ_MILLIS || read.read() > READ_BYTES);
                if ((farEnough && (sized ? units.ready() >= size : units.size() > size)) || interrupted.isDone()) {
                    ingest.stop();
                } else if (grouping != null && sized && millis > READ_MILLIS && !told) {
                    told = true;
                    observer.note("reading on until " + Words.count(size, "group") + " are whole");
                }
            }
            Optional<TarmillException> failure = inputs.await();
            if (failure.isPresent()) {
                throw failure.get();
            }
            if (sheet) {
                return new Start(Units.of(inputs.catalog(), grouping).size() < size ? 1 : -1, millis);
            }
            boolean whole = inputs.catalog().state().complete();
            if (!whole && !sized) {
                takeAsWhole(workspace);
            }
            return new Start(whole ? 1 : read.total() <= 0 ? -1 : (double) read.read() / read.total(), millis);
        }
    }

    /** Groups of any size wait for the end of the source. */
    private void takeAsWhole(Workspace workspace) throws IOException {
        observer.note("only the start of the source was read, so a group lacks the members that lie further on");
        try (Lease lease = workspace.leaseInputs(observer::note).orElseThrow()) {
            Catalog catalog = workspace.catalogForWriting(lease);
            catalog.append(new Catalog.Batch(List.of(), List.of(), new IngestState(true, "", Map.of()), ""), lease);
        }
    }

    /** Evenly spread, since neighbours in an archive tend to be alike. */
    private static Set<Integer> sample(Units units, int size) {
        int[] numbers = IntStream.range(0, units.ready())
                .map(units::readyAfter)
                .filter(units::counts)
                .sorted()
                .toArray();
        return IntStream.range(0, Math.min(size, numbers.length))
                .mapToObj(i -> numbers[(int) ((long) i * numbers.length / Math.min(size, numbers.length))])
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
