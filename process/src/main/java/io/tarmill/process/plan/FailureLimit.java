package io.tarmill.process.plan;

import io.tarmill.store.job.FileCounts;
import io.tarmill.store.job.State;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Decides when so many files have failed in this run that going on is pointless. */
public final class FailureLimit {
    private static final int FIRST_FILES = 50;

    private final Job job;
    private final String limit;
    private final int failedBefore;
    private final boolean anyDoneBefore;
    private final List<Integer> first = new ArrayList<>();
    private int badInputs;
    private int seen;

    /** With an empty {@code limit}, the run halts when its first files all fail. */
    public FailureLimit(Job job, String limit) {
        this.job = job;
        this.limit = limit;
        anyDoneBefore = job.counts().done() > 0;
        failedBefore = (int) job.numbers(State.FAILED)
                .filter(unit -> !job.units().isBad(unit))
                .count();
    }

    /** Told of every unit when it is ready. */
    public void saw(int unit) {
        seen++;
        if (job.units().isBad(unit)) {
            badInputs++;
        } else if (first.size() < FIRST_FILES
                && job.units().counts(unit)
                && job.state(unit) == State.PENDING
                // That files fail again in a retry says little about a program that has worked on others.
                && (!anyDoneBefore || job.ledger().attempts(unit) == 0)) {
            first.add(unit);
        }
    }

    /** Why the run should halt, if it should. The files that were {@code cancelled} say nothing of the program. */
    public Optional<String> reached(boolean anySuccess, boolean allInputsKnown, Set<Integer> cancelled) {
        if (limit.isEmpty()) {
            boolean hopeless = !anySuccess
                    && first.size() == FIRST_FILES
                    && first.stream().allMatch(unit -> job.state(unit) == State.FAILED)
                    && !cancelled.containsAll(first);
            return hopeless
                    ? Optional.of("the first " + FIRST_FILES + " files all failed (--max-failures 100% goes on anyway)")
                    : Optional.empty();
        }
        FileCounts counts = job.counts();
        int failed = counts.failed()
                - failedBefore
                - badInputs
                - (int) cancelled.stream()
                        .filter(unit -> job.state(unit) == State.FAILED)
                        .count();
        // A share of the inputs means nothing until they are all known.
        boolean reached = limit.endsWith("%")
                ? allInputsKnown
                        && failed * 100.0
                                >= Double.parseDouble(limit.replace("%", "")) * Math.min(counts.inputs(), seen)
                : failed >= Long.parseLong(limit);
        return reached && failed > 0
                ? Optional.of(Words.count(failed, "file") + " failed, and --max-failures is " + limit)
                : Optional.empty();
    }
}
