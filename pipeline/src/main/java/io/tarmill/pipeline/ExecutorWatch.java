package io.tarmill.pipeline;

import io.tarmill.process.SlicePlugin;
import java.util.concurrent.TimeUnit;

/** Keeps the last aggregation from waiting in silence, or past a stop, for an executor that may never come. */
final class ExecutorWatch {
    private static final long GIVE_UP_SECONDS = 15;
    private static final long SPEAK_SECONDS = 60;

    private final Engine engine;
    private final Brakes brakes;
    private final Runnable speak;
    private long lastSeen = System.nanoTime();
    private boolean spoken;

    ExecutorWatch(Engine engine, Brakes brakes, Runnable speak) {
        this.engine = engine;
        this.brakes = brakes;
        this.speak = speak;
    }

    /** Called now and then, from one thread. */
    void check(Observer.Phase phase) {
        if (phase != Observer.Phase.AGGREGATE || !engine.isStarted() || SlicePlugin.hasExecutor()) {
            lastSeen = System.nanoTime();
        }
        long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - lastSeen);
        if (seconds >= GIVE_UP_SECONDS && !brakes.reason().isEmpty()) {
            brakes.interrupt();
        } else if (seconds >= SPEAK_SECONDS && !spoken) {
            spoken = true;
            speak.run();
        }
    }
}
