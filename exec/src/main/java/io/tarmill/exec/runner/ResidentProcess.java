package io.tarmill.exec.runner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.Libc;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.os.ProcessTable;
import io.tarmill.exec.program.CallInput;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.store.fs.KernelFiles;
import io.tarmill.store.job.Cause;
import java.io.IOException;
import java.io.OutputStream;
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

    /** Beyond this many new process ids, reading the whole table is the cheaper way to look for children. */
    private static final int FEW_IDS = 2000;

    final ChildProcess child;
    final ReplyReader replies = new ReplyReader();

    /** What it writes to stdout and stderr after each call; empty unless it takes calls ahead. */
    String mark = "";

    private final Slot slot;
    private final int stat;
    private final int load;
    private final byte[] text = new byte[1024];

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
        if (slot.shared.program.recipe().inMemory()) {
            child.widenRequests();
        }
    }

    /** Waits until the program says that it is ready. If it does not, the findings say why. */
    void awaitReady(AttemptFindings findings, Duration limit, long memory) throws IOException, InterruptedException {
        LimitMonitor monitor = new LimitMonitor(slot.shared, findings, child.pid, () -> limit, memory);
        OneAnswer first = new OneAnswer(new Placeholders("", 0, 0).input(), findings, findings::log);
        boolean running = true;
        while (running && !first.hasCome()) {
            running = monitor.step(child, first);
        }
        ResidentReply reply = first.reply();
        if (reply != null && !reply.ready) {
            findings.fail(
                    Cause.EXIT, Objects.requireNonNullElse(reply.error, "its first line is not {\"ready\": true}"));
        } else if (reply != null && reply.ahead) {
            mark = PrintedText.newMark();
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

    long nextId() {
        return ++requests;
    }

    /** Has one call made, in a directory of its own. */
    void handle(ProgramCall call) throws IOException, InterruptedException {
        usable = false;
        AttemptFindings findings = call.findings();
        LimitMonitor monitor = LimitMonitor.of(call, slot.shared, child.pid);
        Boolean resumed = slot.shared.program.checkpointing().wanted()
                ? !call.control().checkpoint.isEmpty()
                : null;
        new ResidentRequest(nextId(), slot.shared.program, call.files(), call.directory(), resumed, "", false)
                .writeTo(child.unsent, 0);
        OneAnswer one = new OneAnswer(call.files().input(), findings, call.sink());
        monitor.watch(child, call, one, one::hasCome);
        monitor.settle(child, call, one, one::hasCome, child.status());
        ResidentReply reply = one.reply();
        if (reply == null) {
            findings.cpuMillis = Math.max(0, Math.max(child.cpuMillis(), monitor.treeCpuMillis()) - cpuMillis);
            return;
        }
        if (reply.id != requests) {
            findings.fail(Cause.EXIT, "the reply to request " + requests + " does not have that number as its \"id\"");
            return;
        }
        monitor.saw(noteCpuTime(findings));
        boolean sound = findings.failure == null;
        one.answer.conclude(findings);
        boolean mayHaveLeft = mayHaveLeftProcesses();
        if (mayHaveLeft) {
            LeftoverWriters.await(
                    this::leftovers, () -> findings.stdoutIsOutput && hasLeftStdoutToAnother(), child, monitor, call);
            child.drain(call.sink());
        }
        // Killing only the leftovers could break a pool that the program counts on, so all start afresh.
        usable = sound && !reply.restart && (!mayHaveLeft || leftovers().isEmpty());
    }

    /** Whether it can take another file. What it printed since the last one belongs to no file, and is dropped. */
    boolean isIdle() throws IOException {
        return usable && child.pump(0, (stream, bytes, count) -> usable &= stream != ReplyReader.REPLIES) && usable;
    }

    boolean isUsable() {
        return usable;
    }

    /**
     * Gives a call the CPU time used since the last that asked, and returns the memory of the largest process, or -1.
     */
    long noteCpuTime(AttemptFindings findings) {
        List<ProcessTable.Row> tree = measure();
        long before = cpuMillis;
        long largest = -1;
        cpuMillis = tree.isEmpty() ? before : 0;
        for (ProcessTable.Row row : tree) {
            cpuMillis += row.cpuMillis();
            largest = Math.max(largest, row.memory());
        }
        findings.cpuMillis = tree.isEmpty() ? -1 : Math.max(0, cpuMillis - before);
        return largest;
    }

    /** Ends it, and notes how that was for the call that it has not answered. */
    void endWithoutReply(AttemptFindings findings, boolean answeredInGrace) {
        usable = false;
        child.endTree();
        findings.exited(answeredInGrace ? 0 : child.status());
        findings.fail(Cause.EXIT, "the program exited without a reply on descriptor 4");
    }

    /** Awaits one answer, and passes all else on to the logs. */
    private final class OneAnswer implements ChildProcess.Sink, ReplyReader.Listener {
        final ResidentAnswer answer;
        private final AttemptFindings findings;
        private final ChildProcess.Sink logs;

        OneAnswer(CallInput input, AttemptFindings findings, ChildProcess.Sink logs) {
            this.findings = findings;
            this.logs = logs;
            answer = new ResidentAnswer(slot.shared.program, input, slot::spool, logs);
        }

        @Override
        public void accept(int stream, byte[] bytes, int count) throws IOException {
            if (stream == ReplyReader.REPLIES) {
                replies.accept(bytes, count, this);
            } else {
                logs.accept(stream, bytes, count);
            }
        }

        @Override
        public OutputStream targetOf(ResidentReply reply, ResidentReply.Payload payload) {
            return answer.targetOf(reply, payload);
        }

        @Override
        public void heard(ResidentReply reply) {
            if (hasCome()) {
                broke("the program wrote more than one line in reply");
            }
            answer.heard(reply);
        }

        @Override
        public void broke(String why) {
            findings.fail(Cause.EXIT, why);
        }

        boolean hasCome() {
            return answer.last() != null;
        }

        /** Its last line; or null, with the process tree ended and the failure noted. */
        @Nullable
        ResidentReply reply() throws IOException {
            child.drain(this);
            if (hasCome() && findings.failure == null) {
                return answer.last();
            }
            // A reply within the grace is as good as an exit by itself.
            endWithoutReply(findings, hasCome() && findings.saving.mayHaveSaved);
            return null;
        }
    }

    /** The processes that stay up, as they are now. */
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
            possible = Libc.getsid(id) == child.pid || Libc.getpgid(id) == child.pid;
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
