package io.tarmill.exec.attempt;

import io.tarmill.exec.os.FreeSpace;
import io.tarmill.exec.os.StopSignals;
import io.tarmill.store.job.Cause;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is learnt about an attempt while it runs. */
public final class AttemptFindings {
    private static final int LONGEST_DETAIL = 400;

    public final FreeSpace.Span disk;
    public final BoundedLog stdout = new BoundedLog();
    public final BoundedLog stderr = new BoundedLog();
    volatile BoundedLog lastWritten = stdout;

    /** The tree's memory as last seen, or -1. */
    public volatile long memory = -1;

    /** Why it was told to stop, if it was, and not for a limit. */
    public @Nullable StopReason stop;

    public final SavingFindings saving = new SavingFindings();

    /** The shipped files whose bytes it has changed, by their paths. */
    public List<String> changedShipped = List.of();

    /** A file that it wrote and that is no output; or empty. */
    public String unkept = "";

    public boolean stdoutIsOutput;

    public @Nullable Cause failure;

    public String detail = "";
    public int exitCode = -1;
    public int signal;
    public long wallMillis;
    public long cpuMillis = -1;
    public long peakMemory = -1;

    /** What a resident program returned, by the place of its unit in the call. */
    public Map<Integer, List<AttemptOutput>> results = Map.of();

    /** With exit code 75, how long the program has asked to be left alone; or 0. */
    public long laterMillis;

    /** What the user should hear once; or empty. */
    public String notice = "";

    /** The name of a process that outlived the program and was killed; null if none did. */
    public @Nullable String leftover;

    public AttemptFindings(FreeSpace space) {
        disk = space.new Span();
    }

    /** Takes in what the program prints: 0 is stdout, 1 is stderr. */
    public void log(int stream, byte[] bytes, int count) {
        lastWritten = stream == 0 ? stdout : stderr;
        lastWritten.write(bytes, 0, count);
        if (stream != 0) {
            disk.heard(bytes, count);
        }
    }

    /** Records a failure, unless there is one already: the first cause is the real one. */
    public void fail(Cause cause, String why) {
        if (failure == null) {
            failure = cause;
            detail = ErrorLine.oneLine(why, LONGEST_DETAIL);
        }
    }

    public void stopped(StopReason why) {
        stop = failure == null ? why : stop;
        fail(why == StopReason.CANCELLED ? Cause.CANCELLED : Cause.SIGNAL, why.words);
    }

    public void timedOut(Duration limit) {
        fail(Cause.TIMEOUT, "still running after the --timeout of " + limit.toMillis() / 1000.0 + " s");
    }

    public void outgrew(long limit) {
        fail(Cause.MEMORY, "used more than the --memory-per-file of " + (limit >> 20) + " MiB");
    }

    /** Takes in a status from {@code wait}. */
    public void exited(int status) {
        signal = status & 0x7f;
        if (signal != 0) {
            String said = ErrorLine.of(stderr);
            fail(Cause.SIGNAL, "killed by " + StopSignals.describe(signal) + (said.isEmpty() ? "" : ": " + said));
            return;
        }
        exitCode = (status >> 8) & 0xff;
        if (exitCode != 0) {
            String said = ErrorLine.of(stderr);
            said = said.isEmpty() ? ErrorLine.of(stdout) : said;
            fail(Cause.EXIT, said.isEmpty() ? "exit code " + exitCode + ", and nothing was printed" : said);
        }
    }

    /** Whether the scratch disk was full at some time. A program that fails may give its reason on stdout. */
    public boolean metFullDisk() {
        if (failure != null) {
            disk.heard(detail + stdout.ending());
        }
        return disk.wasFull();
    }
}
