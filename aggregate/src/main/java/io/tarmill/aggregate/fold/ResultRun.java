package io.tarmill.aggregate.fold;

import io.tarmill.aggregate.io.ContentKeys;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.State;
import io.tarmill.store.pack.Codec;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.workspace.Job;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * The results that count among some consecutive units. They are kept compressed, so that the driver can hold those of
 * the largest job, and a task is sent only its own.
 *
 *
 * @param packBytes the size of the packs that hold its results: the most that it can have to read
 */
@SuppressWarnings("ArrayRecordComponent") // Runs are compared by their keys.
record ResultRun(int files, long packBytes, String digest, byte[] compressed) implements Serializable {
    /** The usual length: large enough to keep the partials few, and small enough that a retry reads little again. */
    static final int LENGTH = 1024;

    /**
     * A run, and the hash of the name that its stretch of units begins with.
     */
    record Placed(long start, ResultRun run) {}

    /** Takes at least one result. */
    static ResultRun of(List<ResultRef> results) {
        Encoder out = new Encoder();
        String pack = "";
        long bytes = 0;
        for (ResultRef result : results) {
            boolean same = result.pack().equals(pack);
            pack = result.pack();
            out.number(result.unit())
                    .text(result.name())
                    .text(same ? "" : pack)
                    .number(result.packSize())
                    .number(result.storedAs())
                    .text(result.row());
            bytes += same ? 0 : result.packSize();
        }
        byte[] encoded = out.toBytes();
        return new ResultRun(results.size(), bytes, ContentKeys.of(encoded), Codec.compress(encoded));
    }

    /**
     * Cuts a job into runs of about so many units, and leaves out those with no result. Where the cuts fall follows
     * from the units' names and order alone.
     */
    static List<Placed> cut(Job job, int length, Runnable cancelCheck) {
        Cuts cuts = new Cuts(Math.max(length / 2, 1), 4 * length);
        int[] units = job.units().order();
        BitSet done = job.inState(State.DONE);
        List<Placed> runs = new ArrayList<>();
        List<ResultRef> results = new ArrayList<>();
        int first = 0;
        for (int unit : units) {
            if (cuts.begins(() -> Hashes.of(job.units().name(unit)))) {
                cancelCheck.run();
                close(job, first, results, runs);
                first = unit;
            }
            if (done.get(unit)) {
                job.outputs(unit).ifPresent(results::add);
            }
        }
        close(job, first, results, runs);
        return runs;
    }

    private static void close(Job job, int first, List<ResultRef> results, List<Placed> runs) {
        if (!results.isEmpty()) {
            runs.add(new Placed(Hashes.of(job.units().name(first)), of(results)));
            results.clear();
        }
    }

    List<ResultRef> results() throws IOException {
        Decoder in = new Decoder(Codec.decompress(compressed, "a task's list of results"));
        List<ResultRef> results = new ArrayList<>();
        String pack = "";
        while (in.hasMore()) {
            int unit = in.integer();
            String name = in.text();
            String other = in.text();
            pack = other.isEmpty() ? pack : other;
            results.add(new ResultRef(unit, name, pack, in.number(), in.integer(), in.text()));
        }
        return results;
    }

    /** The name of its partial. */
    String key(String reducers) {
        return ContentKeys.of(List.of(reducers, digest));
    }
}
