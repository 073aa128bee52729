package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.Libc;
import io.tarmill.exec.os.ProcessTable;
import io.tarmill.exec.os.StopSignals;
import io.tarmill.store.job.Stopping;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The time in which a program may save its state and end by itself. Whatever is left after it is killed. */
final class Grace {
    private static final int TICK_MILLIS = 20;

    private final ChildProcess child;
    private final AttemptControl control;
    private final LauncherContext shared;

    /** A child in another session is known only by its living parent, so the sessions are remembered. */
    private final Set<Integer> sessions = new HashSet<>();

    Grace(ChildProcess child, AttemptControl control, LauncherContext shared) {
        this.child = child;
        this.control = control;
        this.shared = shared;
        sessions.add(child.pid);
    }

    /**
     * Returns whether all processes have ended in time, or a resident program has answered.
     *
     * @param signals whether they are told at once. If not, they have the grace once before that
     */
    boolean await(boolean signals, ChildProcess.Sink sink, BooleanSupplier answered)
            throws IOException, InterruptedException {
        boolean ended = (!signals && endsInTime(false, sink, answered)) || endsInTime(true, sink, answered);
        if (!ended) {
            remaining().forEach(row -> Libc.kill(row.pid(), StopSignals.number("KILL")));
        }
        return ended;
    }

    private boolean endsInTime(boolean signals, ChildProcess.Sink sink, BooleanSupplier answered)
            throws IOException, InterruptedException {
        long start = System.nanoTime();
        Stopping stopping = shared.program.stopping();
        int signal = StopSignals.number(stopping.signal());
        List<ProcessTable.Row> left = remaining();
        if (signals) {
            // Only its group, as a terminal would: mpirun and the like pass the signal on themselves.
            Libc.kill(-child.pid, signal);
        }
        boolean othersTold = !signals;
        while (!left.isEmpty() && !answered.getAsBoolean()) {
            if (control.isHurried()
                    || TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) >= stopping.graceMillis()) {
                return false;
            }
            if (!othersTold && left.stream().noneMatch(row -> row.pid() == child.pid)) {
                othersTold = true;
                left.stream().filter(row -> row.group() != child.pid).forEach(row -> Libc.kill(row.pid(), signal));
            }
            for (long until = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS);
                    System.nanoTime() - until < 0; ) {
                if (!child.pump(TICK_MILLIS, sink)) {
                    Thread.sleep(1);
                }
            }
            shared.throwIfInterrupted();
            left = remaining();
        }
        child.pump(0, sink);
        return !stopping.signal().equals("KILL") || !signals;
    }

    private List<ProcessTable.Row> remaining() {
        List<ProcessTable.Row> left = ProcessTable.tree(sessions);
        // Where the program has no session of its own, that one is tarmill's.
        left.stream().filter(row -> row.session() == row.pid()).forEach(row -> sessions.add(row.session()));
        return left;
    }
}
