package io.tarmill.process.driver;

import io.tarmill.process.plan.CallRate;
import io.tarmill.process.plan.DelayedFiles;
import io.tarmill.process.plan.Planner;
import io.tarmill.process.protocol.Message;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Pacing;
import io.tarmill.store.workspace.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** The driver's part in waiting on a service: it gives out the turns, and holds back the files that have to wait. */
final class CallPacing {
    private final Job job;
    private final CallRate rate;
    private final DelayedFiles delayed;
    private final LongSupplier clock;
    private final Consumer<String> notes;
    private boolean toldOfSlowing;
    private volatile String lastRefusal = "";

    CallPacing(Job job, Pacing pacing, LongSupplier clock, Consumer<String> notes) {
        this.job = job;
        this.clock = clock;
        this.notes = notes;
        rate = new CallRate(pacing.perSecond());
        delayed = new DelayedFiles(pacing, new Random());
    }

    boolean isPaced() {
        return rate.isPaced(clock.getAsLong());
    }

    Message.Turn turn() {
        return rate.turn(clock.getAsLong());
    }

    void refused(Message.NotNow call) {
        lastRefusal = call.detail();
        rate.refused(clock.getAsLong());
        call.units().forEach(unit -> delayed.refused(unit, call.afterMillis(), call.detail(), clock.getAsLong()));
    }

    /** For one that has been recorded. */
    void saw(Outcome outcome) {
        boolean again = outcome.isBlamed() && job.isPending(outcome.unit());
        delayed.ended(outcome, again ? Math.max(job.ledger().failures(outcome.unit()), 1) : 0, clock.getAsLong());
    }

    boolean holdsBack(int unit) {
        return delayed.holdsBack(unit, clock.getAsLong());
    }

    /** How many files are held back. */
    int delayed() {
        return delayed.size();
    }

    void queueDue(Planner planner) {
        delayed.due(clock.getAsLong()).forEach(planner::add);
    }

    /**
     * Called now and then, from one thread. Fails the files that have waited in vain, and says why to halt if the
     * others would too.
     */
    Optional<String> review(Planner planner, Origin origin) {
        if (rate.slowedTo() > 0 && !toldOfSlowing) {
            toldOfSlowing = true;
            notes.accept("many files say \"not now\", so the job slows down until they stop (" + lastRefusal + ")");
        }
        Map<Integer, String> hopeless = new TreeMap<>(delayed.hopeless(clock.getAsLong()));
        hopeless.keySet().removeIf(unit -> !job.isPending(unit));
        hopeless.forEach((unit, said) -> {
            String why = "it said \"not now\", and no file has succeeded for an hour: " + said;
            job.ledger().record(origin, List.of(Outcome.unmeasured(unit, Cause.TRY_LATER, why, Consequence.PLAIN)), 1);
            planner.remove(unit);
        });
        delayed.keepOnly(job::isPending);
        return !hopeless.isEmpty() && rate.slowedTo() > 0 && job.counts().pending() > 0
                ? Optional.of("the program has said \"not now\" for an hour (" + lastRefusal + ")")
                : Optional.empty();
    }
}
