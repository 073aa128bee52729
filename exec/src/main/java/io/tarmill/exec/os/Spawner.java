package io.tarmill.exec.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.tarmill.store.fs.RawNames;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Starts processes with one environment, each in a session of its own, out of reach of the terminal's signals. */
public final class Spawner {
    /** The system refused to start the program. */
    public static final class Refused extends MachineFault {
        private static final long serialVersionUID = 1L;

        public final int errno;

        Refused(String program, int errno) {
            super(reason(program, errno) + (errno == Libc.ENOENT ? ". It must be there on every machine." : ""));
            this.errno = errno;
        }

        /** The refusal without the advice, for when it is a file's fault. */
        public static String reason(String program, int errno) {
            return "cannot start " + program + ": " + Libc.strerror(errno);
        }
    }

    private static final Memory ATTRIBUTES = attributes();

    private final Memory actions = new Memory(256);
    private final Memory environment;
    private final int variables;
    private final Memory last = new Memory(64);
    private Memory arguments = new Memory(1024);

    /** Takes the variables as {@link Libc#rawEnvironment} gives them. */
    public Spawner(Map<String, String> rawEnvironment) {
        variables = rawEnvironment.size();
        environment = stringArray(
                Stream.concat(
                                rawEnvironment.entrySet().stream()
                                        .map(entry -> entry.getKey() + "=" + entry.getValue()),
                                Stream.of(""))
                        .map(variable -> (variable + "\0").getBytes(ISO_8859_1))
                        .toList(),
                new Memory(1));
        environment.setPointer((long) Long.BYTES * variables, null);
    }

    /** Gives the next processes one more variable, in place of the last that was given so. It is short, and ASCII. */
    public void setLast(String variable) {
        last.setString(0, variable, ISO_8859_1.name());
        environment.setPointer((long) Long.BYTES * variables, last);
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
        if (!Libc.Chdir.PRESENT && !Files.exists(RawNames.resolve(RawNames.resolve(Path.of(""), folder), executable))) {
            return Libc.ENOENT;
        }
        Libc.posixSpawnFileActionsInit(actions);
        for (int i = 0; i < fds.length; i++) {
            Libc.posixSpawnFileActionsAdddup2(actions, fds[i], i + 1);
        }
        closeFrom(fds.length + 1);
        String path = executable;
        List<String> words = argv;
        if (Libc.Chdir.PRESENT) {
            Libc.Chdir.posixSpawnFileActionsAddchdirNp(actions, Libc.string(folder));
            Libc.posixSpawnFileActionsAddopen(actions, 0, Libc.string(stdin), 0, 0);
        } else {
            path = "/bin/sh";
            words = prefixed(
                    argv, "sh", "-c", "cd \"$0\" && exec <\"$1\" && shift && exec \"$@\"", folder, stdin, executable);
        }
        List<byte[]> encoded = new ArrayList<>();
        words.forEach(word -> encoded.add(Libc.string(word)));
        arguments = stringArray(encoded, arguments);
        try {
            return Libc.posixSpawn(pid, Libc.string(path), actions, ATTRIBUTES, arguments, environment);
        } finally {
            Libc.posixSpawnFileActionsDestroy(actions);
        }
    }

    /** The JVM opens its files and sockets without close-on-exec.  */
    private void closeFrom(int lowest) {
        if (Libc.CloseFrom.PRESENT) {
            Libc.CloseFrom.posixSpawnFileActionsAddclosefromNp(actions, lowest);
        } else {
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

    /** Writes the pointers and the strings into the block, or into a new one if they do not fit. */
    private static Memory stringArray(List<byte[]> strings, Memory spare) {
        int at = Long.BYTES * (strings.size() + 1);
        int size = at;
        for (byte[] string : strings) {
            size += string.length;
        }
        Memory block = size <= spare.size() ? spare : new Memory(size);
        ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
        for (byte[] string : strings) {
            bytes.putLong(Pointer.nativeValue(block) + at).put(at, string);
            at += string.length;
        }
        block.write(0, bytes.array(), 0, size);
        return block;
    }

    private static Memory attributes() {
        int ownGroup = 0x02;
        int resetSignals = 0x04 | 0x08;
        int ownSession = 0x80;
        Memory attributes = new Memory(1024);
        Libc.posixSpawnattrInit(attributes);
        try (Memory signals = new Memory(128)) {
            Libc.sigemptyset(signals);
            Libc.posixSpawnattrSetsigmask(attributes, signals);
            Libc.sigfillset(signals);
            Libc.posixSpawnattrSetsigdefault(attributes, signals);
        }
        if (Libc.posixSpawnattrSetflags(attributes, (short) (resetSignals | ownSession)) != 0) {
            // Before glibc 2.26 a process group is the most that can be asked for.
            Libc.posixSpawnattrSetflags(attributes, (short) (resetSignals | ownGroup));
        }
        return attributes;
    }
}
