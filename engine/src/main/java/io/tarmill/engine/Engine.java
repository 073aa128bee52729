package io.tarmill.engine;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs tasks on executors, and carries their messages to the driver. It starts when the first task comes. */
public interface Engine extends Closeable {
    /** Kinds of task that share the slots evenly while all have some waiting. */
    enum Lane {
        /** Its tasks are not interrupted when they are cancelled, since that would break the packs that they write. */
        FILES,
        AGGREGATE,
        INGEST
    }

    /** The work of one slot. */
    interface Task<T> extends Serializable {
        T run(Site site) throws IOException;
    }

    /**
     * Where a task runs.
     *
     * @param task its number, as {@link Driver#taskEnded} will have it
     */
    record Site(String executor, long task, int cpus, BooleanSupplier cancelled, Agent agent) {}

    /** An executor that is there. */
    record Joined(String id, String host, int slots) {}

    /** Has it run on one of the {@code preferred} executors, or on any if there are none. */
    <T> Submitted<T> submit(Lane lane, Task<T> task, List<Joined> preferred);

    /**
     * Has it run so many times, on any executors. The copies are alike, so the first to end stands first. A failure or
     * a cancellation of one may end all that have not begun.
     */
    default List<Submitted<?>> submitCopies(Lane lane, Task<?> task, int copies) {
        return Stream.<Submitted<?>>generate(() -> submit(lane, task, List.of()))
                .limit(copies)
                .toList();
    }

    /** From now on this driver gets the messages, and hears of the executors, also of those that are there. */
    void connect(Driver driver);

    /** None before the start. */
    List<Joined> executors();

    /** Returns when tasks can be submitted without delay. */
    void start();

    boolean isStarted();
}
