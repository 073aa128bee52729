package io.tarmill.exec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts processes with one environment, each in a session of its own, out of reach of the terminal's signals. */
final class Spawner {
    /** The system refused to start the program. */
    static final class Refused extends Exception {
        private static final long serialVersionUID = 1L;

        final int errno;

        Refused(String program, int errno) {
            super("cannot start " + program + ": " + Libc.strerror(errno));
            this.errno = errno;
        }

        MachineFault asFault() {
            String hint = errno == Libc.ENOENT ? ". It must be there on every machine." : "";
            return new MachineFault(getMessage() + hint, this);
        }
    }

    private static final com.sun.jna.@Nullable Function CHDIR = Libc.optional("posix_spawn_file_actions_addchdir_np");
    private static final com.sun.jna.@Nullable Function CLOSE_FROM =
            Libc.optional("posix_spawn_file_actions_addclosefrom_np");
    private static final Memory ATTRIBUTES = attributes();

    private final Memory actions = new Memory(256);
    private final Memory environment;

    /** Takes the variables as {@link Libc#rawEnvironment} gives them. */
    Spawner(Map<String, String> rawEnvironment) {
        environment = stringArray(rawEnvironment.entrySet().stream()
                .map(entry -> (entry.getKey() + "=" + entry.getValue() + "\0").getBytes(ISO_8859_1))
                .toList());
    }

    /**
     * Returns the process id.
     *
     * @param stdin a file, which may be relative to the folder
     * @param fds what the process gets as descriptors 1, 2 and so on; it inherits no other
     */
    int spawn(String executable, List<String> argv, String folder, String stdin, int... fds) throws Refused {
        int[] pid = new int[1];
        int errno = trySpawn(pid, executable, argv, folder, stdin, fds);
        // A program that was just copied is busy while another slot's child still has its descriptor.
        for (int tries = 0; errno == Libc.ETXTBSY && tries < 200; tries++) {
            LockSupport.parkNanos(5_000_000);
            errno = trySpawn(pid, executable, argv, folder, stdin, fds);
        }
        if (errno == Libc.ENOEXEC) {
            errno = trySpawn(pid, "/bin/sh", prefixed(argv, "sh", executable), folder, stdin, fds);
        }
        if (errno != 0) {
            throw new Refused(argv.get(0), errno);
        }
        return pid[0];
    }

    private int trySpawn(int[] pid, String executable, List<String> argv, String folder, String stdin, int[] fds) {
        // The shell that stands in for a missing chdir would hide this error in an exit code.
        if (CHDIR == null && !Files.exists(RawPaths.resolve(RawPaths.resolve(Path.of(""), folder), executable))) {
            return Libc.ENOENT;
        }
        Libc.posixSpawnFileActionsInit(actions);
        for (int i = 0; i < fds.length; i++) {
            Libc.posixSpawnFileActionsAdddup2(actions, fds[i], i + 1);
        }
        closeFrom(fds.length + 1);
        String path = executable;
        List<String> words = argv;
        if (CHDIR != null) {
            CHDIR.invokeInt(new Object[] {actions, Libc.string(folder)});
            Libc.posixSpawnFileActionsAddopen(actions, 0, Libc.string(stdin), 0, 0);
        } else {
            path = "/bin/sh";
            words = prefixed(
                    argv, "sh", "-c", "cd \"$0\" && exec <\"$1\" && shift && exec \"$@\"", folder, stdin, executable);
        }
        List<byte[]> encoded = new ArrayList<>();
        words.forEach(word -> encoded.add(Libc.string(word)));
        try (Memory arguments = stringArray(encoded)) {
            return Libc.posixSpawn(pid, Libc.string(path), actions, ATTRIBUTES, arguments, environment);
        } finally {
            Libc.posixSpawnFileActionsDestroy(actions);
        }
    }

    /** The JVM opens its files and sockets without close-on-exec. On macOS a flag of the attributes closes them. */
    private void closeFrom(int lowest) {
        if (CLOSE_FROM != null) {
            CLOSE_FROM.invokeInt(new Object[] {actions, lowest});
        } else if (Libc.LINUX) {
            String[] open = Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0]);
            int highest = Arrays.stream(open).mapToInt(Integer::parseInt).max().orElse(1024);
            // The margin covers what other threads open meanwhile.
            for (int fd = lowest; fd < highest + 64; fd++) {
                Libc.posixSpawnFileActionsAddclose(actions, fd);
            }
        }
    }

    /** Replaces the first word of a command by several. */
    private static List<String> prefixed(List<String> argv, String... front) {
        return Stream.concat(Stream.of(front), argv.stream().skip(1)).toList();
    }

    private static Memory stringArray(List<byte[]> strings) {
        long at = 8L * (strings.size() + 1);
        long size = at;
        for (byte[] string : strings) {
            size += string.length;
        }
        Memory block = new Memory(size);
        for (int i = 0; i < strings.size(); i++) {
            byte[] string = strings.get(i);
            block.setLong(8L * i, Pointer.nativeValue(block) + at);
            block.write(at, string, 0, string.length);
            at += string.length;
        }
        block.setLong(8L * strings.size(), 0);
        return block;
    }

    private static Memory attributes() {
        int ownGroup = 0x02;
        int resetSignals = 0x04 | 0x08;
        int ownSession = Libc.LINUX ? 0x80 : 0x400;
        int closeOthers = Libc.LINUX ? 0 : 0x4000;
        Memory attributes = new Memory(1024);
        Libc.posixSpawnattrInit(attributes);
        try (Memory signals = new Memory(128)) {
            Libc.sigemptyset(signals);
            Libc.posixSpawnattrSetsigmask(attributes, signals);
            Libc.sigfillset(signals);
            Libc.posixSpawnattrSetsigdefault(attributes, signals);
        }
        if (Libc.posixSpawnattrSetflags(attributes, (short) (resetSignals | ownSession | closeOthers)) != 0) {
            // Before glibc 2.26 a process group is the most that can be asked for.
            Libc.posixSpawnattrSetflags(attributes, (short) (resetSignals | ownGroup | closeOthers));
        }
        return attributes;
    }
}
