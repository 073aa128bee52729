package io.tarmill.store.job;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where each file stands, as the ledger's records leave it. This is the rule that nothing counts twice: a file's first
 * success counts until it is reopened, and whatever else arrives for that file is only history.
 */
final class FileStates {
    /** Stands for "no attempt" where attempts are counted from 0. */
    static final int NONE = -1;

    // By input number. An attempt's index is kept plus one, so that fresh zeros mean NONE.
    private int[] counted = new int[0];
    private int[] latest = new int[0];
    private int[] failures = new int[0];
    private int[] attempts = new int[0];
    private final BitSet succeeded = new BitSet();
    private final BitSet givenUp = new BitSet();
    private final BitSet cancelled = new BitSet();

    /** The units whose result was made under another name. */
    private final BitSet renamed = new BitSet();

    /** By attempt: those that decided their unit, as they would any other with the same inputs and version. */
    private final BitSet reusable = new BitSet();

    /** By unit, the first attempt that it may reuse: the user has withdrawn those before. */
    private int[] reusableFrom = new int[0];

    /** For the results that rest on the checkpoint of another version of the program. */
    private final Map<Integer, String> mixedVersions = new HashMap<>();

    private final Map<Integer, String> rejected = new HashMap<>();
    private final Map<Integer, ResumePoint> resumePoints = new HashMap<>();
    private final Map<Remark, BitSet> remarked = new EnumMap<>(Remark.class);

    /** Takes in an attempt, and returns the file's attempt before it. */
    int attempt(Outcome outcome, int index, int maxAttempts, String version) {
        int unit = outcome.unit();
        room(unit);
        if (cancelled.get(unit) && outcome.cause() != Cause.CANCELLED) {
            // It had ended unseen when the user was told that it is cancelled.
            return NONE;
        }
        cancelled.set(unit, outcome.cause() == Cause.CANCELLED && counted[unit] == 0);
        int before = latest[unit] - 1;
        latest[unit] = index + 1;
        Consequence consequence = outcome.consequence();
        boolean neverRan = outcome.cause() == Cause.CANCELLED && outcome.wallMillis() < 0;
        attempts[unit] += consequence.isCounted() && !neverRan ? 1 : 0;
        if (outcome.succeeded()) {
            if (counted[unit] == 0 && !consequence.resumedFrom().isEmpty()) {
                mixedVersions.put(unit, resumePoint(unit).versionWith(version));
                mixedVersions.remove(unit, version);
            }
            startOver(unit);
        } else if (counted[unit] == 0 && !consequence.equals(Consequence.PLAIN)) {
            resumePoints.put(unit, resumePoint(unit).after(outcome, version));
        }
        if (counted[unit] == 0 && outcome.succeeded()) {
            succeed(unit, index, outcome);
            reusable.set(index, !mixedVersions.containsKey(unit));
        } else if (counted[unit] == 0 && consequence.isCounted()) {
            failures[unit]++;
            if (failures[unit] >= maxAttempts
                    || consequence.effect() == Consequence.Effect.FINAL
                    || requireNonNull(outcome.cause()).isFinal()) {
                givenUp.set(unit);
                reusable.set(index, requireNonNull(outcome.cause()).isProgramsOwn());
            }
        }
        return before;
    }

    /** Lets the copy of an earlier attempt decide a pending unit, and returns the unit's attempt before it. */
    int reuse(int unit, int index, Outcome outcome, boolean underOtherName) {
        setAside(unit);
        startOver(unit);
        int before = latest[unit] - 1;
        latest[unit] = index + 1;
        attempts[unit] = Math.max(attempts[unit], 1);
        renamed.set(unit, underOtherName);
        if (outcome.succeeded()) {
            succeed(unit, index, outcome);
        } else {
            givenUp.set(unit);
        }
        return before;
    }

    /** Whether an attempt at the unit {@code madeFor} may decide the unit {@code unit}. */
    boolean isReusable(int index, int madeFor, int unit) {
        return reusable.get(index) && index >= Math.max(at(reusableFrom, madeFor), at(reusableFrom, unit));
    }

    boolean anyRenamed() {
        return !renamed.isEmpty();
    }

    boolean isRenamed(int unit) {
        return renamed.get(unit);
    }

    private void succeed(int unit, int index, Outcome outcome) {
        counted[unit] = index + 1;
        succeeded.set(unit);
        // Most jobs have none at all.
        if (!outcome.detail().isEmpty() || !remarked.isEmpty()) {
            for (Remark remark : Remark.values()) {
                remarked.computeIfAbsent(remark, none -> new BitSet())
                        .set(unit, !remark.in(outcome).isEmpty());
            }
        }
        givenUp.clear(unit);
    }

    /** As {@link #setAside}, and no attempt before the one with this index counts for it again. */
    void reopen(int unit, int nextAttempt) {
        setAside(unit);
        reusableFrom[unit] = nextAttempt;
    }

    /** Makes a file pending, with all its attempts before it. */
    void setAside(int unit) {
        room(unit);
        renamed.clear(unit);
        counted[unit] = 0;
        succeeded.clear(unit);
        failures[unit] = 0;
        givenUp.clear(unit);
        rejected.remove(unit);
        cancelled.clear(unit);
        mixedVersions.remove(unit);
        resumePoints.computeIfPresent(unit, (same, point) -> point.withFailures(0));
    }

    /** Forgets a file's checkpoints and raised limits. */
    void startOver(int unit) {
        if (!resumePoints.isEmpty()) {
            resumePoints.remove(unit);
        }
    }

    ResumePoint resumePoint(int unit) {
        return resumePoints.isEmpty() ? ResumePoint.START : resumePoints.getOrDefault(unit, ResumePoint.START);
    }

    Map<Integer, ResumePoint> resumePoints() {
        return Map.copyOf(resumePoints);
    }

    /** Takes back one failed attempt, which was the machine's fault. */
    void pardon(int unit) {
        room(unit);
        attempts[unit] = Math.max(attempts[unit] - 1, 0);
        failures[unit] = Math.max(failures[unit] - 1, 0);
        resumePoints.computeIfPresent(unit, (same, point) -> point.withFailures(point.failures() - 1));
        givenUp.set(unit, cancelled.get(unit));
        if (latest[unit] != counted[unit]) {
            reusable.clear(latest[unit] - 1);
        }
    }

    void reject(int unit, String why) {
        rejected.put(unit, why);
    }

    void liftRejections() {
        rejected.clear();
    }

    State state(int unit) {
        if (counted(unit) != NONE) {
            return rejection(unit) == null ? State.DONE : State.FAILED;
        }
        return givenUp.get(unit) ? State.FAILED : State.PENDING;
    }

    /** The inputs that are in a state, a machine word at a time. Those in {@code bad} are failed anyway. */
    BitSet inState(State state, BitSet inputs, BitSet bad) {
        BitSet failed = (BitSet) givenUp.clone();
        rejected.keySet().forEach(failed::set);
        failed.or(bad);
        BitSet found = (BitSet) inputs.clone();
        if (state == State.FAILED) {
            found.and(failed);
            return found;
        }
        found.andNot(failed);
        if (state == State.DONE) {
            found.and(succeeded);
        } else {
            found.andNot(succeeded);
        }
        return found;
    }

    /** The done files whose result has this remark. */
    BitSet remarked(Remark remark, BitSet inputs, BitSet bad) {
        BitSet found = inState(State.DONE, inputs, bad);
        found.and(remarked.getOrDefault(remark, new BitSet()));
        return found;
    }

    /** The attempt whose outputs are the file's, even if a reducer rejected them. */
    int counted(int unit) {
        return at(counted, unit) - 1;
    }

    int failures(int unit) {
        return at(failures, unit);
    }

    /** That of a result which the version {@code finisher} has stored. */
    String version(int unit, String finisher) {
        return mixedVersions.isEmpty() ? finisher : mixedVersions.getOrDefault(unit, finisher);
    }

    int highestInput() {
        return latest.length;
    }

    int latest(int unit) {
        return at(latest, unit) - 1;
    }

    int attempts(int unit) {
        return at(attempts, unit);
    }

    @Nullable
    String rejection(int unit) {
        return rejected.isEmpty() ? null : rejected.get(unit);
    }

    private static int at(int[] column, int unit) {
        return unit < column.length ? column[unit] : 0;
    }

    private void room(int unit) {
        if (unit >= counted.length) {
            int length = unit + unit / 2 + 1024;
            counted = Arrays.copyOf(counted, length);
            latest = Arrays.copyOf(latest, length);
            failures = Arrays.copyOf(failures, length);
            attempts = Arrays.copyOf(attempts, length);
            reusableFrom = Arrays.copyOf(reusableFrom, length);
        }
    }
}
