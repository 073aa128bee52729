package io.tarmill.exec.environment;

import io.tarmill.exec.program.Program;
import java.io.IOException;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps what was found out for a run: it checks its program with one launcher, and runs it with another. */
final class OncePerRun<T> {
    private long run;
    private @Nullable T found;

    synchronized T get(Program program, IOSupplier<T> finder) throws IOException {
        if (found == null || run != program.start().run()) {
            found = finder.get();
            run = program.start().run();
        }
        return found;
    }
}
