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
        int input = outcome.input();
        room(input);
        if (cancelled.get(input) && outcome.cause() != Cause.CANCELLED) {
            // It had ended unseen when the user was told that it is cancelled.
            return NONE;
        }
        cancelled.set(input, outcome.cause() == Cause.CANCELLED && counted[input] == 0);
        int before = latest[input] - 1;
        latest[input] = index + 1;
        Consequence sequel = outcome.sequel();
        boolean neverRan = outcome.cause() == Cause.CANCELLED && outcome.wallMillis() < 0;
        attempts[input] += sequel.isCounted() && !neverRan ? 1 : 0;
        if (outcome.succeeded()) {
            if (counted[input] == 0 && !sequel.resumedFrom().isEmpty()) {
                mixedVersions.put(input, resumePoint(input).versionWith(version));
                mixedVersions.remove(input, version);
            }
            startOver(input);
        } else if (counted[input] == 0 && !sequel.equals(Consequence.PLAIN)) {
            resumePoints.put(input, resumePoint(input).after(outcome, version));
        }
        if (counted[input] == 0 && outcome.succeeded()) {
            succeed(input, index, outcome);
            reusable.set(index, !mixedVersions.containsKey(input));
        } else if (counted[input] == 0 && sequel.isCounted()) {
            failures[input]++;
            if (failures[input] >= maxAttempts
                    || sequel.effect() == Consequence.Effect.FINAL
                    || requireNonNull(outcome.cause()).isFinal()) {
                givenUp.set(input);
                reusable.set(index, requireNonNull(outcome.cause()).isProgramsOwn());
            }
        }
        return before;
    }

    /** Lets the copy of an earlier attempt decide a pending unit, and returns the unit's attempt before it. */
    int reuse(int input, int index, Outcome outcome, boolean underOtherName) {
        setAside(input);
        startOver(input);
        int before = latest[input] - 1;
        latest[input] = index + 1;
        attempts[input] = Math.max(attempts[input], 1);
        renamed.set(input, underOtherName);
        if (outcome.succeeded()) {
            succeed(input, index, outcome);
        } else {
            givenUp.set(input);
        }
        return before;
    }

    /** Whether an attempt at the unit {@code madeFor} may decide the unit {@code input}. */
    boolean isReusable(int index, int madeFor, int input) {
        return reusable.get(index) && index >= Math.max(at(reusableFrom, madeFor), at(reusableFrom, input));
    }

    boolean anyRenamed() {
        return !renamed.isEmpty();
    }

    boolean isRenamed(int input) {
        return renamed.get(input);
    }

    private void succeed(int input, int index, Outcome outcome) {
        counted[input] = index + 1;
        succeeded.set(input);
        // Most jobs have none at all.
        if (!outcome.detail().isEmpty() || !remarked.isEmpty()) {
            for (Remark remark : Remark.values()) {
                remarked.computeIfAbsent(remark, none -> new BitSet())
                        .set(input, !remark.in(outcome).isEmpty());
            }
        }
        givenUp.clear(input);
    }

    /** As {@link #setAside}, and no attempt before the one with this index counts for it again. */
    void reopen(int input, int nextAttempt) {
        setAside(input);
        reusableFrom[input] = nextAttempt;
    }

    /** Makes a file pending, with all its attempts before it. */
    void setAside(int input) {
        room(input);
        renamed.clear(input);
        counted[input] = 0;
        succeeded.clear(input);
        failures[input] = 0;
        givenUp.clear(input);
        rejected.remove(input);
        cancelled.clear(input);
        mixedVersions.remove(input);
        resumePoints.computeIfPresent(input, (same, point) -> point.withFailures(0));
    }

    /** Forgets a file's checkpoints and raised limits. */
    void startOver(int input) {
        if (!resumePoints.isEmpty()) {
            resumePoints.remove(input);
        }
    }

    ResumePoint resumePoint(int input) {
        return resumePoints.isEmpty() ? ResumePoint.START : resumePoints.getOrDefault(input, ResumePoint.START);
    }

    Map<Integer, ResumePoint> resumePoints() {
        return Map.copyOf(resumePoints);
    }

    /** Takes back one failed attempt, which was the machine's fault. */
    void pardon(int input) {
        room(input);
        attempts[input] = Math.max(attempts[input] - 1, 0);
        failures[input] = Math.max(failures[input] - 1, 0);
        resumePoints.computeIfPresent(input, (same, point) -> point.withFailures(point.failures() - 1));
        givenUp.set(input, cancelled.get(input));
        if (latest[input] != counted[input]) {
            reusable.clear(latest[input] - 1);
        }
    }

    void reject(int input, String why) {
        rejected.put(input, why);
    }

    void liftRejections() {
        rejected.clear();
    }

    State state(int input) {
        if (counted(input) != NONE) {
            return rejection(input) == null ? State.DONE : State.FAILED;
        }
        return givenUp.get(input) ? State.FAILED : State.PENDING;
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
    int counted(int input) {
        return at(counted, input) - 1;
    }

    int failures(int input) {
        return at(failures, input);
    }

    /** That of a result which the version {@code finisher} has stored. */
    String version(int input, String finisher) {
        return mixedVersions.isEmpty() ? finisher : mixedVersions.getOrDefault(input, finisher);
    }

    int highestInput() {
        return latest.length;
    }

    int latest(int input) {
        return at(latest, input) - 1;
    }

    int attempts(int input) {
        return at(attempts, input);
    }

    @Nullable
    String rejection(int input) {
        return rejected.isEmpty() ? null : rejected.get(input);
    }

    private static int at(int[] column, int input) {
        return input < column.length ? column[input] : 0;
    }

    private void room(int input) {
        if (input >= counted.length) {
            int length = input + input / 2 + 1024;
            counted = Arrays.copyOf(counted, length);
            latest = Arrays.copyOf(latest, length);
            failures = Arrays.copyOf(failures, length);
            attempts = Arrays.copyOf(attempts, length);
            reusableFrom = Arrays.copyOf(reusableFrom, length);
        }
    }
}
