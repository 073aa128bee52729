package io.tarmill.exec.os;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A running program: its pipes and its process tree. The thread that waits for it also drains it. */
public final class ChildProcess implements AutoCloseable {
    /** Takes what the program writes: 0 is stdout, 1 is stderr, 2 the replies of a resident program. */
    public interface Sink {
        void accept(int stream, byte[] bytes, int count) throws IOException;
    }

    /** What the processes of one slot, which run one after another, are started and read with. */
    public static final class Context {
        private final Executables executables;

        private final Watchdog watchdog;
        private final int index;
        /** Has the environment of the next process. */
        public Spawner spawner;

        /** If present, it starts them. */
        public @Nullable ContainerShell container;

        private final Memory nativeBuffer = new Memory(CHUNK);
        private final byte[] buffer = new byte[CHUNK];

        public Context(Executables executables, Spawner spawner, Watchdog watchdog, int index) {
            this.executables = executables;
            this.spawner = spawner;
            this.watchdog = watchdog;
            this.index = index;
        }
    }

    /** Which of a resident program's pipes it reads, from 0. */
    static final int REQUESTS = 2;

    private static final int CHUNK = 1 << 16;
    private static final int PIDFD_OPEN = 434;
    private static final int F_SETFL = 4;
    private static final int F_SETOWN = 8;
    private static final int F_SETPIPE_SZ = 1031;
    private static final int O_NONBLOCK = 04000;
    private static final int POLLOUT = 4;

    /** A user's pipes get hardly any room once they have 64 MiB in all, so this leaves some for 100 slots. */
    private static final int WIDE_PIPE = 256 << 10;

    private static final int WNOHANG = 1;
    private static final int POLLIN = 1;
    private static final int POLLHUP = 0x10;

    /** A pipe holds at most 1 MiB; whatever comes after that is from a process that has detached. */
    private static final int LAST_READS = 17;
    /** The JVM's, in KiB, as last seen. Asking visits every thread, so it is asked only when that could matter. */
    private static final AtomicLong OWN_PEAK = new AtomicLong();

    public final int pid;

    /** The requests for a resident program. They are sent while it is {@linkplain #pump pumped}. */
    public final UnsentBytes unsent = new UnsentBytes();

    private final Context slot;

    /** The pipes' reading ends, then a descriptor that tells of the exit; -1 once closed. */
    private final int[] fds;
    /** The pipes' writing ends, where they are kept open so that an exit wakes this thread once and not three times. */
    private final int[] held;

    private int requests;
    private final int[] status = new int[1];
    private final long[] usage = new long[18];
    private boolean reaped;
    private boolean deserted;
    private boolean ended;
    private int idleMillis;
    private long containedCpuMillis;

    private ChildProcess(Context slot, int pid, int[] fds, int[] held, int requests) {
        this.slot = slot;
        this.pid = pid;
        this.fds = fds;
        this.held = held;
        this.requests = requests;
        if (requests >= 0) {
            Libc.fcntl(requests, F_SETFL, O_NONBLOCK);
        }
    }

    /** A resident program also gets descriptor 3 for requests and 4 for replies. */
    public static ChildProcess start(Context slot, List<String> argv, String folder, String stdin, boolean resident)
            throws MachineFault {
        int[] theirs = new int[resident ? 4 : 2];
        int[] ours = new int[theirs.length];
        if (slot.container != null) {
            int pid = 0;
            try {
                slot.watchdog.note(slot.index, Watchdog.STARTING);
                pid = slot.container.spawn(argv, folder, stdin, ours, theirs);
            } finally {
                slot.watchdog.note(slot.index, pid);
            }
            if (resident) {
                Arrays.stream(theirs).forEach(Libc::close);
            }
            return of(slot, pid, ours, slot.container.exitDescriptor(), resident ? new int[0] : theirs);
        }
        String executable = slot.executables.find(argv.get(0));
        int made = 0;
        int pid = 0;
        int exit = -1;
        boolean holdsTheirs = false;
        try {
            for (int[] ends = new int[2]; made < theirs.length; made++) {
                if (Libc.pipe(ends) != 0) {
                    throw Libc.fault("make a pipe", Native.getLastError());
                }
                ours[made] = ends[made == REQUESTS ? 1 : 0];
                theirs[made] = ends[made == REQUESTS ? 0 : 1];
            }
            slot.watchdog.note(slot.index, Watchdog.STARTING);
            pid = slot.spawner.spawn(executable, argv, folder, stdin, theirs);
            exit = (int) Libc.syscall(PIDFD_OPEN, pid, 0);
            holdsTheirs = !resident && exit >= 0;
        } finally {
            slot.watchdog.note(slot.index, pid);
            for (int i = 0; i < made; i++) {
                if (!holdsTheirs) {
                    Libc.close(theirs[i]);
                }
                if (pid == 0) {
                    Libc.close(ours[i]);
                }
            }
        }
        return of(slot, pid, ours, exit, holdsTheirs ? theirs : new int[0]);
    }

    private static ChildProcess of(Context slot, int pid, int[] ours, int exit, int[] held) {
        return ours.length > REQUESTS
                ? new ChildProcess(slot, pid, new int[] {ours[0], ours[1], ours[3], exit}, held, ours[REQUESTS])
                : new ChildProcess(slot, pid, new int[] {ours[0], ours[1], exit}, held, -1);
    }

    /** For a program that is sent more than names. */
    public void widenRequests() {
        Libc.fcntl(requests, F_SETPIPE_SZ, WIDE_PIPE);
    }

    /** Sends what the pipe takes now. If the program is gone, the wait that follows finds out. */
    public void send() {
        unsent.sendTo(requests);
    }

    /** Waits for output or for the exit, at most this long, and returns whether the program is still running. */
    public boolean pump(int millis, Sink sink) throws IOException {
        boolean toldOfExit = fds[fds.length - 1] >= 0;
        // Where nothing tells of the exit, closed pipes hint at it, and it is asked for at growing intervals.
        boolean soon = !toldOfExit && fds[0] < 0 && fds[1] < 0;
        int ready = readReady(soon ? Math.min(millis, idleMillis++) : millis, sink);
        if (!reaped && (!toldOfExit || (ready & (1 << (fds.length - 1))) != 0)) {
            reap(WNOHANG);
        }
        return !reaped;
    }

    /** Waits at most this long for output, also after the exit. */
    public void pause(int millis, Sink sink) throws IOException {
        if (reaped && fds[fds.length - 1] >= 0) {
            Libc.close(fds[fds.length - 1]);
            fds[fds.length - 1] = -1;
        }
        pump(0, sink);
        readReady(millis, sink);
    }

    /** Reads what is in the pipes now, and waits for nothing. */
    public void drain(Sink sink) throws IOException {
        int pipes = (1 << (fds.length - 1)) - 1;
        boolean more = anyPipeOpen();
        for (int reads = 0; more && reads < LAST_READS; reads++) {
            more = (readReady(0, sink) & pipes) != 0;
        }
    }

    /** Returns a bit for each descriptor that was ready. */
    private int readReady(int millis, Sink sink) throws IOException {
        // A struct pollfd is the descriptor and two shorts: the events asked for, and those that came.
        int[] polled = new int[2 * fds.length + 2];
        for (int i = 0; i < fds.length; i++) {
            polled[2 * i] = fds[i];
            polled[2 * i + 1] = POLLIN;
        }
        send();
        polled[2 * fds.length] = unsent.size() > 0 ? requests : -1;
        polled[2 * fds.length + 1] = POLLOUT;
        int ready = 0;
        if (Libc.poll(polled, fds.length + 1L, millis) <= 0) {
            return ready;
        }
        for (int i = 0; i < fds.length; i++) {
            int events = polled[2 * i + 1] >>> 16;
            ready |= events == 0 ? 0 : 1 << i;
            if (events == 0 || i == fds.length - 1) {
                continue;
            }
            int count = (events & POLLIN) == 0 ? 0 : (int) Libc.read(fds[i], slot.nativeBuffer, CHUNK);
            if (count > 0) {
                slot.nativeBuffer.read(0, slot.buffer, 0, count);
                sink.accept(i, slot.buffer, count);
            } else if (count == 0 || Native.getLastError() != Libc.EINTR) {
                Libc.close(fds[i]);
                fds[i] = -1;
            }
        }
        return ready;
    }

    private boolean anyPipeOpen() {
        for (int i = 0; i < fds.length - 1; i++) {
            if (fds[i] >= 0) {
                return true;
            }
        }
        return false;
    }

    private void reap(int options) {
        if (slot.container != null) {
            OptionalInt ending = slot.container.status(options != WNOHANG);
            reaped = ending.isPresent();
            status[0] = ending.orElse(0);

            containedCpuMillis = reaped ? slot.container.takeCpuMillis() : 0;
            return;
        }
        int result;
        do {
            result = Libc.wait4(pid, status, options, usage);
        } while (result < 0 && Native.getLastError() == Libc.EINTR);
        if (result < 0) {
            // Someone else took the status, so success cannot be claimed.
            status[0] = Libc.SIGKILL;
        }
        reaped = result != 0;
    }

    /** The processes that are left after the program has exited. */
    public List<ProcessTable.Row> leftovers() {
        List<ProcessTable.Row> left = sessionMayLive() ? ProcessTable.tree(pid) : List.of();
        deserted = left.isEmpty();
        return left;
    }

    /** After the exit: whether any process can still write to the program's stdout, as far as that has been read. */
    public boolean isStdoutHeld() {
        if (held.length > 0 && held[0] >= 0) {
            Libc.close(held[0]);
            held[0] = -1;
        }
        int[] polled = {fds[0], POLLIN};
        return fds[0] >= 0 && (Libc.poll(polled, 1, 0) <= 0 || ((polled[1] >>> 16) & POLLHUP) == 0);
    }

    /** Ends whatever is left of the process tree. */
    public void endTree() {
        if (ended) {
            return;
        }
        ended = true;
        if (!reaped && slot.container != null) {
            reap(WNOHANG);
            if (!reaped && Libc.getpgid(pid) != pid) {
                // It has yet to make its own session.
                Libc.kill(pid, Libc.SIGKILL);
            }
        }
        if (!reaped || (!deserted && sessionMayLive())) {
            ProcessTable.killTree(pid);
        }
        if (!reaped) {
            reap(0);
        }
        slot.watchdog.note(slot.index, 0);
    }

    /**
     * Linux keeps a process id taken while any process has it as its session or group, and accepts only a taken id
     * as a file's owner. That answers in one call what otherwise takes a look at every process.
     */
    private boolean sessionMayLive() {
        return Libc.fcntl(slot.watchdog.descriptor(), F_SETOWN, pid) == 0;
    }

    public int status() {
        return status[0];
    }

    /** The CPU time of the ended program and of the children that it waited for. */
    public long cpuMillis() {
        return containedCpuMillis + (usage[0] + usage[2]) * 1000 + ((int) usage[1] + (int) usage[3] + 500L) / 1000;
    }

    /** The peak of the tree's largest process, or -1. The count starts from the JVM's own peak. */
    public long largestProcess() {

        if (passesOwnPeak()) {
            long[] own = new long[usage.length];
            Libc.getrusage(0, own);
            OWN_PEAK.accumulateAndGet(own[4], Math::max);
        }
        return passesOwnPeak() ? usage[4] << 10 : -1;
    }

    private boolean passesOwnPeak() {
        // The kernel's counters are approximate, hence the margin.
        return usage[4] > OWN_PEAK.get() + OWN_PEAK.get() / 8;
    }

    @Override
    public void close() {
        endTree();
        for (int fd : fds) {
            if (fd >= 0) {
                Libc.close(fd);
            }
        }
        for (int fd : held) {
            if (fd >= 0) {
                Libc.close(fd);
            }
        }
        closeRequests();
    }

    public void closeRequests() {
        unsent.close();
        if (requests >= 0) {
            Libc.close(requests);
            requests = -1;
        }
    }
}
