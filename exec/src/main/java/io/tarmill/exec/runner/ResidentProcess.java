package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.Libc;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.os.ProcessTable;
import io.tarmill.store.fs.KernelFiles;
import io.tarmill.store.job.Cause;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** One process that handles many files, and the conversation with it. */
final class ResidentProcess implements AutoCloseable {
    private static final int LONGEST_REPLY = 64 << 20;
    private static final int REPLIES = 2;

    /** Beyond this many new process ids, reading the whole table is the cheaper way to look for children. */
    private static final int FEW_IDS = 2000;

    private final Slot slot;
    private final ChildProcess child;
    private final int stat;
    private final int load;
    private final byte[] text = new byte[1024];
    private ByteArrayOutputStream line = new ByteArrayOutputStream();
    private byte @Nullable [] answer;
    private Set<Integer> startedWith = Set.of();
    private long requests;
    private long cpuMillis;
    private int lastId;
    private boolean usable;

    ResidentProcess(Slot slot, List<String> argv, String directory) throws MachineFault {
        this.slot = slot;
        child = ChildProcess.start(slot.processes, argv, directory, "/dev/null", true);
        stat = Libc.open(Libc.string("/proc/" + child.pid + "/stat"), 0);
        load = Libc.open(Libc.string("/proc/loadavg"), 0);
    }

    /** Waits until the program says that it is ready. If it does not, the findings say why. */
    void awaitReady(AttemptFindings findings, Duration limit, long memory) throws IOException, InterruptedException {
        LimitMonitor monitor = new LimitMonitor(slot.shared, findings, child.pid, () -> limit, memory);
        ChildProcess.Sink sink = listen(findings, findings::log);
        boolean running = true;
        while (running && answer == null) {
            running = monitor.step(child, sink);
        }
        ResidentReply reply = reply(findings, sink);
        if (reply != null && !reply.ready()) {
            findings.fail(
                    Cause.EXIT, Objects.requireNonNullElse(reply.error(), "its first line is not {\"ready\": true}"));
        }
        usable = findings.failure == null;
        if (usable) {
            lastId = lastProcessId();
            List<ProcessTable.Row> tree = ProcessTable.tree(child.pid);
            startedWith = tree.stream().map(ProcessTable.Row::pid).collect(Collectors.toSet());
            cpuMillis =
                    measure().stream().mapToLong(ProcessTable.Row::cpuMillis).sum();
        }
    }

    /** Has one call made. */
    void handle(ProgramCall call) throws IOException, InterruptedException {
        usable = false;
        AttemptFindings findings = call.findings();
        LimitMonitor monitor = LimitMonitor.of(call, slot.shared, child.pid);
        Boolean resumed = slot.shared.program.checkpointing().wanted()
                ? !call.control().checkpoint.isEmpty()
                : null;
        child.send(ResidentReply.request(++requests, call.files(), call.directory(), resumed));
        ChildProcess.Sink sink = listen(findings, call.sink());
        monitor.watch(child, call, sink, () -> answer != null);
        monitor.settle(child, call, sink, () -> answer != null, child.status());
        ResidentReply reply = reply(findings, sink);
        if (reply == null) {
            findings.cpuMillis = Math.max(0, Math.max(child.cpuMillis(), monitor.treeCpuMillis()) - cpuMillis);
            return;
        }
        if (reply.id() != requests) {
            findings.fail(Cause.EXIT, "the reply to request " + requests + " does not have that number as its \"id\"");
            return;
        }
        List<ProcessTable.Row> tree = measure();
        if (!tree.isEmpty()) {
            long before = cpuMillis;
            cpuMillis = 0;
            long largest = 0;
            for (ProcessTable.Row row : tree) {
                cpuMillis += row.cpuMillis();
                largest = Math.max(largest, row.memory());
            }
            findings.cpuMillis = Math.max(0, cpuMillis - before);
            monitor.saw(largest);
        }
        boolean sound = findings.failure == null;
        findings.exitCode = reply.error() == null ? 0 : 1;
        if (reply.error() != null) {
            findings.fail(Cause.EXIT, reply.error());
        } else {
            reply.giveResults(call.files(), findings);
        }
        boolean mayHaveLeft = mayHaveLeftProcesses();
        if (mayHaveLeft) {
            LeftoverWriters.await(
                    this::leftovers, () -> findings.stdoutIsOutput && hasLeftStdoutToAnother(), child, monitor, call);
            child.drain(call.sink());
        }
        // Killing only the leftovers could break a pool that the program counts on, so all start afresh.
        usable = sound && (!mayHaveLeft || leftovers().isEmpty());
    }

    /** Whether it can take another file. What it printed since the last one belongs to no file, and is dropped. */
    boolean isIdle() throws IOException {
        return usable && child.pump(0, (stream, bytes, count) -> usable &= stream != REPLIES) && usable;
    }

    boolean isUsable() {
        return usable;
    }

    /** Awaits a new answer, and passes all else on to the logs. */
    private ChildProcess.Sink listen(AttemptFindings findings, ChildProcess.Sink logs) {
        answer = null;
        return (stream, bytes, count) -> {
            if (stream == REPLIES) {
                collect(bytes, count, findings);
            } else {
                logs.accept(stream, bytes, count);
            }
        };
    }

    /** Returns the answer; or null, with the process tree ended and the failure noted. */
    private @Nullable ResidentReply reply(AttemptFindings findings, ChildProcess.Sink sink) throws IOException {
        child.drain(sink);
        byte[] whole = answer;
        if (whole != null && findings.failure == null) {
            ResidentReply reply = ResidentReply.parse(whole);
            if (reply != null) {
                return reply;
            }
            String start = new String(whole, 0, Math.min(whole.length, 200), UTF_8);
            findings.fail(Cause.EXIT, "the reply is not a JSON object on one line: " + start);
        }
        child.endTree();
        // A reply within the grace is as good as an exit by itself.
        findings.exited(whole != null && findings.saving.mayHaveSaved ? 0 : child.status());
        findings.fail(Cause.EXIT, "the program exited without a reply on descriptor 4");
        return null;
    }

    private void collect(byte[] bytes, int count, AttemptFindings findings) {
        int start = 0;
        for (int i = 0; i < count; i++) {
            if (bytes[i] == '\n') {
                line.write(bytes, start, i - start);
                start = i + 1;
                if (answer != null && line.size() > 0) {
                    findings.fail(Cause.EXIT, "the program wrote more than one line in reply");
                } else if (line.size() > 0) {
                    answer = line.toByteArray();
                    line = new ByteArrayOutputStream();
                }
            }
        }
        if (line.size() <= LONGEST_REPLY) {
            line.write(bytes, start, count - start);
        } else {
            findings.fail(Cause.EXIT, "the result passes the limit of 64 MiB; write it to an output file");
        }
    }

    /** The processes that stay up, as they are now; none where there is no {@code /proc}. */
    private List<ProcessTable.Row> measure() {
        List<ProcessTable.Row> rows = new ArrayList<>();
        for (int pid : startedWith) {
            ProcessTable.Row row =
                    ProcessTable.parse(pid == child.pid ? read(stat) : KernelFiles.text("/proc/" + pid + "/stat"));
            if (row != null) {
                rows.add(row);
            }
        }
        return rows;
    }

    /** Whether a process that was started for the last file may be there. Only ids given out since can be one. */
    private boolean mayHaveLeftProcesses() {
        int from = lastId;
        lastId = lastProcessId();
        boolean possible = lastId < 0 || lastId < from || lastId - from > FEW_IDS;
        for (int id = from + 1; !possible && id <= lastId; id++) {
            possible = Libc.getsid(id) == child.pid;
        }
        return possible;
    }

    private List<ProcessTable.Row> leftovers() {
        return ProcessTable.tree(child.pid).stream()
                .filter(row -> !startedWith.contains(row.pid()))
                .toList();
    }

    /** Its own copies do not count: they are the workers of a pool, and stay for as long as it does. */
    private boolean hasLeftStdoutToAnother() {
        String own = ProcessTable.commandName(child.pid);
        return leftovers().stream()
                .anyMatch(row -> !ProcessTable.commandName(row.pid()).equals(own)
                        && ProcessTable.sharesStdout(row.pid(), child.pid));
    }

    private int lastProcessId() {
        String fields = read(load).strip();
        int id = fields.isEmpty() ? 0 : Integer.parseInt(fields.substring(fields.lastIndexOf(' ') + 1));
        return id > 0 ? id : -1;
    }

    private String read(int fd) {
        return new String(text, 0, (int) Math.max(0, Libc.pread(fd, text, text.length, 0)), ISO_8859_1);
    }

    /** Tells it that no file will follow. */
    void windDown() {
        child.closeRequests();
    }

    /** Lets it end by itself until the deadline, so that it can give back a licence or flush a log. */
    void awaitExit(long deadlineNanos) {
        while (usable && System.nanoTime() - deadlineNanos < 0) {
            usable = Uncheck.get(() -> child.pump(10, (stream, bytes, count) -> {}));
        }
    }

    @Override
    public void close() {
        child.close();
        Libc.close(stat);
        Libc.close(load);
    }
}
