package io.tarmill.ingest.run;

import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.IngestItem;
import io.tarmill.ingest.write.MemberLoader;
import io.tarmill.ingest.write.OrderedBatchQueue;
import io.tarmill.ingest.write.PackCommitter;
import io.tarmill.store.fs.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** One pass over the source: a reader on a thread of its own, whose items this thread hands to a packer. */
final class SourcePass {
    private static final long POLL_MILLIS = 100;

    /** How a pass ended: at the end of its reader, by that reader's failure, or by a stop. */
    record End(boolean finished, @Nullable Exception failure) {}

    private SourcePass() {}

    /** Returns when all that was read has been written, though not committed. A failure to write is thrown. */
    static End run(IngestContext context, PackCommitter committer, IOConsumer<OrderedBatchQueue> reader)
            throws IOException {
        OrderedBatchQueue queue = new OrderedBatchQueue(context.options(), context.codecs());
        MemberLoader loader = context.loader();
        Future<?> reading = Threads.start("reader", () -> {
            try {
                reader.accept(queue);
                return null;
            } finally {
                queue.end();
            }
        });
        try {
            while (!queue.isDrained()) {
                if (context.reading().stopped().getAsBoolean()) {
                    queue.close();
                }
                OrderedBatchQueue.Batch batch = queue.poll(POLL_MILLIS);
                if (batch != null) {
                    committer.write(expanded(Threads.result(batch.items()), loader, context, committer), batch.mark());
                    context.codecs().ring().freeUpTo(batch.ringPosition());
                }
                committer.commitIfDue();
            }
            return context.reading().stopped().getAsBoolean() && !reading.isDone()
                    ? new End(false, null)
                    : endOf(reading);
        } catch (CancellationException stoppedInABigMember) {
            return new End(false, null);
        } finally {
            queue.close();
            reading.cancel(true);
        }
    }

    private static End endOf(Future<?> reading) {
        try {
            Threads.result(reading);
            return new End(true, null);
        } catch (CancellationException stopped) {
            return new End(false, null);
        } catch (IOException | RuntimeException e) {
            return new End(false, e);
        }
    }

    /** Expands what the pool left raw. None of the batch is written yet, so what came before can be committed. */
    private static List<IngestItem> expanded(
            List<IngestItem> items, MemberLoader loader, IngestContext context, PackCommitter committer)
            throws IOException {
        Runnable meanwhile = () -> {
            context.reading().throwIfStopped();
            Uncheck.run(committer::commitIfDue);
        };
        List<IngestItem> all = new ArrayList<>();
        for (IngestItem item : items) {
            all.add(item instanceof IngestItem.Raw raw ? loader.expand(raw, meanwhile) : item);
        }
        return all;
    }
}
