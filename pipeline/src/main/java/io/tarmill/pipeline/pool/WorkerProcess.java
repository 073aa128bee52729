package io.tarmill.pipeline.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.pipeline.request.Installation;
import io.tarmill.pipeline.request.PoolAddress;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.WorkerRequest;
import io.tarmill.process.protocol.Assignment;
import io.tarmill.process.protocol.Steering;
import io.tarmill.process.protocol.WorkerFiles;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Place;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.SystemUser;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps one {@link WorkerMain} running for one master. Used by one thread at a time. */
public final class WorkerProcess implements AutoCloseable {
    /** The file in a worker's folder that passes this JVM's properties on to the worker's and the executor's. */
    public static final String JAVA_OPTIONS = "java.options";

    /** The link in a worker's folder to this machine's installation. */
    public static final String HOME = "home";

    /** An executor that has not come after this long may never, as when the worker has too few cores for a file. */
    private static final long LONGEST_START_MILLIS = 120_000;

    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** For the worker to end once its executor has handed back its work. Spark gives that one 10 s. */
    private static final int FAREWELL_SECONDS = 20;
    /** A master that is going down refuses connections too, so one refusal proves nothing. */
    private static final int REFUSALS_BELIEVED = 2;

    private final PoolAddress master;
    private final WorkerRequest request;
    private final Storage workspace;
    private final Supplier<String> secret;
    private @Nullable Process process;
    private volatile @Nullable WorkerFiles files;
    private int refusals;
    private long lastBusy;
    private long firstStart;

    public WorkerProcess(PoolAddress master, WorkerRequest request, Storage workspace, Supplier<String> secret) {
        this.secret = secret;
        this.master = master;
        this.request = request;
        this.workspace = workspace;
    }

    /** As bin/tarmill has it. Java uses the record of classes only with a class path that begins so. */
    public static String classPath(String home) {
        return home + "/jars/tarmill.jar:" + home + "/jars/*";
    }

    /** Starts the worker if it is not running. False if the master cannot be reached. */
    public boolean keepRunning() throws IOException {
        if (process != null && process.isAlive()) {
            return true;
        }
        refusals = process != null && process.exitValue() == WorkerMain.TURNED_AWAY ? refusals + 1 : 0;
        if (refusals == REFUSALS_BELIEVED) {
            throw TarmillException.usage("the run at " + master + " turned this worker away: its secret is not the one"
                    + " in " + PoolSecret.file(request.secretFile())
                    + ", or it is another release of tarmill. Copy the run's secret"
                    + " file here, or name it with --secret-file.");
        }
        close();
        Optional<String> host = master.routeFromHere();
        if (host.isPresent()) {
            start(host.get());
        }
        return host.isPresent();
    }

    /** When this worker last ran a file or was still starting, in milliseconds since 1970; 0 if never. */
    long lastBusy() {
        if (files != null) {
            lastBusy = Math.max(lastBusy, files.lastBusy());
        }
        boolean starting = lastBusy == 0 && process != null;
        return starting ? Math.min(System.currentTimeMillis(), firstStart + LONGEST_START_MILLIS) : lastBusy;
    }

    /** The user's own {@code -D} options and this JVM's record of classes, as a file of arguments for Java. */
    private static List<String> javaOptions(Path home) {
        String temp = "-Djava.io.tmpdir="
                + Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        Stream<String> own = SystemUser.isNameless()
                ? Stream.of(
                        temp, "-javaagent:" + home.resolve("jars/tarmill.jar").toAbsolutePath())
                : Stream.of(temp);
        Stream<String> inherited = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches("(?s)(-D(?!tarmill\\.|spark\\.|log4j)|-XX:SharedArchiveFile=).*"));
        return Stream.concat(inherited, own)
                .map(option ->
                        '"' + option.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"')
                .toList();
    }

    private void start(String host) throws IOException {
        byte[] key = secret.get().getBytes(UTF_8);
        Path home = Installation.requireHome("a pool");
        Path work = Files.createTempDirectory(
                Files.createDirectories(Request.orTemp(request.scratch())), "tarmill-worker-");
        files = new WorkerFiles(work);
        files.create();
        Files.createSymbolicLink(work.resolve(HOME), home.toAbsolutePath());
        firstStart = firstStart == 0 ? System.currentTimeMillis() : firstStart;

        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "@" + Files.write(work.resolve(JAVA_OPTIONS), javaOptions(home)),
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dlog4j2.configurationFile=" + Installation.LOG_SETTINGS,
                        "-cp",
                        classPath(home.toString()),
                        WorkerMain.class.getName(),
                        master.toString(),
                        host,
                        Integer.toString(request.cores()),
                        work.toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        Map<String, String> env = builder.environment();
        env.put("SPARK_HOME", home.toString());
        env.put("SPARK_SCALA_VERSION", "2.13");
        env.put("SPARK_LOCAL_HOSTNAME", host);
        env.put(WorkerFiles.VARIABLE, work.toString());
        env.put(Place.MOUNT_VARIABLE, workspace.place().location());
        Installation.logFile().ifPresent(file -> env.put(Installation.LOG_VARIABLE, file));
        request.scratch().ifPresent(scratch -> env.put(Assignment.SCRATCH_VARIABLE, scratch.toString()));
        request.gpus().ifPresent(gpus -> env.put(Assignment.GPUS_VARIABLE, gpus));
        process = builder.start();
        OutputStream stdin = process.getOutputStream();
        stdin.write(Base64.getEncoder().encode(key));
        stdin.write('\n');
        stdin.flush();
    }

    /** Ends the grace of the running files. Any thread may call it. */
    void hurry() {
        Optional.ofNullable(files).ifPresent(known -> known.askToLeave(Steering.Halt.AT_ONCE));
    }

    /** Has the executor hand back its work, and waits for that. */
    @Override
    public void close() throws IOException {
        if (process != null) {
            lastBusy();
            process.destroy();
            while (process.isAlive() && requireNonNull(files).isAtWork()) {
                LockSupport.parkNanos(POLL_NANOS);
            }
            process.onExit()
                    .completeOnTimeout(process, FAREWELL_SECONDS, TimeUnit.SECONDS)
                    .join()
                    .destroyForcibly();
            process = null;
        }
        if (files != null) {
            org.apache.commons.io.FileUtils.deleteQuietly(files.folder().toFile());
            files = null;
        }
    }
}
