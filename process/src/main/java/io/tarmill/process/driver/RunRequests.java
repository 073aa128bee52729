package io.tarmill.process.driver;

import io.tarmill.exec.attempt.StopReason;
import io.tarmill.process.plan.Planner;
import io.tarmill.store.fs.ThisHost;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.State;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Carries out what other processes have asked of the run through its lease. */
final class RunRequests {
    /** A follower asks again well within this time, for as long as it lives. */
    private static final long FOLLOW_MILLIS = 30_000;

    private final Job job;
    private final Lease lease;
    private final Planner planner;
    private final String version;
    private final Set<Integer> cancelled = ConcurrentHashMap.newKeySet();
    private final Map<Integer, Long> followedUntil = new ConcurrentHashMap<>();
    private long deadline = Long.MAX_VALUE;

    RunRequests(Job job, Lease lease, Planner planner, String version) {
        this.job = job;
        this.lease = lease;
        this.planner = planner;
        this.version = version;
    }

    /** Called now and then, from one thread. */
    void take(long now) throws IOException {
        lease.takeRequests(Lease.Request.WITHIN).forEach(millis -> deadline = Math.min(deadline, now + millis));
        lease.takeRequests(Lease.Request.FOLLOW)
                .forEach(unit -> followedUntil.put(unit.intValue(), now + FOLLOW_MILLIS));
        followedUntil.values().removeIf(until -> until < now);
        lease.takeRequests(Lease.Request.CANCEL).forEach(unit -> cancelled.add(unit.intValue()));
        List<Integer> pending = cancelled.stream().filter(job::isPending).toList();
        if (!pending.isEmpty()) {
            cancelUnlessInHand(pending);
        }
    }

    /** Whether the time that a stop has allowed for the running files is over. */
    boolean isPastDeadline(long now) {
        return now >= deadline;
    }

    Set<Integer> cancelled() {
        return Set.copyOf(cancelled);
    }

    Set<Integer> followed() {
        return Set.copyOf(followedUntil.keySet());
    }

    /** One that is running is stopped by its executor, which reports it with its logs. */
    private void cancelUnlessInHand(List<Integer> units) throws IOException {
        Set<Integer> current = planner.current().stream()
                .flatMap(call -> call.units().stream())
                .collect(Collectors.toSet());

        for (int unit : units) {
            if (!current.contains(unit) && job.state(unit) == State.PENDING) {
                Outcome outcome =
                        Outcome.unmeasured(unit, Cause.CANCELLED, StopReason.CANCELLED.words, Consequence.PLAIN);
                job.ledger().record(new Origin("", 0, ThisHost.NAME, version), List.of(outcome), 1);
                planner.remove(unit);
            }
        }
    }
}
