package io.tarmill.cli;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Catches SIGINT, SIGTERM and SIGHUP. Left to the JVM they would start Spark's shutdown hooks, which stop Spark while
 * finished files are still being stored. Reflection, because the compiler warns about {@code sun.misc.Signal}.
 */
final class Signals {
    private static final Map<String, Integer> NUMBERS = Map.of("HUP", 1, "INT", 2, "TERM", 15);
    /** A scheduler or a wrapper script may pass one signal on twice. */
    private static final long SAME_SIGNAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private int exitCode;
    private long firstAt;

    /** Runs {@code action} on the first signal. Ctrl-C after that ends the JVM at once. */
    Signals(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            for (Map.Entry<String, Integer> entry : NUMBERS.entrySet()) {
                InvocationHandler call = (proxy, method, arguments) -> {
                    if (caught(entry.getValue())) {
                        action.run();
                    }
                    return null;
                };
                signal.getMethod("handle", signal, handler)
                        .invoke(
                                null,
                                signal.getConstructor(String.class).newInstance(entry.getKey()),
                                Proxy.newProxyInstance(Signals.class.getClassLoader(), new Class<?>[] {handler}, call));
            }
        } catch (ReflectiveOperationException e) {
            // This JVM keeps its signals to itself (-Xrs). A signal then costs the slices in hand, as a kill does.
        }
    }

    /** 128 plus the number of the signal that came, or else {@code otherwise}. */
    synchronized int exitCodeOr(int otherwise) {
        return exitCode == 0 ? otherwise : exitCode;
    }

    private synchronized boolean caught(int number) {
        if (exitCode == 0) {
            exitCode = 128 + number;
            firstAt = System.nanoTime();
            return true;
        } else if (number == 2 && System.nanoTime() - firstAt > SAME_SIGNAL_NANOS) {
            Runtime.getRuntime().halt(exitCode);
        }
        return false;
    }
}
