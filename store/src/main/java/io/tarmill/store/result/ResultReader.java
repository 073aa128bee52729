package io.tarmill.store.result;

import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.pack.PackReader;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads stored attempts, from one thread. It keeps the last few indexes, so reading in archive order is cheap. */
public final class ResultReader {
    private static final int INDEXES_KEPT = 4;

    private final ResultIndexes indexes;
    private final PackReader members;
    private final Map<String, ResultPack> kept = new LinkedHashMap<>(16, 0.75f, true);

    public ResultReader(Storage storage) {
        this(new ResultIndexes(storage));
    }

    public ResultReader(ResultIndexes indexes) {
        this.indexes = indexes;
        members = new PackReader(indexes.storage());
    }

    public Result read(ResultRef ref) throws IOException {
        ResultPack pack = kept.get(ref.pack());
        if (pack == null) {
            pack = indexes.of(ref);
            if (kept.size() == INDEXES_KEPT) {
                kept.remove(kept.keySet().iterator().next());
            }
            kept.put(ref.pack(), pack);
        }
        return pack.result(ref.storedAs())
                .map(result -> ref.storedAs() == ref.unit() ? result : result.named(ref.name()))
                .filter(result -> result.name().equals(ref.name()))
                .orElseThrow(() -> new IOException(indexes.storage().describe(ref.pack()) + " has no result for "
                        + ref.name() + ", so it belongs to other inputs. Run the job again with --redo"));
    }

    /** Reads the bytes of the parts. */
    public PackReader members() {
        return members;
    }
}
