package io.tarmill.process.executor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.Slice;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.ThisHost;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.result.ResultWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The attempts of one slice on their way into packs. Mostly one pack takes them all. Another thread can have it stored
 * early, so that nothing finished waits for a file that takes long.
 */
final class SliceResults implements Closeable {
    private static final long LARGEST_PACK = 1L << 30;

    /** Once a result has waited this long, its slice begins no other file. So it is counted within a minute. */
    private static final long DUE_MILLIS = 55_000;

    private static final long OVERDUE_MILLIS = 56_500;

    /** Results do not wait at all for a call that takes this long, and so many times as long as theirs did. */
    private static final long SLOW_MILLIS = 10_000;

    private static final int SLOW_FACTOR = 4;

    private final Storage storage;
    private final Slice slice;
    private final Assignment assignment;
    private final IOConsumer<Message.Stored> driver;
    private @Nullable ResultWriter pack;
    private @Nullable IOException failure;
    private int packs;
    private int finished;
    private boolean closed;

    // Of the attempts that are not stored yet. Read without the lock, which is held while a pack is written.
    private volatile long waitingSince;
    private volatile long longestCall = -1;

    SliceResults(Storage storage, Slice slice, Assignment assignment, IOConsumer<Message.Stored> driver)
            throws IOException {
        this.storage = storage;
        this.slice = slice;
        this.assignment = assignment;
        this.driver = driver;
        // Now, so that no program runs for a workspace that cannot be written.
        pack();
    }

    /**
     * Takes the outcomes of one call, one for each unit.
     *
     * @param attempt absent if the program did not run
     * @param finishedWithIt how many of the slice's files are then done with
     */
    synchronized void add(List<CallUnit> units, List<Outcome> outcomes, @Nullable Attempt attempt, int finishedWithIt)
            throws IOException {
        ResultWriter results = pack();
        try {
            byte[] stdout = attempt == null ? new byte[0] : attempt.stdoutLog();
            byte[] stderr = attempt == null ? new byte[0] : attempt.stderrLog();
            for (int i = 0; i < units.size(); i++) {
                CallUnit unit = units.get(i);
                String name = unit.fullName();
                addOutputs(unit, name, attempt == null ? List.of() : attempt.outputs(i), results);
                results.addLog(name, "stdout", stdout);
                results.addLog(name, "stderr", stderr);
                results.finish(
                        name, outcomes.get(i), attempt == null ? "" : withoutCredentials(attempt.commandLine(i)));
            }
        } catch (IOException e) {
            failure = e;
            throw e;
        }
        finished = finishedWithIt;
        waitingSince = longestCall < 0 ? System.nanoTime() : waitingSince;
        longestCall = Math.max(longestCall, attempt == null ? 0 : attempt.wallMillis());
    }

    /** Whether the slice should end, so that its pack is stored. */
    synchronized boolean isDue() {
        return waited() > DUE_MILLIS || (pack != null && pack.size() >= LARGEST_PACK);
    }

    /** Whether results should not wait any longer for the running call, which has run for so long. */
    boolean isHeldUp(long callMillis) {
        return waited() > OVERDUE_MILLIS
                || (holdsAny() && callMillis > Math.max(SLOW_MILLIS, SLOW_FACTOR * longestCall));
    }

    boolean holdsAny() {
        return longestCall >= 0;
    }

    /** Stores what there is, and tells the driver. After a failure, every later call fails too. */
    synchronized void store() throws IOException {
        if (holdsAny() && !closed) {
            try (ResultWriter results = pack()) {
                pack = null;
                longestCall = -1;
                driver.accept(new Message.Stored(slice.id(), results.commit(), results.outcomes(), finished));
            } catch (IOException e) {
                failure = e;
                throw e;
            }
        }
    }

    /** Stores the rest, and returns the report on the slice. */
    synchronized Message.Finished finish(int finishedInAll, @Nullable SliceFault fault, boolean metFullDisk)
            throws IOException {
        closed = true;
        ResultWriter results = holdsAny() || failure != null ? pack() : null;
        return new Message.Finished(
                slice.id(),
                results == null ? null : results.commit(),
                results == null ? List.of() : results.outcomes(),
                finishedInAll,
                fault,
                metFullDisk);
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        IOUtils.close(pack);
    }

    private long waited() {
        return holdsAny() ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - waitingSince) : 0;
    }

    private ResultWriter pack() throws IOException {
        if (failure != null) {
            throw new IOException(failure.getMessage(), failure);
        } else if (pack == null) {
            String path = packs == 0 ? slice.pack() : PackNames.after(slice.pack(), assignment.results(), packs);
            packs++;
            pack = new ResultWriter(storage, path, ThisHost.NAME, assignment.version());
        }
        return pack;
    }

    private static void addOutputs(CallUnit unit, String name, List<AttemptOutput> outputs, ResultWriter results)
            throws IOException {
        for (AttemptOutput output : outputs) {
            try (InputStream bytes = output.open()) {
                results.addOutput(
                        name,
                        output.name(),
                        requireNonNullElse(output.path(), ""),
                        output.kind(),
                        output.size(),
                        bytes);
            }
            results.addTypes(name, output.name(), output.types());
        }
        String row = unit.columnsAsJson();
        if (!row.isEmpty()) {
            results.addRow(name, row.getBytes(UTF_8));
        }
    }

    private String withoutCredentials(String command) {
        String shown = command;
        for (String credential : assignment.credentials()) {
            shown = shown.replace(credential.replace("'", "'\\''"), "WITHHELD");
        }
        return shown;
    }
}
