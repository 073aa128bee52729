package io.tarmill.aggregate.fold;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.aggregate.reducer.HeadersInDoubt;
import io.tarmill.aggregate.reducer.ReducerFault;
import io.tarmill.aggregate.reducer.ReducerFiles;
import io.tarmill.aggregate.reducer.ReducerSetup;
import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.aggregate.report.Reports;
import io.tarmill.aggregate.report.Summary;
import io.tarmill.engine.Engine;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.pack.DamagedException;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.Sample;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Keeps a job's aggregates and reports up to date: now and then while the job runs, and exactly at its end. The work is
 * done on a thread of its own, which is never interrupted, since it shares the ledger's files with the rest of the run.
 */
public final class Aggregator implements AutoCloseable {
    private static final long POLL_MILLIS = 200;
    private static final long ATTEMPTS_A_MILLI = 50;
    private static final long LONGEST_FIRST_REST_MILLIS = 5000;
    private static final int TRIES = 3;
    private static final long CLOSING_SECONDS = 3;

    private final Job job;
    private final ReducerSetup setup;
    private final JobAddress address;
    private final Consumer<String> notes;
    private final FoldTasks foldTasks;
    private final Reports reports;
    private final Verdicts.Recorder recorder;
    private final Publisher publisher;
    private final Refresher refresher;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(Threads.named("aggregate"));
    private final FutureTask<Boolean> last = new FutureTask<>(this::lastRefresh);
    private volatile boolean finishing;
    private volatile boolean closed;

    /**
     * Changes nothing that the user sees, and refuses reducers that cannot be used.
     *
     * @param recorder is handed the verdicts before the aggregates that leave those files out are stored
     * @param engine started only when there is work for it
     * @param scratch a folder for what does not fit in memory; a machine that lacks it uses its temporary folder
     * @param notes takes lines for the user
     */
    public Aggregator(
            Job job,
            JobSpec spec,
            Lease lease,
            JobAddress address,
            Reports reports,
            Verdicts.Recorder recorder,
            Engine engine,
            Path scratch,
            Consumer<String> notes)
            throws IOException {
        Reducers.check(spec.reducers(), List.of());
        this.job = job;
        this.notes = notes;
        this.address = address;
        this.reports = reports;
        this.recorder = recorder;
        setup = loaded(ReducerSetup.of(job.folder(), spec, scratch));
        foldTasks = new FoldTasks(setup, engine);
        publisher = new Publisher(job.folder(), lease, reports, setup);
        refresher = new Refresher(job, lease, setup, foldTasks, publisher, recorder);
        if (job.folder().damage().aggregates()) {
            publisher.distrust();
        }
    }

    /** A class that cannot be loaded should show now, and not after hours of processing. */
    private static ReducerSetup loaded(ReducerSetup setup) throws IOException {
        try {
            setup.foldings();
            return setup.withClassPath();
        } catch (ReducerFault e) {
            ReducerFiles.release(setup);
            throw TarmillException.usage(describe(e) + ".");
        }
    }

    /** To be recorded before anyone looks at which files are failed: it lifts the verdicts of other reducers. */
    public Verdicts firstVerdicts() {
        return new Verdicts(setup.identity(), List.of());
    }

    /** Starts refreshing in the background. A refresh that fails is tried again later. */
    public void follow(Supplier<Activity> activity) {
        foldTasks.followRun();
        thread.execute(() -> {
            try {
                keepRefreshing(activity);
            } catch (CancellationException | InterruptedIOException ended) {
                // What is stored is whole, and the partials made so far are kept.
            }
        });
    }

    private void keepRefreshing(Supplier<Activity> activity) throws InterruptedIOException {
        Runnable cancelCheck = () -> cancelIf(finishing || closed);
        RefreshPace pace = new RefreshPace(publisher.published().aggregates().values().stream()
                .mapToLong(Summary.Aggregate::size)
                .sum());
        // The reports cover every attempt so far, and a run that only adds a few to many is over sooner than they are.
        rest(Math.min(job.ledger().attemptsMade() / ATTEMPTS_A_MILLI, LONGEST_FIRST_REST_MILLIS), cancelCheck);
        try {
            reports.restore(activity.get(), cancelCheck);
        } catch (IOException e) {
            // The first refresh writes them too, and says what is wrong.
        }
        long shown = -1;
        String lastProblem = "";
        for (long before = System.nanoTime(); ; ) {
            rest(POLL_MILLIS, cancelCheck);
            long now = System.nanoTime();
            pace.pass((now - before) / 1e9, activity.get().slots());
            before = now;
            long changes = job.ledger().changes() + job.units().size();
            if (changes == shown
                    || !pace.isDue()
                    || job.ledger().entries().findAny().isEmpty()) {
                continue;
            }
            long tasks = foldTasks.taskNanos();
            long waited = foldTasks.waitedNanos();
            String problem = "";
            try {
                problem = refresh(cancelCheck).map(Aggregator::describe).orElse("");
                publisher.reports(activity.get(), refresher.outputsRead(), problem, cancelCheck);
            } catch (IOException | RuntimeException e) {
                cancelCheck.run();
                problem = describe(e);
            }
            waited = foldTasks.waitedNanos() - waited;
            // Tasks that fail bring no receipt, so their time is taken to be the wait for them.
            tasks = problem.isEmpty() ? foldTasks.taskNanos() - tasks : waited;
            pace.spend(tasks / 1e9, (System.nanoTime() - now - waited) / 1e9);
            if (problem.isEmpty()) {
                shown = changes;
            } else if (!problem.equals(lastProblem) && !problem.startsWith(HeadersInDoubt.CAUSE)) {
                notes.accept("The aggregates could not be refreshed, and will be tried again: " + problem);
            }
            lastProblem = problem;
        }
    }

    /**
     * Stops following, and returns when the aggregates and the reports are exact and stored. If the aggregates cannot
     * be made, the reports are still written.
     *
     * @throws InterruptedIOException if the thread is interrupted, or {@link #close} is called meanwhile
     */
    public void finish() throws IOException {
        finishing = true;
        wake();
        try {
            thread.execute(last);
            Threads.result(last);
        } catch (CancellationException | RejectedExecutionException e) {
            throw new InterruptedIOException("interrupted");
        } catch (InterruptedIOException e) {
            closed = true;
            throw e;
        }
    }

    private boolean lastRefresh() throws IOException {
        Runnable cancelCheck = () -> cancelIf(closed);
        if (job.failures()
                .anyMatch(failed ->
                        failed.cause() == Cause.BAD_OUTPUT && failed.detail().contains(HeadersInDoubt.CAUSE))) {
            // That verdict depends on the other files, which may have changed.
            recorder.record(new Verdicts("", List.of()));
            recorder.record(firstVerdicts());
        }
        Optional<IOException> failure = refreshAndJudge(cancelCheck);
        for (int tries = 1; tries < TRIES && failure.filter(Aggregator::mayPass).isPresent(); tries++) {
            rest(500L * tries, cancelCheck);
            failure = refreshAndJudge(cancelCheck);
        }
        Optional<Sample> finished = reports.sample()
                .filter(sample -> sample.selection().drawsLots()
                        && job.counts().pending() == 0
                        && job.catalog().state().complete());
        if (failure.isEmpty() && finished.isPresent()) {
            SumEstimates.write(finished.get(), setup, reports, notes, cancelCheck);
        }
        String problem = failure.map(Aggregator::describe).orElse("");
        publisher.reports(null, refresher.outputsRead(), problem, cancelCheck);
        if (failure.isPresent()) {
            throw TarmillException.storage(
                    "the aggregates could not be made: " + problem
                            + (failure.get() instanceof DamagedException
                                    ? "."
                                    : ". The results are kept; fix the cause and run `" + address.command("aggregate")
                                            + "`."),
                    failure.get());
        }
        job.folder().storage().sweep(setup.partialsFolder());
        job.folder().storage().sweep(setup.aggregatesFolder());
        return true;
    }

    /** Only all tables together can show that their first rows are no headers, so that waits for the end. */
    private Optional<IOException> refreshAndJudge(Runnable cancelCheck) throws IOException {
        Optional<IOException> failure = refresh(cancelCheck);
        for (int left = setup.reducers().size();
                left > 0 && failure.orElse(null) instanceof HeadersInDoubt doubt;
                left--) {
            String how = requireNonNull(setup.reducers().get(doubt.output));
            recorder.record(new Verdicts(setup.identity(), OutputFolds.rejections(job, doubt, how)));
            failure = refresh(cancelCheck);
        }
        return failure;
    }

    private Optional<IOException> refresh(Runnable cancelCheck) {
        try {
            refresher.refresh(cancelCheck);
            return Optional.empty();
        } catch (IOException e) {
            cancelCheck.run();
            return Optional.of(e);
        }
    }

    private static boolean mayPass(IOException e) {
        return !(e instanceof DamagedException || e instanceof ReducerFault);
    }

    private static String describe(Exception e) {
        return requireNonNullElse(e.getMessage(), e.toString());
    }

    private static void cancelIf(boolean cancelled) {
        if (cancelled) {
            throw new CancellationException("aggregation was cancelled");
        }
    }

    private synchronized void rest(long millis, Runnable cancelCheck) throws InterruptedIOException {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        try {
            for (cancelCheck.run(); end - System.nanoTime() > 0; cancelCheck.run()) {
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
            }
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
    }

    private synchronized void wake() {
        notifyAll();
    }

    /** Cancels what is going on. The files stay as they were last written, whole. */
    @Override
    public void close() {
        closed = true;
        wake();
        thread.shutdown();
        boolean interrupted = Thread.interrupted();
        try {
            thread.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        // The user's class may never return, and must not hold up whoever waits in finish.
        last.cancel(false);
        ReducerFiles.release(setup);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
