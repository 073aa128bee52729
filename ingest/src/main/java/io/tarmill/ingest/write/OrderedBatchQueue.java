package io.tarmill.ingest.write;

import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.archive.TarHeader;
import io.tarmill.source.decode.CodecPool;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.pack.Frame;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Carries items from the reading thread through the pool to the writing thread, in batches and in order. The reader
 * waits when too many are under way. The writer fetches a half-full batch itself when nothing else comes, because the
 * reader may be stuck in a read.
 */
public final class OrderedBatchQueue {
    /** A compressed member is taken to expand so many times. */
    private static final int EXPANSION = 4;

    private final ReadingOptions options;
    private final CodecPool codecs;
    private final int window;
    private final Deque<Batch> batches = new ArrayDeque<>();
    private List<IngestItem> items = new ArrayList<>();
    private @Nullable ReadPosition mark;
    private long weight;
    private long ringPosition;
    private boolean ended;
    private boolean closed;

    /** Items, the mark that holds once they are stored, and where their bytes end in the ring. */
    public record Batch(
            Future<List<IngestItem>> items, @Nullable ReadPosition mark, long ringPosition) {}

    public OrderedBatchQueue(ReadingOptions options, CodecPool codecs) {
        this.options = options;
        this.codecs = codecs;
        this.window = codecs.window();
    }

    /** Adds what one step of the walk gave. */
    public synchronized void add(List<IngestItem> more, @Nullable ReadPosition reached) throws InterruptedIOException {
        while (batches.size() >= window && !closed) {
            pause(0);
        }
        if (closed) {
            throw new CancellationException();
        }
        // A batch has one mark, and that of another archive must not take its place.
        if (mark != null
                && reached != null
                && !mark.copy().archive().equals(reached.copy().archive())) {
            seal();
        }
        items.addAll(more);
        ringPosition = codecs.ring().position();
        for (IngestItem item : more) {
            weight += weigh(item);
        }
        mark = reached == null ? mark : reached;
        if (weight >= Frame.TARGET_SIZE || (reached != null && reached.done())) {
            seal();
        }
    }

    /** No more will be added. */
    public synchronized void end() {
        seal();
        ended = true;
        notifyAll();
    }

    /** Refuses whatever else the reader brings. What it has brought can still be taken. */
    public synchronized void close() {
        end();
        closed = true;
    }

    public synchronized boolean isDrained() {
        return ended && batches.isEmpty();
    }

    /** The next batch, or null if there is none within the time. */
    public synchronized @Nullable Batch poll(long millis) throws InterruptedIOException {
        if (batches.isEmpty() && !ended) {
            pause(millis);
        }
        if (batches.isEmpty()) {
            seal();
        }
        if (batches.size() <= window / 2) {
            notifyAll();
        }
        return batches.poll();
    }

    private void seal() {
        if (items.isEmpty() && mark == null) {
            return;
        }
        List<IngestItem> sealed = items;
        batches.add(
                new Batch(codecs.pool().submit(() -> BatchFramer.frame(sealed, options, codecs)), mark, ringPosition));
        items = new ArrayList<>();
        mark = null;
        weight = 0;
        // Waking up costs more than taking a batch, so each side is woken for several.
        if (batches.size() >= window / 2) {
            notifyAll();
        }
    }

    static long weigh(IngestItem item) {
        if (item instanceof IngestItem.Unmeasured unmeasured) {
            return weigh(unmeasured.raw());
        } else if (item instanceof IngestItem.Spooled || item instanceof IngestItem.Zipped) {
            return Frame.TARGET_SIZE;
        }
        int header = TarHeader.BLOCK
                + (item instanceof IngestItem.Entry entry ? entry.draft().name().length() : 0);
        return header
                + (item instanceof IngestItem.Raw raw
                        ? raw.bytes().size() * (raw.compression() == null && raw.encoding() == null ? 1L : EXPANSION)
                        : 0);
    }

    @SuppressWarnings("WaitNotInLoop") // Both callers cope with waking early.
    private void pause(long millis) throws InterruptedIOException {
        try {
            wait(millis);
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
    }
}
