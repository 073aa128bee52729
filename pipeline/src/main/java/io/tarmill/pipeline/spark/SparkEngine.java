package io.tarmill.pipeline.spark;

import static java.util.Objects.requireNonNull;

import io.tarmill.engine.Driver;
import io.tarmill.engine.Engine;
import io.tarmill.engine.Submitted;
import io.tarmill.pipeline.pool.PoolSecret;
import io.tarmill.pipeline.pool.Standalone;
import io.tarmill.pipeline.pool.WorkerProcess;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.PoolAddress;
import io.tarmill.pipeline.request.Request;
import io.tarmill.pipeline.request.WorkerRequest;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.SystemUser;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.JobSpec;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;

/** Spark for one command: on this machine, in a pool of our own, or on a cluster. */
public final class SparkEngine implements Engine {
    private static final AtomicBoolean IN_USE = new AtomicBoolean();

    private final EngineRequest request;
    private final Storage workspace;
    private final Observer observer;
    private final @Nullable PoolAddress pool;
    private final int slotsHere;
    private final int coresLent;
    private final ScheduledExecutorService keeper = Executors.newSingleThreadScheduledExecutor(Threads.named("pool"));
    private volatile @Nullable SparkJobs spark;

    private @Nullable SparkConf settings;

    private @Nullable Runnable stopMaster;
    private @Nullable WorkerProcess ownWorker;

    /** Checks the request; nothing is started. */
    public SparkEngine(
            EngineRequest request, Storage workspace, JobSpec.Limits limits, int slotsHere, Observer observer)
            throws IOException {
        this.request = request;
        this.workspace = workspace;
        this.observer = observer;
        this.slotsHere = slotsHere;
        coresLent = slotsHere * limits.cpusPerFile();
        Optional<String> option = request.pool();
        pool = option.isPresent() ? PoolAddress.toListenOn(option.get()) : null;
        if (pool != null) {
            Installation.requireHome("--pool");
            String secret = PoolSecret.readOrMake(PoolSecret.file(request.secretFile()));
            settings = SparkSettings.pool(request, pool, option.orElse("").contains(":"), secret, limits);
        } else if (!request.isAlone()) {
            settings = clusterSettings(request, limits);
        }
        if (IN_USE.getAndSet(true)) {
            throw TarmillException.usage("another run is going in this JVM, which can have only one Spark context."
                    + " Wait for it, or use another process.");
        }
    }

    private static SparkConf clusterSettings(EngineRequest request, JobSpec.Limits limits) throws IOException {
        if (!Installation.isSubmitted() && !request.master().matches("spark://.+:\\d+|yarn")) {
            throw Request.refusal(Flag.MASTER, request.master(), "spark://HOST:PORT, yarn, local[N] or threads");
        }
        try {
            return SparkSettings.cluster(request, limits);
        } catch (IllegalArgumentException e) {
            throw TarmillException.usage("a Spark key has a wrong value: " + e.getMessage());
        }
    }

    public @Nullable String poolAddress() {
        return pool == null ? null : pool.toString();
    }

    public String noExecutorHint(JobAddress address) {
        if (pool != null) {
            return "Start `" + address.command("worker") + "` on a machine that can reach " + pool
                    + " and has the same secret file, with at least --cpus-per-file cores.";
        }
        return request.isAlone()
                ? "Spark is starting."
                : "The cluster may be full, or have no machine with the cores and memory that an executor asks for ("
                        + requireNonNull(settings).get("spark.executor.memory", "1g")
                        + "), or be unable to reach this driver.";
    }

    @Override
    public <T> Submitted<T> submit(Lane lane, Task<T> task, List<Joined> preferred) {
        start();
        return requireNonNull(spark).submit(lane, task, preferred);
    }

    @Override
    public List<Submitted<?>> submitCopies(Lane lane, Task<?> task, int copies) {
        start();
        return requireNonNull(spark).submitCopies(lane, task, copies);
    }

    @Override
    public void connect(Driver driver) {
        EnginePlugin.ROSTER.connect(driver);
    }

    @Override
    public List<Joined> executors() {
        return EnginePlugin.ROSTER.executors();
    }

    @Override
    public synchronized void start() {
        if (spark == null) {
            Installation.deleteOldLogs();
            SystemUser.logInToHadoop();
            observer.detail("starting Spark"
                    + Installation.logFile().map(file -> "; it logs to " + file).orElse(""));
            try {
                prepare(conf());
                spark = new SparkJobs(new JavaSparkContext(conf()));
            } catch (TarmillException e) {
                throw e;
            } catch (Exception e) {
                String why = Words.firstLine(String.valueOf(e.getMessage()));
                String log = Installation.logFile()
                        .map(file -> ". Its log is " + file)
                        .orElse("");
                throw TarmillException.storage("Spark did not start: " + why + log, e);
            }
        }
    }

    @Override
    public synchronized void close() throws IOException {
        try {
            keeper.shutdown();
            if (spark != null) {
                spark.stop();
            }
            if (ownWorker != null) {
                synchronized (keeper) {
                    ownWorker.close();
                }
            }
            if (stopMaster != null) {
                stopMaster.run();
            }
        } finally {
            EnginePlugin.ROSTER.clear();
            IN_USE.set(false);
        }
    }

    @Override
    public boolean isStarted() {
        return spark != null;
    }

    /** Those for this machine alone are made late: they load Spark, which a run with nothing to do never needs. */
    private SparkConf conf() throws IOException {
        if (settings == null) {
            settings = SparkSettings.local(request, slotsHere);
        }
        return settings;
    }

    private void prepare(SparkConf conf) {
        if (pool != null) {
            startPool(pool, conf);
        } else if (!request.isAlone() && !Installation.isSubmitted()) {
            PoolAddress.parse(request.master())
                    .filter(address -> address.port() > 0)
                    .ifPresent(address -> checkReachable(address, conf));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // keep() reports its own failures.
    private void startPool(PoolAddress address, SparkConf conf) {
        stopMaster = Standalone.startMaster(address, conf.get("spark.authenticate.secret"));
        if (coresLent > 0) {
            WorkerRequest own = new WorkerRequest(
                    coresLent, Long.MAX_VALUE, request.secretFile(), request.scratch(), request.gpus());
            WorkerProcess worker =
                    new WorkerProcess(address, own, workspace, () -> conf.get("spark.authenticate.secret"));
            ownWorker = worker;
            keeper.scheduleWithFixedDelay(() -> keep(worker), 0, 1, TimeUnit.SECONDS);
        }
    }

    private void keep(WorkerProcess worker) {
        synchronized (keeper) {
            try {
                if (!keeper.isShutdown()) {
                    worker.keepRunning();
                }
            } catch (IOException | RuntimeException e) {
                observer.note("this machine cannot join its own pool: " + e.getMessage());
                keeper.shutdown();
            }
        }
    }

    private static void checkReachable(PoolAddress address, SparkConf conf) {
        String host = address.routeFromHere()
                .orElseThrow(() -> TarmillException.storage(
                        "cannot reach the Spark master at " + address + ". Check --master, and that it is running."));
        conf.setIfMissing("spark.driver.host", host);
        if (Installation.home().isPresent() && !Standalone.isAdmitted(address, host, conf)) {
            throw TarmillException.storage("the Spark master at " + address + " turned this driver away. Give its"
                    + " secret with --secret-file. If it is not Spark "
                    + org.apache.spark.package$.MODULE$.SPARK_VERSION()
                    + ", set SPARK_HOME to its own Spark, or use its spark-submit.");
        }
    }
}
