package io.tarmill.exec.runner;

import io.tarmill.exec.Processor;
import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.AttemptFindings;
import io.tarmill.exec.attempt.AttemptOutput;
import io.tarmill.exec.os.MachineFault;
import io.tarmill.exec.program.Placeholders;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.workdir.OutputMatcher;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Recipe;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Calls a {@link Processor} with no directory and no process. Only under a time limit does the call go to another
 * thread, which can be interrupted and left behind, since Java cannot kill one.
 */
final class ProcessorRunner implements Runner {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final Slot slot;
    private final Program program;
    private final ProcessorClass type;
    private final String options;
    private Instance instance = new Instance();
    private @Nullable ExecutorService thread;

    /** Holds the user's object, so that a call which was left behind keeps the old one to itself. */
    private static final class Instance {
        @Nullable
        Processor processor;
    }

    ProcessorRunner(Slot slot, ProcessorClass type) {
        this.slot = slot;
        this.program = slot.shared.program;
        this.type = type;
        options = optionsOf(slot.shared);
    }

    @Override
    public List<List<AttemptOutput>> run(Placeholders file, AttemptControl control, AttemptFindings findings)
            throws IOException, InterruptedException {
        Spool input = UnreadInput.fetch(file.input().members().get(0).bytes(), slot.spool());
        input.finish();
        slot.shared.throwIfInterrupted();
        Constructor<? extends Processor> loaded;
        try {
            loaded = type.constructor();
        } catch (IllegalArgumentException e) {
            throw new MachineFault(String.valueOf(e.getMessage()), e);
        }

        Call call = new Call(file, input, loaded, instance);
        Duration timeout = control.timeout();
        long start = System.nanoTime();
        Throwable thrown = timeout == null ? call.call() : callWithin(call, timeout, findings);
        findings.wallMillis = (System.nanoTime() - start + 500_000) / 1_000_000;
        Map<String, Spool> written = call.end();
        slot.shared.throwIfInterrupted();
        control.endInterrupts();
        control.throwIfStopped();
        for (Spool spool : written.values()) {
            spool.finish();
        }
        if (findings.failure == null) {
            findings.cpuMillis = call.cpuMillis;
            findings.exitCode = thrown == null ? 0 : 1;
        }
        if (thrown != null) {
            StringWriter trace = new StringWriter();
            thrown.printStackTrace(new PrintWriter(trace));
            findings.stderr.write(trace.toString());
            findings.fail(thrown instanceof OutOfMemoryError ? Cause.MEMORY : Cause.EXIT, thrown.toString());
        }
        List<AttemptOutput> outputs = findings.failure == null ? gather(file, written, findings) : List.of();
        return findings.failure == null ? List.of(outputs) : List.of();
    }

    private @Nullable Throwable callWithin(Call call, Duration timeout, AttemptFindings findings)
            throws InterruptedException {
        if (thread == null) {
            thread = Executors.newSingleThreadExecutor(Threads.named("processor-" + slot.number));
        }
        try {
            return thread.submit(call::call).get(timeout.toMillis() + 1, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            return e.getCause();
        } catch (TimeoutException e) {
            findings.timedOut(timeout);
            abandon();
            return null;
        } catch (InterruptedException e) {
            call.end();
            abandon();
            throw e;
        }
    }

    private void abandon() {
        if (thread != null) {
            thread.shutdownNow();
            thread = null;
        }
        instance = new Instance();
    }

    private List<AttemptOutput> gather(Placeholders file, Map<String, Spool> written, AttemptFindings findings) {
        List<AttemptOutput> outputs = new ArrayList<>();
        if (program.keepsEverything()) {
            written.forEach((name, spool) -> outputs.add(AttemptOutput.of(name, name, spool)));
        }
        for (Recipe.Output declared : program.recipe().outputs()) {
            Spool spool = written.get(declared.name());
            if (spool != null) {
                outputs.add(AttemptOutput.of(declared.name(), SlashPaths.tidy(file.path(declared.pattern())), spool));
            } else if (!declared.optional()) {
                findings.fail(
                        Cause.MISSING_OUTPUT,
                        "output " + declared.name() + " is missing; the processor wrote "
                                + OutputMatcher.some(List.copyOf(written.keySet())));
            }
        }
        return outputs;
    }

    @Override
    public void check() throws IOException {
        try {
            if (instance.processor == null) {
                instance.processor = type.constructor().newInstance();
            }
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new IllegalArgumentException(
                    "cannot make a " + program.recipe().words().get(0) + ": "
                            + Objects.requireNonNullElse(e.getCause(), e),
                    e);
        }
    }

    /** No command stands behind a processor; tarmill itself runs it on a folder that holds the input. */
    @Override
    public String commandLine(Placeholders file) {
        return "tarmill try . --include " + ShellWords.quote(file.name()) + " " + options;
    }

    private static String optionsOf(LauncherContext shared) {
        List<String> words = new ArrayList<>(
                List.of("--processor", shared.program.recipe().words().get(0)));
        for (String suffix : List.of(".jar", ".java")) {
            for (Path shipped : shared.shipment.filesEndingIn(suffix)) {
                words.addAll(List.of(
                        "--files", RawNames.text(shared.shipment.directory().relativize(shipped))));
            }
        }
        return ShellWords.join(words);
    }

    @Override
    public void clear() {
        // Its outputs are the slot's spools.
    }

    @Override
    public void close() {
        if (instance.processor instanceof AutoCloseable closeable) {
            try {
                closeable.close();
            } catch (Exception e) {
                System.getLogger(getClass().getName())
                        .log(System.Logger.Level.WARNING, "a processor failed to close", e);
            }
        }
        abandon();
    }

    /** One file's call, and what the processor sees of it. */
    private final class Call implements Processor.Context {
        private final Placeholders file;
        private final Spool input;
        private final Constructor<? extends Processor> loaded;
        private final Instance holder;
        private final Map<String, Spool> outputs = new TreeMap<>();
        private final Map<String, OutputStream> streams = new TreeMap<>();
        private boolean over;
        private long cpuMillis = -1;

        Call(Placeholders file, Spool input, Constructor<? extends Processor> loaded, Instance holder) {
            this.file = file;
            this.input = input;
            this.loaded = loaded;
            this.holder = holder;
        }

        /** Returns what the processor threw, if anything. */
        @Nullable
        Throwable call() {
            Thread current = Thread.currentThread();
            ClassLoader previous = current.getContextClassLoader();
            current.setContextClassLoader(loaded.getDeclaringClass().getClassLoader());
            long before = THREADS.getCurrentThreadCpuTime();
            try {
                if (holder.processor == null) {
                    holder.processor = loaded.newInstance();
                }
                holder.processor.process(this);
                return null;
            } catch (InterruptedException e) {
                current.interrupt();
                return e;
            } catch (Throwable e) {
                return e instanceof InvocationTargetException ? e.getCause() : e;
            } finally {
                cpuMillis = before < 0 ? -1 : (THREADS.getCurrentThreadCpuTime() - before + 500_000) / 1_000_000;
                current.setContextClassLoader(previous);
            }
        }

        synchronized Map<String, Spool> end() {
            over = true;
            return outputs;
        }

        @Override
        public String name() {
            return file.name();
        }

        @Override
        public long number() {
            return file.number();
        }

        @Override
        public long size() {
            return input.size();
        }

        @Override
        public InputStream open() throws IOException {
            return input.open();
        }

        @Override
        public synchronized OutputStream output(String name) {
            if (over) {
                throw new IllegalStateException("the attempt at " + file.name() + " is over");
            }
            Spool spool = outputs.computeIfAbsent(name, fresh -> {
                Program.requireName(fresh);
                return slot.spool();
            });
            return streams.computeIfAbsent(name, same -> new ProxyOutputStream(spool) {
                @Override
                public void close() {
                    // The bytes are still needed, and the processor may ask for this output again.
                }
            });
        }

        @Override
        public Path shipped(String relativePath) {
            return RawNames.resolve(slot.shared.shipment.directory(), relativePath);
        }
    }
}
