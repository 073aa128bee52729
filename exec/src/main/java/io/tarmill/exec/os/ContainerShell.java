package io.tarmill.exec.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import io.tarmill.store.fs.KernelFiles;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.ThisHost;
import io.tarmill.text.ShellWords;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A shell that stays up in a slot's container, and starts each program there. The two sides share a folder, with named
 * pipes in it, and the machine's table of processes.
 */
public final class ContainerShell implements AutoCloseable {
    private static final long START_NANOS = TimeUnit.MINUTES.toNanos(15);
    private static final int TICK_MILLIS = 50;
    private static final int ANSWER_MILLIS = 60_000;
    private static final int EXIT_MILLIS = 2000;
    private static final int LONGEST_COMPLAINT = 1000;

    // Flags of open.
    private static final int READING = 04000;
    private static final int WRITING = 04001;
    private static final int BOTH = 2;

    /** What {@link #reply} gives if the shell has not said anything yet, and if it is gone. */
    private static final int NOTHING = -1;

    private static final int GONE = -2;

    /** The shell adds this to the id of a program's process. */
    private static final int PROCESS = 1000;

    /** The variables of the next program beyond the slot's, as the shell would assign them. */
    public List<String> nextVariables = List.of();

    private final ChildProcess.Context host;
    private final List<String> command;
    private final String exports;
    private final Path folder;
    private final Memory buffer = new Memory(64);
    private final StringBuilder heard = new StringBuilder();
    private @Nullable ChildProcess engine;
    private OutputStream lines = OutputStream.nullOutputStream();
    private int replies = -1;
    private int pid;
    private long cpuMillis;

    /** The container starts with the first program. {@code shell} is the command that runs {@code /bin/sh} in it. */
    public ContainerShell(ChildProcess.Context host, List<String> shell, String exports, Path folder) {
        this.host = host;
        this.exports = exports;
        this.folder = folder;
        command = Stream.concat(
                        shell.stream(),
                        Stream.of("-c", "exec /bin/sh -s \"$0\" <\"$0/lines\" 9>\"$0/replies\"", RawNames.text(folder)))
                .toList();
    }

    /**
     * Returns the process id.
     *
     * @param ours takes this side's ends of its descriptors 1, 2 and so on
     * @param theirs takes a copy of the program's end of each
     */
    int spawn(List<String> argv, String directory, String stdin, int[] ours, int[] theirs) throws MachineFault {
        Arrays.fill(theirs, -1);
        Arrays.fill(ours, -1);

        try {
            if (engine == null || reply(0) != NOTHING) {
                start();
            }
            StringBuilder line = new StringBuilder("(exec");
            for (int at = 0; at < ours.length; at++) {
                // A pipe is made anew, so that nothing that an earlier program has left can write to it.
                String pipe = pipe(Integer.toString(at + 1));
                boolean requests = at == ChildProcess.REQUESTS;
                (requests ? theirs : ours)[at] = open(pipe, READING);
                (requests ? ours : theirs)[at] = open(pipe, WRITING);
                line.append(' ').append(at + 1).append(requests ? '<' : '>').append(ShellWords.quote(pipe));
            }
            nextVariables.forEach(variable -> line.append("; export ").append(variable));
            line.append("; tarmill_become ")
                    .append(ShellWords.join(List.of(directory, stdin)))
                    .append(' ')
                    .append(ShellWords.join(argv));
            lines.write((line + "); echo $? >&9\n").getBytes(UTF_8));
            int started = reply(ANSWER_MILLIS);
            // If it has not come so far, that was its exit code, which must never be taken for a process.
            if (started <= PROCESS) {
                throw new MachineFault("the container on " + ThisHost.NAME + " has not started the program");
            }
            return started - PROCESS;
        } catch (IOException e) {
            IntStream.concat(Arrays.stream(ours), Arrays.stream(theirs))
                    .filter(fd -> fd >= 0)
                    .forEach(Libc::close);
            close();
            throw e instanceof MachineFault fault
                    ? fault
                    : new MachineFault("the container has ended: " + e.getMessage(), e);
        }
    }

    /** A new descriptor that becomes readable when the program has ended. */
    int exitDescriptor() {
        return Libc.fcntl(replies, 0, 0);
    }

    /**
     * The program's status as wait(2) gives it, if it has ended. A shell tells a signal only as 128 plus its
     * number.
     */
    OptionalInt status(boolean waits) {
        int reply = reply(waits ? ANSWER_MILLIS : 0);
        if (reply == NOTHING && !waits) {
            return OptionalInt.empty();
        } else if (reply < 0) {
            close();
            return OptionalInt.of(Libc.SIGKILL);
        }
        return OptionalInt.of(reply > 128 && reply <= 128 + 64 ? reply - 128 : reply << 8);
    }

    /** The CPU time that the ended programs have used since it was last asked. */
    long takeCpuMillis() {
        ProcessTable.Row shell = ProcessTable.parse(KernelFiles.text("/proc/" + pid + "/stat"));
        long before = cpuMillis;
        cpuMillis = shell == null ? before : shell.cpuMillis();
        return cpuMillis - before;
    }

    private void start() throws IOException {
        close();
        String pipe = pipe("lines");
        replies = open(pipe("replies"), READING);
        int keepsItOpen = open(pipe, BOTH);
        try {
            lines = new FileOutputStream(pipe);
            ChildProcess started = ChildProcess.start(host, command, RawNames.text(folder), "/dev/null", false);
            engine = started;
            lines.write(IOUtils.resourceToByteArray("/io/tarmill/exec/container.sh"));
            pid = awaitShell(started);
        } finally {
            Libc.close(keepsItOpen);
        }
        if (pid == 0) {
            throw new MachineFault(
                    "the image has neither setsid nor bash as its /bin/sh. Add util-linux or busybox to it.");
        } else if (!KernelFiles.text("/proc/" + pid + "/cmdline").contains("/" + folder.getFileName() + "\0")) {
            throw new MachineFault("the container does not share the processes of " + ThisHost.NAME
                    + ", so its programs could not be watched.");
        }
        lines.write(exports.getBytes(UTF_8));
        cpuMillis = 0;
        takeCpuMillis();
    }

    private int awaitShell(ChildProcess started) throws IOException {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        ChildProcess.Sink sink = (stream, bytes, count) -> said.write(bytes, 0, count);
        long deadline = System.nanoTime() + START_NANOS;
        int shell = NOTHING;
        while (shell == NOTHING
                && started.pump(0, sink)
                && System.nanoTime() - deadline < 0
                && !Thread.currentThread().isInterrupted()) {
            shell = reply(TICK_MILLIS);
        }
        if (shell < 0) {
            started.drain(sink);
            throw new MachineFault("the container does not start on " + ThisHost.NAME + ": "
                    + StringUtils.right(StringUtils.normalizeSpace(said.toString(UTF_8)), LONGEST_COMPLAINT));
        }
        return shell;
    }

    /** The next number that the shell says. It reads no further, so that the pipe tells when there is another. */
    private int reply(int millis) {
        heard.setLength(0);
        int[] polled = {replies, 1};
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        while (replies >= 0 && Libc.poll(polled, 1, millis) <= 0) {
            if (System.nanoTime() - deadline >= 0) {
                return NOTHING;
            }
        }
        while (Libc.read(replies, buffer, 1) == 1) {
            if (buffer.getByte(0) == '\n') {
                return Integer.parseInt(heard.toString());
            }
            heard.append((char) buffer.getByte(0));
        }
        return GONE;
    }

    private String pipe(String name) throws MachineFault {
        String path = RawNames.text(folder.resolve(name));
        Libc.remove(Libc.string(path));
        if (Libc.mkfifo(Libc.string(path), 0600) != 0) {
            throw Libc.fault("make a named pipe in " + folder, Native.getLastError());
        }
        return path;
    }

    private static int open(String path, int flags) throws MachineFault {
        int fd = Libc.open(Libc.string(path), flags);
        if (fd < 0) {
            throw Libc.fault("open " + path, Native.getLastError());
        }
        return fd;
    }

    /** The shell ends with its input, and the container with it. */
    public void windDown() {
        IOUtils.closeQuietly(lines);
    }

    @Override
    public void close() {
        windDown();
        try (ChildProcess ending = engine) {
            for (int waited = 0;
                    ending != null
                            && waited < EXIT_MILLIS
                            && Uncheck.get(() -> ending.pump(TICK_MILLIS, (stream, bytes, count) -> {})); ) {
                waited += TICK_MILLIS;
            }
        }
        engine = null;
        Libc.close(replies);
        replies = -1;
    }
}
