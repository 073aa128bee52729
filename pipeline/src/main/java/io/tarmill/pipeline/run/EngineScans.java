package io.tarmill.pipeline.run;

import io.tarmill.engine.Engine;
import io.tarmill.engine.Submitted;
import io.tarmill.ingest.run.Ingest;
import io.tarmill.ingest.share.ScanOrder;
import io.tarmill.ingest.share.ScanPool;
import io.tarmill.ingest.share.ScanResult;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.journal.Activity;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the scans of an ingest as tasks. The engine is started, in the background, when one is wanted. */
final class EngineScans implements ScanPool, AutoCloseable {
    private static final long HEAP_OF_A_SCAN = 96L << 20;

    /** An executor has the same heap however many cores it has. */
    private static final Semaphore ROOM =
            new Semaphore((int) Math.max(Runtime.getRuntime().maxMemory() / HEAP_OF_A_SCAN, 1), true);

    private static final long SHUNNED_NANOS = TimeUnit.MINUTES.toNanos(2);

    /** What one core is taken to read in a millisecond, until some have shown it. */
    private static final double USUAL_BYTES = 10_000;

    private final Engine engine;
    private final Consumer<String> notes;
    private final Map<String, Long> ingested = new ConcurrentHashMap<>();

    /** When each executor last failed to reach the source. */
    private final Map<String, Long> unable = new ConcurrentHashMap<>();

    private volatile @Nullable Future<?> starting;
    private volatile boolean usable;
    private volatile double bytesPerMilli = USUAL_BYTES;

    private long bytes;
    private long millis;

    private EngineScans(Engine engine, Consumer<String> notes) {
        this.engine = engine;
        this.notes = notes;
    }

    /** For an ingest that has not begun. */
    public static EngineScans sharing(Ingest ingest, Engine engine, Consumer<String> notes) {
        EngineScans scans = new EngineScans(engine, notes);
        ingest.shareWith(scans);
        return scans;
    }

    @Override
    public int slots() {
        if (starting == null) {
            starting = Threads.start("spark", this::start);
        }
        return usable ? able().stream().mapToInt(Engine.Joined::slots).sum() : 0;
    }

    @Override
    public Submitted<ScanResult> submit(ScanOrder order) {
        return engine.submit(Engine.Lane.INGEST, site -> carryOut(order, site), unable.isEmpty() ? List.of() : able());
    }

    private static ScanResult carryOut(ScanOrder order, Engine.Site site) throws IOException {
        String scratch =
                System.getenv().getOrDefault(Assignment.SCRATCH_VARIABLE, System.getProperty("java.io.tmpdir"));
        try {
            ROOM.acquire();
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
        try {
            return order.carryOut(site.executor(), site.cpus(), Path.of(scratch), site.cancelled());
        } finally {
            ROOM.release();
        }
    }

    @Override
    public void credit(ScanResult result, long taken) {
        String executor = result.machine();
        if (result.reached()) {
            ingested.merge(executor, taken, Long::sum);
            bytes += taken;
            millis += result.millis();
            bytesPerMilli = taken == 0 ? bytesPerMilli : bytes / (millis + 1.0);
        } else if (!ingested.containsKey(executor) && unable.put(executor, System.nanoTime()) == null) {
            notes.accept(nameOf(executor) + " cannot reach the source, so others read it");
        }
    }

    public long ingestedBy(String executor) {
        return ingested.getOrDefault(executor, 0L);
    }

    /** How long one slot would take for so much of the source; 0 if it is not being shared. */
    public long millisFor(long sourceBytes) {
        return starting == null || (!unable.isEmpty() && able().isEmpty())
                ? 0
                : (long) Math.ceil(sourceBytes / bytesPerMilli);
    }

    /** For an ingest that runs no files. */
    public List<Activity.Machine> machines() {
        return engine.executors().stream()
                .map(executor -> new Activity.Machine(
                        nameOf(executor.id()), executor.slots(), 0, 0, 0, "", ingestedBy(executor.id())))
                .toList();
    }

    /** The engine must not be closed while it starts. */
    @Override
    public void close() throws IOException {
        Future<?> start = starting;
        if (start != null) {
            Threads.result(start);
        }
    }

    private boolean start() {
        try {
            engine.start();
            usable = true;
            return true;
        } catch (TarmillException e) {
            notes.accept("warning: this machine reads the source alone. " + e.getMessage());
            return false;
        }
    }

    private List<Engine.Joined> able() {
        long longAgo = System.nanoTime() - SHUNNED_NANOS;
        return engine.executors().stream()
                .filter(executor -> unable.getOrDefault(executor.id(), longAgo) - longAgo <= 0)
                .toList();
    }

    private String nameOf(String executor) {
        return Activity.Machine.nameOf(
                engine.executors().stream()
                        .filter(each -> each.id().equals(executor))
                        .map(Engine.Joined::host)
                        .findFirst()
                        .orElse(""),
                executor);
    }
}
