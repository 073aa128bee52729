package io.tarmill.source.file;

import java.io.IOException;
import java.time.Duration;

/** A server has answered that it cannot serve the request now. The message is fit to show. */
final class ServerBusy extends IOException {
    private static final long serialVersionUID = 1L;

    /** Whether it gets too many requests, as opposed to failing at this one. */
    final boolean overloaded;

    /** How long it wants to be left alone; zero if it does not say. */
    final Duration pause;

    ServerBusy(String status, boolean overloaded, Duration pause) {
        super("the server answers " + status);
        this.overloaded = overloaded;
        this.pause = pause;
    }
}
