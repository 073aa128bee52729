package io.tarmill.exec.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import io.tarmill.store.fs.RawNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/**
 * A shell process that waits for this JVM to die, and then kills its programs and removes its scratch. It learns of
 * them from a file with a line for each slot, so that starting a program does not wake it.
 */
public final class Watchdog implements AutoCloseable {
    /** Noted while a program is being started, and its id is not yet known. */
    static final int STARTING = -1;

    private static final int LINE = 12;

    /** SIGTERM, SIGUSR1 and SIGUSR2, by their numbers on Linux. */
    private static final List<Integer> FROM_SCHEDULERS = List.of(15, 10, 12);

    private static final long SIGNAL_SPREAD_MILLIS = 250;
    private static final long SIGNAL_REMEMBERED_MILLIS = 30_000;

    /** The times of files lag by up to this. */
    private static final long CLOCK_TICK_MILLIS = 10;

    private final Path signalled;
    private final int table;
    private final int lifeline;
    private final int pid;

    /** Its own files go into {@code home}, and {@code scratch} is what it removes. */
    public Watchdog(Path home, List<Path> scratch, Map<String, String> rawEnvironment) throws IOException {
        String file = RawNames.text(Files.createFile(home.resolve("sessions")));
        List<String> argv = new ArrayList<>(List.of(
                "sh", "-c", IOUtils.resourceToString("/io/tarmill/exec/watchdog.sh", UTF_8), "tarmill-watchdog", file));
        scratch.forEach(folder -> argv.add(RawNames.text(folder)));
        signalled = home.resolve("sessions.signalled");
        int[] ends = new int[2];
        table = Libc.open(Libc.string(file), 2);
        if (table < 0 || Libc.pipe(ends) != 0) {
            throw Libc.fault("open a file", Native.getLastError());
        }
        lifeline = ends[1];
        try {
            // It prints nothing, so the pipe's reading end can stand in for its stdout and stderr.
            pid = new Spawner(rawEnvironment)
                    .spawn("/bin/sh", argv, "/", "/dev/null", ends[0], ends[0], ends[0], table);
        } catch (Spawner.Refused e) {
            Libc.close(lifeline);
            Libc.close(table);
            throw e;
        } finally {
            Libc.close(ends[0]);
        }
    }

    /** Records the session that a slot is running; 0 for none. */
    public void note(int slot, int session) {
        byte[] line = new byte[LINE];
        Arrays.fill(line, (byte) ' ');
        byte[] digits = Integer.toString(session).getBytes(UTF_8);
        System.arraycopy(digits, 0, line, 0, digits.length);
        line[LINE - 1] = '\n';
        Libc.pwrite(table, line, LINE, (slot - 1L) * LINE);
    }

    /**
     * Slurm and systemd signal every process of a job, whatever its session. Then the watchdog is signalled too, and
     * how a program ended says nothing of its file.
     *
     * @param status the program's, as {@code wait} gives it
     * @param ranMillis how long it ran; a success is in doubt only if the signal came in that time
     * @param patient whether to let the signal spread even if that status shows none
     */
    public boolean wereAllSignalled(int status, long ranMillis, boolean patient) throws InterruptedException {
        long ended = System.currentTimeMillis();
        if (patient || FROM_SCHEDULERS.contains(status & 0x7f) || FROM_SCHEDULERS.contains((status >> 8) - 128)) {
            Thread.sleep(SIGNAL_SPREAD_MILLIS);
        }
        return signalled.toFile().lastModified()
                > ended - (status == 0 ? ranMillis + CLOCK_TICK_MILLIS : SIGNAL_REMEMBERED_MILLIS);
    }

    /** An open file that never raises a signal, whoever is made its owner. */
    int descriptor() {
        return table;
    }

    @Override
    public void close() {
        Libc.kill(pid, Libc.SIGKILL);
        Libc.wait4(pid, new int[1], 0, new long[18]);
        Libc.close(lifeline);
        Libc.close(table);
    }
}
