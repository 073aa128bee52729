package io.tarmill.process.driver;

import io.tarmill.process.plan.CurrentCall;
import io.tarmill.process.plan.Machine;
import io.tarmill.process.plan.Planner;
import io.tarmill.store.journal.Activity;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.LiveFiles;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tells other processes of the running attempts, and what those mean for the time left. */
final class RunningAttempts {
    private static final long PUBLISH_MILLIS = 2000;

    /** A file runs far longer than the rest if it takes so many times their median, and this long. */
    private static final int FAR_LONGER = 5;

    private static final long NOTICEABLE_MILLIS = 10_000;

    private final Job job;
    private final long epoch;
    private final Planner planner;
    private final DoneTimes times;
    private final Function<Machine, String> naming;
    private long nextPublication = PUBLISH_MILLIS;
    private boolean published;

    RunningAttempts(Job job, long epoch, Planner planner, DoneTimes times, Function<Machine, String> naming) {
        this.job = job;
        this.epoch = epoch;
        this.planner = planner;
        this.times = times;
        this.naming = naming;
    }

    /** Called now and then, from one thread. */
    void publishIfDue(long now) {
        if (now >= nextPublication) {
            nextPublication = now + PUBLISH_MILLIS;
            publish(planner.current().stream()
                    .sorted(Comparator.comparingLong(RunningAttempts::millis).reversed())
                    .map(this::describe)
                    .toList());
        }
    }

    void withdraw() {
        publish(List.of());
    }

    Activity.@Nullable Straggler straggler() {
        long usual = times.median();
        return planner.current().stream()
                .filter(call -> times.count() > 0
                        && millis(call)
                                > Math.max(FAR_LONGER * usual * call.units().size(), NOTICEABLE_MILLIS))
                .max(Comparator.comparingLong(RunningAttempts::millis))
                .map(call ->
                        new Activity.Straggler(job.units().name(call.units().get(0)), millis(call) / 1000))
                .orElse(null);
    }

    /**
     * Corrects an estimate that rests on the rate alone. The run lasts as long as its running files, and one that is
     * overdue may take as long again, or for ever: then only a longer estimate holds, and else there is none, -1.
     */
    double secondsLeft(double byRate) {
        long usual = times.median();
        double least = 0;
        double doubt = 0;
        for (CurrentCall call : planner.current()) {
            long expected = usual * call.units().size();
            least = Math.max(least, (expected - millis(call)) / 1000.0);
            doubt = millis(call) > 2 * expected + PUBLISH_MILLIS ? Math.max(doubt, millis(call) / 1000.0) : doubt;
        }
        return byRate < doubt ? -1 : Math.max(byRate, least);
    }

    private void publish(List<LiveFiles.Running> attempts) {
        try {
            if (published || !attempts.isEmpty()) {
                LiveFiles.of(job.folder()).publish(new LiveFiles.Listing(epoch, attempts));
            }
            published = !attempts.isEmpty();
        } catch (IOException e) {
            // No result depends on it, and a storage that fails shows in the ledger.
        }
    }

    private LiveFiles.Running describe(CurrentCall call) {
        int first = call.units().get(0);
        return new LiveFiles.Running(
                job.units().name(first),
                naming.apply(call.machine()),
                millis(call) / 1000,
                job.ledger().attempts(first) + 1,
                call.call().memory(),
                call.call().lastLine(),
                call.units().size());
    }

    private static long millis(CurrentCall call) {
        return call.call().millis() + call.millisAgo();
    }
}
