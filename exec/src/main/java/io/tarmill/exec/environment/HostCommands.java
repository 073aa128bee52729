package io.tarmill.exec.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.attempt.BoundedLog;
import io.tarmill.exec.os.ChildProcess;
import io.tarmill.exec.os.Executables;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.os.Spawner;
import io.tarmill.exec.os.Watchdog;
import io.tarmill.exec.program.Environment;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.ThisHost;
import io.tarmill.store.fs.Threads;
import io.tarmill.text.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/**
 * Runs the commands that get a machine ready. They die with this process, as programs do.
 *
 * @param variables in the form of {@link Libc#rawEnvironment}
 */
public record HostCommands(Map<String, String> variables, Path folder, Watchdog watchdog) {
    private static final int TICK_MILLIS = 50;
    private static final int LONGEST_COMPLAINT = 1000;

    Executables executables() {
        return new Executables(Environment.text(variables.getOrDefault("PATH", "/usr/bin:/bin")), folder);
    }

    /** Returns its stdout. If it fails, the machine is at fault: {@code what} is what the message calls it. */
    String output(String what, Duration limit, List<String> argv) throws IOException {
        ChildProcess.Context context = new ChildProcess.Context(executables(), new Spawner(variables), watchdog, 1);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        BoundedLog said = new BoundedLog();
        ChildProcess.Sink sink = (stream, bytes, count) -> {
            said.write(bytes, 0, count);
            out.write(bytes, 0, stream == 0 ? count : 0);
        };
        long start = System.nanoTime();
        try (ChildProcess child = ChildProcess.start(context, argv, RawNames.text(folder), "/dev/null", false)) {
            while (child.pump(TICK_MILLIS, sink)) {
                if (Thread.currentThread().isInterrupted()) {
                    throw Threads.interrupted();
                } else if (System.nanoTime() - start > limit.toNanos()) {
                    throw new MachineFault(what + " is still running after " + Words.duration(limit.toMillis()));
                }
            }
            child.drain(sink);
            if (child.status() != 0) {
                throw failure(what, said.ending());
            }
        }
        return out.toString(UTF_8);
    }

    private static MachineFault failure(String what, String said) {
        String words = StringUtils.right(StringUtils.normalizeSpace(said), LONGEST_COMPLAINT);
        return new MachineFault(what + " has failed on " + ThisHost.NAME + ": "
                + (words.isEmpty() ? "it ended early, and printed nothing" : words));
    }
}
