package io.tarmill.pipeline.pool;

import java.lang.reflect.Proxy;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Sets what a signal does. By reflection, because the compiler warns about {@code sun.misc.Signal}. */
public final class SignalHandlers {
    private SignalHandlers() {}

    /** Calls {@code action} with the signal's number, which differs between systems. */
    public static void handle(String name, IntConsumer action) {
        install(name, action);
    }

    /** The processes that this JVM starts from now on ignore it too. */
    static void ignore(String name) {
        install(name, null);
    }

    private static void install(String name, @Nullable IntConsumer action) {
        try {
            Class<?> signals = Class.forName("sun.misc.Signal");
            Class<?> handlers = Class.forName("sun.misc.SignalHandler");
            Object signal = signals.getConstructor(String.class).newInstance(name);
            int number = (int) signals.getMethod("getNumber").invoke(signal);
            Object handler = action == null
                    ? handlers.getField("SIG_IGN").get(null)
                    : Proxy.newProxyInstance(
                            SignalHandlers.class.getClassLoader(), new Class<?>[] {handlers}, (proxy, method, args) -> {
                                action.accept(number);
                                return null;
                            });
            signals.getMethod("handle", signals, handlers).invoke(null, signal, handler);
        } catch (ReflectiveOperationException e) {
            // This JVM keeps the signal to itself (-Xrs). It then costs the running slices, as a kill does.
        }
    }
}
