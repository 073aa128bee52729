package io.tarmill.exec.os;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.KernelFiles;
import io.tarmill.store.fs.RawNames;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The machine's processes at one moment, from {@code /proc}. */
public final class ProcessTable {
    /** One process. Its CPU time includes the children that it has waited for. */
    public record Row(int pid, int parent, int group, int session, long cpuMillis, long memory, boolean busy) {}

    private static final long FRESH_NANOS = 100_000_000;
    private static final int MILLIS_A_TICK = 10;
    private static final long PAGE = Libc.getpagesize();

    private static List<Row> shared = List.of();
    private static long sharedSince;
    private static long sharedUntil = System.nanoTime();

    private ProcessTable() {}

    /** The living processes in a leader's session or group, and their descendants. */
    public static List<Row> tree(int leader) {
        return tree(Set.of(leader), read());
    }

    /** The same for several leaders. */
    public static List<Row> tree(Set<Integer> leaders) {
        return tree(leaders, read());
    }

    /**
     * As {@link #tree(int)}, from a reading that all slots share, so that watching stays cheap. Empty if that
     * reading is too old: until a new process has loaded its program, it shows the JVM's memory as its own.
     */
    public static synchronized List<Row> recentTree(int leader, long notBeforeNanos) {
        long start = System.nanoTime();
        if (start - sharedUntil >= 0) {
            shared = read();
            sharedSince = start;
            sharedUntil = start + Math.min(10 * FRESH_NANOS, Math.max(FRESH_NANOS, 20 * (System.nanoTime() - start)));
        }
        return sharedSince - notBeforeNanos < 0 ? List.of() : tree(Set.of(leader), shared);
    }

    private static List<Row> tree(Set<Integer> leaders, List<Row> all) {
        Map<Integer, Row> members = new HashMap<>();
        int before;
        do {
            before = members.size();
            for (Row row : all) {
                if (leaders.contains(row.session)
                        || leaders.contains(row.group)
                        || members.containsKey(row.parent)
                        || members.containsKey(row.session)) {
                    members.put(row.pid, row);
                }
            }
        } while (members.size() > before);
        return List.copyOf(members.values());
    }

    /** Kills a tree until none of it is left. One stuck in the kernel dies when it comes back, and is not awaited. */
    public static void killTree(int leader) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(5);
        // The tree is read first, because a child in another session is known only by its living parent.
        List<Row> left = tree(leader);
        Libc.kill(-leader, Libc.SIGKILL);
        while (!left.isEmpty() && System.nanoTime() - deadline < 0) {
            left.forEach(row -> Libc.kill(row.pid, Libc.SIGKILL));
            LockSupport.parkNanos(1_000_000);
            left = tree(leader);
        }
    }

    /** The memory of these processes now, with the pages that they share counted once. */
    public static long proportionalMemory(List<Row> rows) {
        long total = 0;
        for (Row row : rows) {
            long kib = kibibytes(row.pid, "smaps_rollup", "Pss:");
            // The row may be of a process that has ended since, whose pages the others count now.
            Row now = kib >= 0 ? null : parse(KernelFiles.text("/proc/" + row.pid + "/stat"));
            total += kib >= 0 ? kib << 10 : now == null ? 0 : now.memory;
        }
        return total;
    }

    public static String commandName(int pid) {
        return KernelFiles.text("/proc/" + pid + "/comm").strip();
    }

    /** The paths that a process has open for writing. */
    public static List<String> openForWriting(int pid) {
        List<String> paths = new ArrayList<>();
        for (String fd : requireNonNullElse(new File("/proc/" + pid + "/fd").list(), new String[0])) {
            Path link = Path.of("/proc/" + pid + "/fd/" + fd);
            try {
                // The link's permissions tell how the file was opened.
                if (Files.getPosixFilePermissions(link, NOFOLLOW_LINKS).contains(PosixFilePermission.OWNER_WRITE)) {
                    paths.add(RawNames.text(Files.readSymbolicLink(link)));
                }
            } catch (IOException ignored) {
                // It has been closed meanwhile.
            }
        }
        return paths;
    }

    /** Whether a process has another's standard output open. */
    public static boolean sharesStdout(int pid, int other) {
        try {
            return openForWriting(pid)
                    .contains(RawNames.text(Files.readSymbolicLink(Path.of("/proc/" + other + "/fd/1"))));
        } catch (IOException gone) {
            return false;
        }
    }

    /** Whether a process has a handler for a signal. */
    public static boolean catches(int pid, int signal) {
        return KernelFiles.text("/proc/" + pid + "/status")
                .lines()
                .filter(line -> line.startsWith("SigCgt:"))
                .anyMatch(line ->
                        new BigInteger(line.substring("SigCgt:".length()).strip(), 16).testBit(signal - 1));
    }

    private static long kibibytes(int pid, String file, String key) {
        return KernelFiles.text("/proc/" + pid + "/" + file)
                .lines()
                .filter(line -> line.startsWith(key))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElse(-1);
    }

    /** Reads a line of {@code /proc/PID/stat}; null if the process is dead. */
    public static @Nullable Row parse(String stat) {
        int nameEnd = stat.lastIndexOf(')');
        if (nameEnd < 0) {
            return null;
        }
        String[] fields = stat.substring(nameEnd + 2).split(" ", 23);
        // A process whose first thread has ended shows as a zombie while its others run on.
        if (fields.length < 23 || ("ZX".contains(fields[0]) && Integer.parseInt(fields[17]) <= 1)) {
            return null;
        }
        long ticks = 0;
        for (int i = 11; i <= 14; i++) {
            ticks += Long.parseLong(fields[i]);
        }
        return new Row(
                Integer.parseInt(stat, 0, stat.indexOf(' '), 10),
                Integer.parseInt(fields[1]),
                Integer.parseInt(fields[2]),
                Integer.parseInt(fields[3]),
                ticks * MILLIS_A_TICK,
                Long.parseLong(fields[21]) * PAGE,
                "RD".contains(fields[0]));
    }

    private static List<Row> read() {
        List<Row> rows = new ArrayList<>();
        for (String name : requireNonNullElse(new File("/proc").list(), new String[0])) {
            Row row = Character.isDigit(name.charAt(0)) ? parse(KernelFiles.text("/proc/" + name + "/stat")) : null;
            if (row != null) {
                rows.add(row);
            }
        }
        return rows;
    }
}
