package io.tarmill.ingest.write;

import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.pack.Frame;
import io.tarmill.store.pack.PackWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Writes members to packs without entering them in the catalog, for a machine that reads on behalf of another. */
public final class ScanPacks implements Closeable {
    private final ReadingOptions options;
    private final CodecPool codecs;
    private final Storage storage;
    private final Supplier<String> names;
    private final MemberLoader loader;
    private final Deque<OrderedBatchQueue.Batch> batches = new ArrayDeque<>();
    private final List<StoredBytes> stored = new ArrayList<>();
    private List<IngestItem> items = new ArrayList<>();
    private long weight;
    private int added;
    private @Nullable PackWriter pack;

    public ScanPacks(ReadingOptions options, CodecPool codecs, Storage storage, Supplier<String> names) {
        this.options = options;
        this.codecs = codecs;
        this.storage = storage;
        this.names = names;
        loader = new MemberLoader(options, codecs, storage, names);
    }

    public IngestItem.Entry load(MemberName name, Member member) throws IOException {
        return loader.load(
                new DraftInput(added, name.name(), name.member(), name.problem(), 0), member, name.compression());
    }

    /** Takes a member that turned out to be all there, and returns its index in what {@link #commit} gives. */
    public int add(IngestItem.Entry entry) throws IOException {
        items.add(entry);
        weight += OrderedBatchQueue.weigh(entry);
        if (weight >= Frame.TARGET_SIZE) {
            seal(options.threads());
        }
        return added++;
    }

    public List<StoredBytes> commit() throws IOException {
        seal(0);
        commitPack();
        return stored;
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(pack);
    }

    private void seal(int mostUnderWay) throws IOException {
        List<IngestItem> sealed = items;
        batches.add(new OrderedBatchQueue.Batch(
                codecs.pool().submit(() -> BatchFramer.frame(sealed, options, codecs)),
                null,
                codecs.ring().position()));
        items = new ArrayList<>();
        weight = 0;
        while (batches.size() > mostUnderWay) {
            OrderedBatchQueue.Batch batch = batches.remove();
            for (IngestItem item : Threads.result(batch.items())) {
                (item instanceof IngestItem.Raw raw ? loader.expand(raw, () -> {}) : item)
                        .place(this::pack, this::record);
            }
            codecs.ring().freeUpTo(batch.ringPosition());
            if (pack != null && pack.size() >= PackCommitter.LARGEST_PACK) {
                commitPack();
            }
        }
    }

    private void record(IngestItem item) {
        stored.add(
                item instanceof IngestItem.Placed member
                        ? new StoredBytes(member.extent(), member.trailer(), "")
                        : new StoredBytes(null, false, ((IngestItem.Failed) item).problem()));
    }

    private PackWriter pack() throws IOException {
        if (pack == null) {
            pack = new PackWriter(storage, names.get());
        }
        return pack;
    }

    private void commitPack() throws IOException {
        try (PackWriter finished = pack) {
            pack = null;
            if (finished != null) {
                finished.commit(new byte[0]);
            }
        }
    }
}
