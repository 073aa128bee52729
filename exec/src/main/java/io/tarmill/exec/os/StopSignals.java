package io.tarmill.exec.os;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The signals with which a program can be told to stop, by their names without "SIG". */
public final class StopSignals {
    private static final List<String> NAMES =
            List.of("TERM", "INT", "HUP", "QUIT", "USR1", "USR2", "ALRM", "XCPU", "KILL");
    private static final List<Integer> NUMBERS = List.of(15, 2, 1, 3, 10, 12, 14, 24, 9);
    private static final Map<Integer, String> CRASHES = Map.of(4, "ILL", 6, "ABRT", 8, "FPE", 11, "SEGV", 13, "PIPE");

    private StopSignals() {}

    /** The usual name for {@code sigterm} or {@code 15}; anything else stays as it is. */
    public static String spell(String typed) {
        int index = typed.matches("\\d{1,2}")
                ? NUMBERS.indexOf(Integer.valueOf(typed))
                : NAMES.indexOf(typed.toUpperCase(Locale.ROOT).replaceFirst("^SIG", ""));
        return index < 0 ? typed : NAMES.get(index);
    }

    public static boolean isKnown(String name) {
        return NAMES.contains(name);
    }

    public static String names() {
        return String.join(", ", NAMES);
    }

    public static int number(String name) {
        return NUMBERS.get(NAMES.indexOf(name));
    }

    /** Any signal that may have ended a program. */
    public static String describe(int signal) {
        String name = NUMBERS.contains(signal) ? NAMES.get(NUMBERS.indexOf(signal)) : CRASHES.get(signal);
        String cause = signal == Libc.SIGKILL ? " (which the system also sends when memory runs out)" : "";
        return name == null ? "signal " + signal : "SIG" + name + cause;
    }
}
