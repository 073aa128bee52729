package io.tarmill.store.job;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a file's next attempt takes over from its earlier ones.
 *
 * @param checkpoints the newest and the one before it, as far as there are such
 * @param version that of the program which saved them; see {@link #versionWith}
 * @param failures the failed attempts since the newest was saved
 * @param timeSteps how often its time-out has been doubled
 * @param memorySteps the same for its memory
 */
public record ResumePoint(
        List<SavedCheckpoint> checkpoints, String version, int failures, int timeSteps, int memorySteps) {
    static final ResumePoint START = new ResumePoint(List.of(), "", 0, 0, 0);

    /** The checkpoint to begin with. A failure may have been the newest one's fault, but never costs two. */
    public @Nullable SavedCheckpoint checkpoint() {
        int index = Math.min(failures, 1);
        return index < checkpoints.size() ? checkpoints.get(index) : null;
    }

    /** After an attempt that did not succeed. */
    ResumePoint after(Outcome outcome, String madeBy) {
        Consequence consequence = outcome.consequence();
        boolean raises = consequence.effect() == Consequence.Effect.RAISES_LIMIT;
        int time = timeSteps + (raises && outcome.cause() == Cause.TIMEOUT ? 1 : 0);
        int memory = memorySteps + (raises && outcome.cause() == Cause.MEMORY ? 1 : 0);
        List<SavedCheckpoint> base = checkpoints.stream()
                .filter(known -> known.pack().equals(consequence.resumedFrom()))
                .toList();
        if (consequence.effect() == Consequence.Effect.DROPS_CHECKPOINT) {
            return new ResumePoint(
                    checkpoints.stream().filter(known -> !base.contains(known)).toList(), version, 0, time, memory);
        }
        // An attempt that was given up for lost may report late, from a checkpoint that is long past.
        boolean continues = consequence.resumedFrom().isEmpty() ? checkpoints.size() < 2 : !base.isEmpty();
        if (consequence.saved() != null && continues) {
            return new ResumePoint(
                    Stream.concat(Stream.of(consequence.saved()), base.stream()).toList(),
                    base.isEmpty() ? madeBy : versionWith(madeBy),
                    0,
                    time,
                    memory);
        }
        return new ResumePoint(
                checkpoints, version, failures + (outcome.isBlamed() && !base.isEmpty() ? 1 : 0), time, memory);
    }

    /**
     * The version of what goes on from here. If two have had a part in it, that is the first with a plus sign, and so
     * none of them.
     */
    String versionWith(String next) {
        return version.isEmpty() || version.equals(next) ? next : version.replace("+", "") + "+";
    }

    ResumePoint withFailures(int count) {
        return new ResumePoint(checkpoints, version, Math.max(count, 0), timeSteps, memorySteps);
    }
}
