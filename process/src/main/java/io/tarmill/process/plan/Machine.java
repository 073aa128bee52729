package io.tarmill.process.plan;

import io.tarmill.process.protocol.MachineFit;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.journal.Activity;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the planner knows of one executor: its size, its speed, and whether its failures can be believed. */
public final class Machine {
    private static final long ASIDE_MILLIS = 30_000;

    public final String executor;
    final FileRate rate = new FileRate();
    public String host = "";
    int slots;
    MachineFit fit = MachineFit.ANY;

    /** Its values of <code>{%}</code>. */
    final BitSet slotNumbers = new BitSet();
    /** The number of its slices that are running. */
    int busy;

    /** The memory that those take, in files of the usual size. */
    int load;
    /** Whether a slice that must have the host to itself is running. */
    boolean exclusive;

    boolean probing;

    private final List<Outcome> unvouched = new ArrayList<>();
    private long lastSuccess = -1;
    private long measuredFiles;
    private double millisPerFile;
    private @Nullable SliceFault fault;
    private long asideUntil;

    Machine(String executor) {
        this.executor = executor;
    }

    boolean sharesHostWith(@Nullable Machine other) {
        return other != null && host.equals(other.host);
    }

    void measure(int units, long millis) {
        if (units > 0) {
            // Weighted by files, and forgetting the past within a few slices a slot.
            double weight = Math.max((double) units / (measuredFiles + units), 0.5 / Math.max(slots, 1));
            millisPerFile += weight * ((double) Math.max(millis, 1) / units - millisPerFile);
            measuredFiles += units;
        }
    }

    long measuredFiles() {
        return measuredFiles;
    }

    /** About how many files one slot gets through in this time; at least 1. */
    long filesIn(long millis) {
        return measuredFiles == 0 ? 1 : Math.max((long) (millis / millisPerFile), 1);
    }

    /** A success vouches for the failures that began before it: the machine was still sound then. */
    void saw(List<Outcome> outcomes) {
        for (Outcome outcome : outcomes) {
            if (outcome.succeeded()) {
                lastSuccess = Math.max(lastSuccess, outcome.startMillis());
            } else if (outcome.isBlamed()) {
                unvouched.add(outcome);
            }
        }
        unvouched.removeIf(failure -> failure.startMillis() < lastSuccess);
    }

    boolean hasReported() {
        return measuredFiles > 0;
    }

    boolean hasSucceeded() {
        return lastSuccess >= 0;
    }

    int failuresInARow() {
        return unvouched.size();
    }

    /** Forgets the failures that nothing has vouched for, and returns their files. */
    List<Integer> takeUnvouched() {
        List<Integer> units = unvouched.stream().map(Outcome::unit).toList();
        unvouched.clear();
        return units;
    }

    void setAside(SliceFault why, long now) {
        fault = why;
        asideUntil = now + ASIDE_MILLIS;
    }

    void takeBack() {
        fault = null;
    }

    @Nullable
    SliceFault fault() {
        return fault;
    }

    /** Whether a machine that is set aside may have another try. */
    boolean hasRested(long now) {
        return now >= asideUntil && busy == 0;
    }

    /** Whether it could run a file that takes so much, if nothing else ran. */
    boolean canHold(int weight) {
        return fit.units() > 0 && weight <= Math.min(fit.executor(), fit.host());
    }

    /** The slots that can take files. */
    int usable() {
        return fault != null ? 0 : Math.min(slots, fit.most());
    }

    Activity.Machine activity(String name, long now, long ingested) {
        return new Activity.Machine(
                name,
                Math.min(slots, fit.most()),
                busy,
                rate.count(),
                rate.perSecond(now),
                fault == null ? "" : fault.message(),
                ingested);
    }
}
