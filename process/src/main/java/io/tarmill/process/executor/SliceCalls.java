package io.tarmill.process.executor;

import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceProgress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which files of a slice go into the next call, and how far the slice has come. A batch that fails is halved, and its
 * halves come next, so the files still finish in their order. Safe for many threads.
 */
final class SliceCalls {
    private final Slice slice;
    private final int filesPerCall;

    /** Where the halves end that are still to run, the nearest first. */
    private final Deque<Integer> halves = new ArrayDeque<>();

    private int finished;
    private int begun;
    private int kept;

    SliceCalls(Slice slice, int filesPerCall) {
        this.slice = slice;
        this.filesPerCall = filesPerCall;
        kept = slice.units().size();
    }

    synchronized SliceProgress progress(SliceProgress.@Nullable Call call) {
        return new SliceProgress(slice.id(), finished, begun, kept, call);
    }

    synchronized int finished() {
        return finished;
    }

    /**
     * Gives up the files after the first {@code files}, but none that are running, and no part of a batch. Says whether
     * that
     * changed anything.
     */
    synchronized boolean keep(int files) {
        int before = kept;
        int calls = (Math.max(files - begun, 0) + filesPerCall - 1) / filesPerCall;
        kept = Math.min(kept, begun + calls * filesPerCall);
        return kept < before;
    }

    /** Takes the running files that may share the next call; none at the end. */
    synchronized List<Slice.Item> next(Predicate<Slice.Item> single) {
        while (!halves.isEmpty() && halves.peek() <= finished) {
            halves.pop();
        }
        int limit = Math.min(kept, halves.isEmpty() ? finished + filesPerCall : halves.peek());
        List<Slice.Item> files = slice.units();
        int end = Math.min(finished + 1, limit);
        while (end < limit && !single.test(files.get(end - 1)) && !single.test(files.get(end))) {
            end++;
        }
        begun = Math.max(begun, end);
        return files.subList(finished, end);
    }

    /** A call of so many files has failed, and none of them is to blame yet. */
    synchronized void halve(int files) {
        halves.push(finished + files);
        halves.push(finished + files / 2);
    }

    /** Once a guilty file is found, the rest of its batch can be handed back: the program may fail on all. */
    synchronized void finish(int files, boolean failed) {
        finished += files;
        begun = failed ? finished : begun;
    }
}
