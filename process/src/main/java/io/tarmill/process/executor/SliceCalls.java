package io.tarmill.process.executor;

import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceProgress;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;

/**
 * Which files of a slice go into the next call, and how far the slice has come. The first that are free go first, so
 * those that come back, such as the halves of a batch that has failed, are next. Safe for many threads.
 */
final class SliceCalls {
    /** Neighbours in the slice, from the place {@code start} on. */
    record Files(int start, List<Slice.Item> items) {
        int end() {
            return start + items.size();
        }
    }

    private final Slice slice;
    private final int filesPerCall;

    // By the place in the slice.
    private final BitSet taken = new BitSet();
    private final BitSet done = new BitSet();
    private final BitSet suspects = new BitSet();

    /** Where a call must end. */
    private final BitSet cuts = new BitSet();

    private int finished;
    private int begun;
    private int kept;

    SliceCalls(Slice slice, int filesPerCall) {
        this.slice = slice;
        this.filesPerCall = filesPerCall;
        kept = slice.units().size();
    }

    synchronized SliceProgress progress(List<SliceProgress.Call> calls) {
        return new SliceProgress(slice.id(), finished, begun, kept, calls);
    }

    /** How many of the first files are done with. */
    synchronized int finished() {
        return finished;
    }

    /** The same, once these are. */
    synchronized int finishedWith(Files files) {
        return files.start() == finished ? done.nextClearBit(files.end()) : finished;
    }

    /**
     * Gives up the files after the first {@code files}, but none that are running, and no part of a batch. Says whether
     * that changed anything.
     */
    synchronized boolean keep(int files) {
        int before = kept;
        int calls = (Math.max(files - begun, 0) + filesPerCall - 1) / filesPerCall;
        kept = Math.min(kept, begun + calls * filesPerCall);
        return kept < before;
    }

    synchronized boolean hasNext() {
        return taken.nextClearBit(finished) < kept;
    }

    /** Whether calls have to run one at a time for now. */
    synchronized boolean hasSuspects() {
        return !suspects.isEmpty();
    }

    /** Takes the files that may share the next call; none at the end. */
    synchronized Files next(Predicate<Slice.Item> single) {
        int start = Math.min(taken.nextClearBit(finished), kept);
        int limit = Math.min(kept, start + filesPerCall);
        List<Slice.Item> files = slice.units();
        int end = Math.min(start + 1, limit);
        while (end < limit
                && !taken.get(end)
                && !cuts.get(end)
                && !single.test(files.get(end - 1))
                && !single.test(files.get(end))) {
            end++;
        }
        taken.set(start, end);
        begun = Math.max(begun, end);
        return new Files(start, files.subList(start, end));
    }

    /** The first so many of these share a call, and the others wait for the next. */
    synchronized Files first(int count, Files files) {
        taken.clear(files.start() + count, files.end());
        return new Files(files.start(), files.items().subList(0, count));
    }

    /** They are to run again here. */
    synchronized void repeat(Files files) {
        taken.clear(files.start(), files.end());
    }

    /** The program never came to them, so they may as well be handed back. */
    synchronized void unbegin(Files files) {
        repeat(files);
        begun = Math.max(taken.length(), suspects.length());
    }

    /** They are to run again, with no other call beside them. */
    synchronized void suspect(Files files) {
        repeat(files);
        suspects.set(files.start(), files.end());
    }

    /** Their call has failed, and none of them is to blame yet. */
    synchronized void halve(Files files) {
        repeat(files);
        cuts.set(files.start() + files.items().size() / 2);
        cuts.set(files.end());
    }

    /** Once a guilty file is found, the rest of its batch can be handed back: the program may fail on all. */
    synchronized void finish(Files files, boolean failed) {
        done.set(files.start(), files.end());
        suspects.clear(files.start(), files.end());
        finished = done.nextClearBit(finished);
        begun = failed ? Math.max(taken.length(), suspects.length()) : begun;
    }
}
