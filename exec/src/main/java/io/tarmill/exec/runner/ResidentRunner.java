package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.workdir.WorkDir;
import io.tarmill.store.job.Cause;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Keeps a program up between files, and starts it again after it has crashed or hung. */
final class ResidentRunner extends DirectoryRunner {
    /** Starting does not count against {@code --timeout}, which is for one file; it gets this much more. */
    private static final Duration START_LIMIT = Duration.ofMinutes(15);

    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Where the program starts, so that what it opens then is not taken for the first file's output. */
    private final WorkDir home;

    private final ResidentProgram commands;
    /** Whether several calls at once have mixed what they print into an output. */
    boolean printsPastReplies;

    private @Nullable ResidentProcess resident;
    private long exitDeadline;

    ResidentRunner(Slot slot) {
        super(slot);
        home = new WorkDir(slot.folder.resolve("home"), slot.shared.shipment);
        commands = ResidentProgram.of(slot, this::byHand);
    }

    /** Returns a process that waits for a file; or null, with the reason in the findings. */
    @Nullable
    ResidentProcess ready(AttemptFindings findings, long memory) throws IOException, InterruptedException {
        if (resident != null && resident.isIdle()) {
            return resident;
        }
        stop();
        home.installShipped();
        ResidentProcess started = new ResidentProcess(slot, commands.words(), home.path());
        resident = started;
        started.awaitReady(
                findings, START_LIMIT.plus(Objects.requireNonNullElse(program.timeout(), Duration.ZERO)), memory);
        if (findings.failure == Cause.TIMEOUT) {
            findings.detail = "it did not write {\"ready\": true} to descriptor 4 within 15 minutes";
        }
        if (findings.failure != null) {
            findings.detail = "the program did not start: " + findings.detail;
            return null;
        }
        findings.stdout.clear();
        findings.stderr.clear();
        findings.peakMemory = -1;
        return started;
    }

    @Override
    void execute(ProgramCall call) throws IOException, InterruptedException {
        try {
            ResidentProcess process = ready(call.findings(), call.control().memory);
            if (process != null) {
                process.handle(call);
            }
        } finally {
            stopIfSpoilt();
        }
    }

    @Override
    public void check() throws IOException, InterruptedException {
        List<String> words = commands.words();
        Preflight.requireProgram(slot, words.get(0));
        Preflight.requireScript(slot.shared, words);
        AttemptFindings findings = new AttemptFindings(slot.shared.scratch.space);
        try {
            if (ready(findings, program.memoryPerFile()) == null) {
                throw new IllegalArgumentException((findings.detail + "\n" + findings.stderr.ending()).strip());
            }
        } finally {
            stopIfSpoilt();
        }
    }

    void stopIfSpoilt() throws IOException {
        if (resident != null && !resident.isUsable()) {
            stop();
        }
    }

    void stop() throws IOException {
        if (resident != null) {
            resident.close();
            resident = null;
            slot.sweep(true);
        }
    }

    @Override
    String command(Placeholders file) {
        return seedByHand(file) + commands.command(file);
    }

    @Override
    List<String> debugWords(Placeholders files) throws IOException {
        return commands.debugWords(files);
    }

    @Override
    public void windDown() {
        exitDeadline = System.nanoTime() + GRACE_NANOS;
        if (resident != null) {
            resident.windDown();
        }
    }

    @Override
    public void close() {
        if (resident != null) {
            resident.awaitExit(exitDeadline);
            resident.close();
            resident = null;
        }
    }
}
