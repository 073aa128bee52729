package io.tarmill.pipeline.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.journal.Lease;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.LiveFiles;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Writes out what one attempt prints while it runs, for {@code logs -f}. A file that has not begun is waited for. If
 * there is nothing to follow, it gives the stored logs.
 */
final class LogFollower {
    /** The run forgets a request that is not made again. */
    private static final long ASKING_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Job job;
    private final Unit unit;
    private final JobAddress address;
    private final OutputStream out;
    private final LiveFiles live;

    /** How much of stdout and of stderr has been written out. */
    private final long[] shown = new long[2];

    private long attempt;

    LogFollower(Job job, Unit unit, JobAddress address, OutputStream out) {
        this.job = job;
        this.unit = unit;
        this.address = address;
        this.out = out;
        live = LiveFiles.of(job.folder());
    }

    void follow() throws IOException {
        Lease.Seen run = job.folder().run().orElse(null);
        // An earlier follower may have left the log of an earlier attempt.
        long past = live.printed(unit.number())
                .filter(log -> !log.ending().isEmpty())
                .map(LiveFiles.Printed::attempt)
                .orElse(0L);
        boolean mayRun = true;
        for (long asked = System.nanoTime() - ASKING_NANOS; run != null && mayRun; Threads.sleep(LiveRun.POLL_MILLIS)) {
            // Asked before the log is read, so that its last lines are never missed.
            boolean running = LiveRun.goesOn(job.folder(), run);
            job.refresh();
            mayRun = running && job.isPending(unit.number());
            if (mayRun && System.nanoTime() - asked >= ASKING_NANOS) {
                job.folder().request(run, Lease.Request.FOLLOW, unit.number());
                asked = System.nanoTime();
            }
            Optional<LiveFiles.Printed> log = live.printed(unit.number()).filter(found -> found.attempt() != past);
            if (log.isPresent() && (mayRun || attempt != 0) && !show(log.get())) {
                return;
            }
        }
        if (attempt == 0) {
            new AttemptLogs(job, address, out).write(unit);
        }
    }

    /** Returns whether the attempt goes on. */
    private boolean show(LiveFiles.Printed log) throws IOException {
        if (attempt != 0 && log.attempt() != attempt) {
            remark("the attempt has ended, and another has begun");
            return false;
        }
        attempt = log.attempt();
        for (int stream = 0; stream < log.streams().size(); stream++) {
            LiveFiles.Tail tail = log.streams().get(stream);
            long unseen = Math.max(tail.length() - shown[stream], 0);
            int count = (int) Math.min(unseen, tail.bytes().length);
            if (unseen > count) {
                remark(Words.number(unseen - count) + " bytes left out");
            }
            out.write(tail.bytes(), tail.bytes().length - count, count);
            shown[stream] = tail.length();
        }
        if (!log.ending().isEmpty()) {
            remark(Words.printable(log.ending()));
        }
        out.flush();
        return log.ending().isEmpty();
    }

    private void remark(String text) throws IOException {
        out.write(("[tarmill: " + text + "]\n").getBytes(UTF_8));
    }
}
