package io.tarmill.engine;

import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The executors of an engine, and the driver that is told of them. Safe for many threads. */
public final class Roster {
    private final Map<String, Engine.Joined> executors = new LinkedHashMap<>();
    private volatile @Nullable Driver driver;

    public synchronized void connect(Driver to) {
        driver = to;
        executors.values().forEach(executor -> to.joined(executor.id(), executor.slots()));
    }

    public synchronized List<Engine.Joined> executors() {
        return List.copyOf(executors.values());
    }

    public synchronized void joined(Engine.Joined executor) {
        executors.put(executor.id(), executor);
        Optional.ofNullable(driver).ifPresent(to -> to.joined(executor.id(), executor.slots()));
    }

    public synchronized void left(String executor, String why) {
        executors.remove(executor);
        Optional.ofNullable(driver).ifPresent(to -> to.left(executor, why));
    }

    public void taskEnded(long task, boolean suspicious) {
        Optional.ofNullable(driver).ifPresent(to -> to.taskEnded(task, suspicious));
    }

    public Serializable answer(Serializable message) throws IOException {
        Driver to = driver;
        if (to == null) {
            throw new IOException("the run has ended");
        }
        try {
            return to.answer(message);
        } catch (RuntimeException e) {
            throw new IOException(e.toString(), e);
        }
    }

    /** Ends the run. */
    public synchronized void clear() {
        executors.clear();
        driver = null;
    }
}
