package io.tarmill.exec.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The C library's calls for starting and watching processes, on 64-bit Linux . */
public final class Libc {
    public static final int ENOENT = 2;
    static final int EINTR = 4;
    public static final int E2BIG = 7;
    static final int ENOEXEC = 8;
    public static final int EACCES = 13;
    static final int EAGAIN = 11;
    static final int ETXTBSY = 26;
    static final int SIGKILL = 9;

    /** A flag for opening one's own file, so that reading it does not write to the disk. */
    static final int NO_ACCESS_TIME = 01000000;

    /** Java's {@code posixSpawn} is C's {@code posix_spawn}. */
    private static final FunctionMapper SNAKE_CASE =
            (library, method) -> method.getName().replaceAll("([A-Z])", "_$1").toLowerCase(Locale.ROOT);

    private static final NativeLibrary LIBRARY =
            NativeLibrary.getProcess(Map.of(Library.OPTION_FUNCTION_MAPPER, SNAKE_CASE));

    static {
        Native.register(Libc.class, LIBRARY);
    }

    private Libc() {}

    /** Binds the calls of a class, and says whether this C library has them. */
    private static boolean bind(Class<?> calls) {
        try {
            Native.register(calls, LIBRARY);
            return true;
        } catch (UnsatisfiedLinkError e) {
            return false;
        }
    }

    /** This process's environment, one char for each byte, so that no locale can damage it. */
    public static Map<String, String> rawEnvironment() {
        Map<String, String> variables = new HashMap<>();
        Pointer environ = LIBRARY.getGlobalVariableAddress("environ").getPointer(0);
        for (String entry : environ.getStringArray(0, ISO_8859_1.name())) {
            int equals = entry.indexOf('=');
            if (equals > 0) {
                variables.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
            }
        }
        return variables;
    }

    public static byte[] string(String text) {
        return (text + "\0").getBytes(UTF_8);
    }

    static MachineFault fault(String what, int errno) {
        return new MachineFault("cannot " + what + " on this machine: " + strerror(errno));
    }

    static native int posixSpawn(int[] pid, byte[] path, Pointer actions, Pointer flags, Pointer argv, Pointer envp);

    static native int posixSpawnFileActionsInit(Pointer actions);

    static native int posixSpawnFileActionsDestroy(Pointer actions);

    static native int posixSpawnFileActionsAdddup2(Pointer actions, int from, int to);

    static native int posixSpawnFileActionsAddclose(Pointer actions, int fd);

    static native int posixSpawnFileActionsAddopen(Pointer actions, int fd, byte[] path, int flags, int mode);

    static native int posixSpawnattrInit(Pointer attributes);

    static native int posixSpawnattrSetflags(Pointer attributes, short flags);

    static native int posixSpawnattrSetsigmask(Pointer attributes, Pointer signals);

    static native int posixSpawnattrSetsigdefault(Pointer attributes, Pointer signals);

    static native int sigemptyset(Pointer signals);

    static native int sigfillset(Pointer signals);

    static native int pipe(int[] ends);

    static native int mkfifo(byte[] path, int mode);

    public static native int open(byte[] path, int flags);

    public static native int close(int fd);

    static native int remove(byte[] path);

    static native int remove(long path);

    static native int open(long path, int flags);

    static native long pread(int fd, long buffer, long count, long offset);

    static native int utimensat(int folder, long path, long times, int flags);

    public static native int flock(int fd, int operation);

    static native long read(int fd, Pointer buffer, long count);

    public static native long pread(int fd, byte[] buffer, long count, long offset);

    static native long write(int fd, Pointer buffer, long count);

    static native @Nullable Pointer realloc(@Nullable Pointer block, long size);

    static native void free(@Nullable Pointer block);

    static native void memmove(Pointer to, Pointer from, long count);

    static native long pwrite(int fd, byte[] buffer, long count, long offset);

    static native int poll(int[] fds, long count, int millis);

    static native int wait4(int pid, int[] status, int options, long[] usage);

    static native int getrusage(int who, long[] usage);

    public static native int kill(int pid, int signal);

    static native int getpagesize();

    public static native int getsid(int pid);

    public static native int getpgid(int pid);

    public static native int isatty(int fd);

    public static native int gethostname(byte[] name, long length);

    static native String strerror(int errno);

    /** Variadic in C, which Linux calls in the same way as a plain function. */
    static native int fcntl(int fd, int command, long argument);

    static native long syscall(long number, long first, long second);

    /** From glibc 2.28 on. */
    static final class Statx {
        static final boolean PRESENT = bind(Statx.class);

        private Statx() {}

        static native int statx(int folder, long path, int flags, int wanted, long found);
    }

    /** From glibc 2.29 on. */
    static final class Chdir {
        static final boolean PRESENT = bind(Chdir.class);

        private Chdir() {}

        static native int posixSpawnFileActionsAddchdirNp(Pointer actions, byte[] folder);
    }

    /** From glibc 2.34 on. */
    static final class CloseFrom {
        static final boolean PRESENT = bind(CloseFrom.class);

        private CloseFrom() {}

        static native int posixSpawnFileActionsAddclosefromNp(Pointer actions, int lowest);
    }
}
