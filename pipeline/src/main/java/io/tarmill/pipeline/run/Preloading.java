package io.tarmill.pipeline.run;

import io.tarmill.exec.os.Libc;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.pack.Codec;
import java.util.List;

/** Loads what every run needs and is slow to load, on another core, while the command line is being read. */
public final class Preloading {
    private Preloading() {}

    @SuppressWarnings("FutureReturnValueIgnored") // What cannot be loaded fails again where it is used.
    public static void begin(boolean runsPrograms) {
        Threads.start("preload", () -> {
            Json.line(List.of());
            Codec.compress(new byte[1], 0, 1);
            return runsPrograms ? Libc.rawEnvironment() : null;
        });
    }
}
