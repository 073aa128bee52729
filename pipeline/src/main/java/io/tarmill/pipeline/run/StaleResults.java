package io.tarmill.pipeline.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.Reopening;
import io.tarmill.process.driver.Withdrawals;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Globs;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.State;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.result.ResultLookup;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a job's stored results a run may go on with, which files it runs again, and when it has to ask.
 *
 * @param before the job as the last run left it
 * @param leaving the units that the run's ingest is going to withdraw
 * @param sample present if only those units are going to run; the others' results stay as they are
 */
record StaleResults(
        Job job,
        JobSpec before,
        JobPlan plan,
        BitSet leaving,
        @Nullable BitSet sample) {
    /** Less work than this is done again unasked. */
    private static final long ASK_FROM_MILLIS = TimeUnit.MINUTES.toMillis(10);

    /**
     * Refuses, if the user has not said what to do and much work is at stake. Nothing is changed.
     *
     * @param renamed the units among the leaving ones that will come back under another name
     */
    void requireAnswer(BitSet renamed, int slots) throws IOException {
        BitSet stale = taken(job.stale(version()));
        BitSet pending = taken(job.inState(State.PENDING));
        if (plan.reopening().kind() != Reopening.Kind.UNSAID
                || (stale.isEmpty() && renamed.isEmpty() && pending.isEmpty())) {
            return;
        }
        ResultLookup lookup = new ResultLookup(job, version());
        stale.or(taken(begunByOtherVersions()));

        boolean kept = plan.spec().shipping().keepsStale();
        LongSummaryStatistics millis = Stream.of(
                        stale.stream()
                                .filter(unit -> !kept && lookup.current(unit).isEmpty()),
                        renamed.stream()
                                .filter(unit -> isTaken(unit)
                                        && job.state(unit) == State.DONE
                                        && !lookup.hasRunUnderFormerName(unit)),
                        pending.stream()
                                .filter(unit -> lookup.underFormerName(unit).isPresent()
                                        && lookup.current(unit).isEmpty())
                                .map(unit -> lookup.underFormerName(unit)
                                        .orElseThrow()
                                        .unit()))
                .flatMapToInt(units -> units)
                .mapToLong(job.ledger()::latestMillis)
                .summaryStatistics();
        long estimate = Math.max(millis.getSum() / slots, millis.getMax());
        if (estimate >= ASK_FROM_MILLIS) {
            throw TarmillException.usage(ProgramVersion.whatChanged(before, plan.spec()) + ", so "
                    + Words.count(millis.getCount(), "result") + (millis.getCount() == 1 ? " is" : " are")
                    + " stale. Making those again would take about " + Words.duration(estimate) + " on "
                    + Words.count(slots, "slot") + ". Nothing was changed. Add --redo-stale to run them again, or"
                    + " --keep-stale to keep the done ones and run only the rest.");
        }
    }

    /** Makes pending what has to run again, or has another stored result to count. */
    void apply(Lease lease, Observer observer) throws IOException {
        Reopening reopening = plan.reopening();
        Ledger ledger = job.ledger();
        switch (reopening.kind()) {
            case RETRY ->
                observer.note(again(reopen(reopening.toRetry()), "no failed file that can be run again matches"));
            case REDO ->
                observer.note(again(
                        sample == null
                                ? Withdrawals.redo(job, lease.epoch(), reopening.only())
                                : Withdrawals.redo(job, lease.epoch(), sample),
                        "no file that has been run matches"));
            case UNSAID, REDO_STALE, KEEP_STALE -> {
                setAsideStale(observer);
                int files = reopen(failure -> isRaised(failure.cause()));
                if (files > 0) {
                    observer.note("a limit has been raised: " + again(files, ""));
                }
            }
        }
        if (sample != null
                && !Set.copyOf(before.recipe().outputNames())
                        .equals(Set.copyOf(plan.spec().recipe().outputNames()))) {
            // Results with other outputs cannot be kept beside the new ones.
            ledger.setAside(job.stale(version()));
        }
        if (reopening.kind() != Reopening.Kind.KEEP_STALE && !reopening.retry()) {
            // What is not taken over now is no file's former result any more.
            BitSet former = new BitSet();
            former.set(1, job.units().size() + 1);
            former.andNot(staying(job.units().counting()));
            ledger.setAside(ledger.inState(State.DONE, former, new BitSet()));
        }
        ledger.flush();
    }

    /** Gives those of some units that are pending a stored result, where there is one. */
    Consumer<int[]> reuse() throws IOException {
        ResultLookup lookup = new ResultLookup(job, version());
        boolean keeps = plan.reopening().kind() == Reopening.Kind.KEEP_STALE;
        boolean kept = plan.reopening().kind() == Reopening.Kind.UNSAID
                && plan.spec().shipping().keepsStale();
        return units -> {
            lookup.catchUp();
            job.ledger()
                    .reuse(Arrays.stream(units)
                            .filter(job::isPending)
                            .mapToObj(unit -> lookup.current(unit)
                                    .or(() -> keeps ? lookup.stale(unit) : kept ? lookup.kept(unit) : Optional.empty()))
                            .flatMap(Optional::stream)
                            .toList());
        };
    }

    private void setAsideStale(Observer observer) throws IOException {
        Predicate<String> only = Globs.orAll(plan.reopening().only());
        IntPredicate chosen = unit -> isTaken(unit)
                && (plan.reopening().only().isEmpty() || only.test(job.units().name(unit)));
        boolean keeps = plan.spec().shipping().keepsStale() && plan.reopening().kind() != Reopening.Kind.REDO_STALE;
        List<Integer> begun = keeps
                ? List.of()
                : begunByOtherVersions().stream().filter(chosen).boxed().toList();
        if (!begun.isEmpty()) {
            job.ledger().startOver(begun);
        }
        int[] stale = staying(job.stale(version())).stream().filter(chosen).toArray();
        BitSet aside = new BitSet();
        int reused = 0;
        ResultLookup lookup = stale.length == 0 ? null : new ResultLookup(job, version());
        for (int unit : stale) {
            boolean stored = requireNonNull(lookup).current(unit).isPresent();
            aside.set(unit, stored || !keeps || job.state(unit) == State.FAILED);
            reused += stored ? 1 : 0;
        }
        job.ledger().setAside(aside);
        int running = aside.cardinality() - reused + begun.size();
        if (running + reused > 0) {
            observer.note(ProgramVersion.whatChanged(before, plan.spec()) + ": "
                    + (running > 0 ? again(running, "") : "") + (running > 0 && reused > 0 ? ", and " : "")
                    + (reused > 0 ? "reusing the stored results of " + Words.count(reused, "file") : ""));
        } else if (plan.reopening().redo()) {
            observer.note("no stale file matches");
        }
    }

    /** The units that would go on from checkpoints which another version has saved. */
    private BitSet begunByOtherVersions() {
        BitSet units = new BitSet();
        job.ledger()
                .resumePoints()
                .forEach((unit, point) -> units.set(
                        unit,
                        job.units().counts(unit)
                                && !point.checkpoints().isEmpty()
                                && !point.version().equals(version())));
        return units;
    }

    private int reopen(Predicate<Job.Failure> wanted) {
        int[] files = job.failures()
                .filter(wanted)
                .mapToInt(Job.Failure::input)
                .filter(number -> isTaken(number) && !job.units().isBad(number))
                .toArray();
        if (files.length > 0 || plan.reopening().retry()) {
            job.ledger().reopen(Arrays.stream(files));
        }
        return files.length;
    }

    /** Whether the limit that such a failure ran into is higher now. */
    private boolean isRaised(Cause cause) {
        JobSpec.Limits old = before.limits();
        JobSpec.Limits now = plan.spec().limits();
        if (cause == Cause.TIMEOUT) {
            return most(now.timeoutMillis(), now.adapting().mostTimeoutMillis())
                            > most(old.timeoutMillis(), old.adapting().mostTimeoutMillis())
                    || (old.adapting().timeoutFactor() > 0
                            && (now.adapting().timeoutFactor() == 0
                                    || now.adapting().timeoutFactor()
                                            > old.adapting().timeoutFactor()));
        }
        return cause == Cause.MEMORY
                && most(now.memoryPerFile(), now.adapting().mostMemory())
                        > most(old.memoryPerFile(), old.adapting().mostMemory());
    }

    private static long most(long limit, long whenDoubled) {
        return limit == 0 ? Long.MAX_VALUE : Math.max(limit, whenDoubled);
    }

    /** Whether the run is about this unit. */
    boolean isTaken(int unit) {
        return sample == null || sample.get(unit);
    }

    private BitSet taken(BitSet units) {
        if (sample != null) {
            units.and(sample);
        }
        return staying(units);
    }

    private BitSet staying(BitSet units) {
        units.andNot(leaving);
        return units;
    }

    private String version() {
        return plan.spec().shipping().version();
    }

    private static String again(int files, String none) {
        return files == 0 ? none : "running " + Words.count(files, "file") + " again";
    }
}
