package io.tarmill.pipeline.run;

import io.tarmill.ingest.run.Ingest;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Workspace;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The catalog of a run, and whatever makes it grow: an ingest of our own, in the background, or that of another
 * process, which is followed. Ours then comes after that one, which may have been about another source.
 */
public final class GrowingCatalog implements AutoCloseable {
    private static final long FOLLOW_MILLIS = 1000;

    private final Workspace workspace;
    private final Catalog catalog;
    private final Optional<Ingest> ingest;
    private final @Nullable Lease lease;
    private final Future<Boolean> growing;
    private volatile boolean stopped;
    private boolean awaited;

    /**
     * Begins to ingest, unless {@code ingest} is absent or another process is at it.
     *
     * @param follow whether to wait for the inputs that another process is adding
     */
    public GrowingCatalog(Workspace workspace, Optional<Ingest> ingest, boolean follow, Observer observer)
            throws IOException {
        this.workspace = workspace;
        this.ingest = ingest;
        Lease held =
                ingest.isEmpty() ? null : workspace.leaseInputs(observer::note).orElse(null);
        lease = held;
        if (held == null) {
            catalog = workspace.catalog();
            growing =
                    follow ? Threads.start("catalog", () -> follow(observer)) : CompletableFuture.completedFuture(true);
            return;
        }
        try {
            catalog = ingest.orElseThrow().catalogForWriting(workspace, held);
        } catch (IOException | RuntimeException e) {
            held.close();
            throw e;
        }
        growing = startIngest(held, () -> catalog, observer);
    }

    public Catalog catalog() {
        return catalog;
    }

    boolean isOurs() {
        return lease != null;
    }

    public boolean isGrowing() {
        return !growing.isDone();
    }

    /** The part of the source that our own ingest has read, from 0 to 1; negative if that is unknown. */
    double sourceShare() {
        Ingest.Progress bytes = sourceBytes();
        return bytes.total() > 0 ? Math.min((double) bytes.read() / bytes.total(), 1) : -1;
    }

    /** How far our own ingest is; nowhere if there is none. */
    Ingest.Progress sourceBytes() {
        return ingest.filter(ours -> isOurs()).map(Ingest::progress).orElse(new Ingest.Progress(0, -1));
    }

    boolean stopRequested() {
        return lease != null && lease.stopRequested();
    }

    /** Waits for the end, and returns the failure that brought it about, if one did. */
    public Optional<TarmillException> await() throws IOException {
        awaited = true;
        try {
            Threads.result(growing);
            return Optional.empty();
        } catch (TarmillException e) {
            return Optional.of(e);
        }
    }

    /** Stops following. An ingest of our own is stopped through its {@link Ingest}. */
    void stopFollowing() {
        stopped = true;
    }

    @Override
    public void close() throws IOException {
        stopFollowing();
        ingest.ifPresent(Ingest::stop);
        // Thrown a second time, a failure would have to suppress itself, and Java would throw something else.
        if (!awaited || isGrowing()) {
            await();
        }
    }

    private Future<Boolean> startIngest(Lease held, IOSupplier<Catalog> written, Observer observer) {
        return Threads.start("ingest", () -> {
            try (held) {
                ingest.orElseThrow().run(workspace, written.get(), held, observer::note);
                return true;
            }
        });
    }

    private boolean follow(Observer observer) throws IOException {
        refreshWhile(workspace::isIngesting);
        while (!stopped && ingest.filter(Ingest::canGoSecond).isPresent()) {
            Lease held = workspace.leaseInputs(observer::note).orElse(null);
            if (held != null) {
                Future<Boolean> ours = startIngest(held, () -> workspace.catalogForWriting(held), observer);
                refreshWhile(() -> !ours.isDone());
                return Threads.result(ours);
            }
            Threads.sleep(FOLLOW_MILLIS);
            refreshWhile(workspace::isIngesting);
        }
        return true;
    }

    private void refreshWhile(IOSupplier<Boolean> growth) throws IOException {
        boolean more = true;
        while (more && !stopped) {
            more = growth.get();
            catalog.refresh();
            if (more) {
                Threads.sleep(FOLLOW_MILLIS);
            }
        }
    }
}
