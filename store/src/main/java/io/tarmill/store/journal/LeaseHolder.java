package io.tarmill.store.journal;

import io.tarmill.store.fs.KernelFiles;
import io.tarmill.store.fs.ThisHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The content of a lease's file: who holds it, and a count that rises while they live.
 *
 * @param system tells whether {@code pid} means the same here as there: the boot and the process namespace
 * @param time the holder's clock, in milliseconds; for display only
 * @param activity what the run is doing, for {@code status} and for workers
 */
public record LeaseHolder(
        String host,
        String system,
        long pid,
        long processStart,
        long beat,
        long time,
        boolean released,
        @Nullable Activity activity) {
    private static final String THIS_SYSTEM = thisSystem();

    static LeaseHolder thisProcess(long beat, boolean released, @Nullable Activity activity) {
        ProcessHandle self = ProcessHandle.current();
        return new LeaseHolder(
                ThisHost.NAME,
                THIS_SYSTEM,
                self.pid(),
                startOf(self),
                beat,
                System.currentTimeMillis(),
                released,
                activity);
    }

    /** Whether the holder has certainly ended: it said so, or it was a process of this system that is gone. */
    boolean gone() {
        return released
                || (local() && ProcessHandle.of(pid).filter(this::isThis).isEmpty());
    }

    /** A guess, for a holder that {@link Lease#look} has just given. The lease itself never rests on it. */
    public boolean seemsAlive() {
        return !gone() && (local() || Heartbeats.hasBeatenLately(this));
    }

    /** Whether only its beats can tell if it lives, and they have not been watched for long enough. */
    boolean needsWatching() {
        return !released && !local() && Heartbeats.isTooEarlyToTell(this);
    }

    private boolean local() {
        return host.equals(ThisHost.NAME) && system.equals(THIS_SYSTEM);
    }

    /** The start is derived from the boot time, which shifts a little when the clock is set. */
    private boolean isThis(ProcessHandle process) {
        return Math.abs(startOf(process) - processStart) < 5000 && !isZombie();
    }

    private boolean isZombie() {
        return KernelFiles.text("/proc/" + pid + "/stat").matches("(?s).*\\) Z [^)]*");
    }

    private static long startOf(ProcessHandle process) {
        return process.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
    }

    private static String thisSystem() {
        try {
            return KernelFiles.text("/proc/sys/kernel/random/boot_id").strip() + " "
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
        } catch (IOException noProc) {
            return "";
        }
    }

    /** Whether neither it nor any executor of its run can still write. */
    public boolean leftNothingRunning() {
        return released
                || (gone()
                        && (activity == null
                                || (activity.pool() == null
                                        && activity.machines().stream()
                                                .allMatch(machine ->
                                                        machine.name().equals(host)))));
    }
}
