package io.tarmill.engine;

import java.io.Serializable;

/** What an engine tells the process that submits its tasks. Any thread may call it. */
public interface Driver {
    /** The reply to an executor's message. */
    Serializable answer(Serializable message);

    void joined(String executor, int slots);

    void left(String executor, String why);

    /** It is {@code suspicious} if it failed in a way that its own work may have caused. */
    void taskEnded(long task, boolean suspicious);
}
