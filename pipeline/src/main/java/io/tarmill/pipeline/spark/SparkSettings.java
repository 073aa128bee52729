package io.tarmill.pipeline.spark;

import io.tarmill.pipeline.pool.PoolSecret;
import io.tarmill.pipeline.pool.WorkerProcess;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Installation;
import io.tarmill.pipeline.request.PoolAddress;
import io.tarmill.store.TarmillException;
import io.tarmill.store.job.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;

/** The Spark keys for each place to run. What the user, the site or spark-submit has set wins over these defaults. */
final class SparkSettings {
    private static final String ENABLED = "spark.dynamicAllocation.enabled";
    private static final long MEGABYTE = 1 << 20;

    /**
     * Spark's history of tens of thousands of tiny jobs is of no use to anybody, and takes memory. But it drops the
     * events that do not fit its queue, and those tell of lost executors; each slot can cause ten at once.
     */
    private static final Map<String, String> COMMON = Map.of(
            "spark.scheduler.mode", "FAIR",
            "spark.ui.showConsoleProgress", "false",
            "spark.ui.retainedJobs", "100",
            "spark.ui.retainedStages", "100",
            "spark.ui.retainedTasks", "1000",
            "spark.task.maxFailures", "8",
            "spark.scheduler.listenerbus.eventqueue.capacity", "200000",
            "spark.executorEnv.LC_ALL", "C.UTF-8");

    /** What only costs time at the start where no data leaves the JVM. */
    private static final Map<String, String> UNUSED_ALONE = Map.of(
            "spark.ui.enabled",
            "false",
            "spark.metrics.staticSources.enabled",
            "false",
            "spark.metrics.executorMetricsSource.enabled",
            "false",
            "spark.metrics.appStatusSource.enabled",
            "false",
            "spark.broadcast.compress",
            "false",
            "spark.diskStore.subDirectories",
            "1",
            "spark.io.mode.default",
            "NIO");

    private SparkSettings() {}

    private static SparkConf base(EngineRequest request) throws IOException {
        if (!Installation.isSubmitted() && (request.master().isEmpty() || request.isAlone())) {
            // Spark's first class would look up this machine's name, which may be slow or fail.
            org.apache.spark.util.Utils.setCustomHostname("localhost");
        }
        SparkConf conf = new SparkConf();
        request.conf().forEach(conf::set);
        Installation.sparkDefaults().forEach(conf::setIfMissing);
        COMMON.forEach(conf::setIfMissing);
        String plugins = conf.get("spark.plugins", "");
        // Without --name, spark-submit names the application after its main class.
        String given = conf.get("spark.app.name", "io.tarmill.");
        return conf.setAppName(given.startsWith("io.tarmill.") ? "tarmill " + request.job() : given)
                .set("spark.plugins", EnginePlugin.class.getName() + (plugins.isEmpty() ? "" : "," + plugins))
                // A second copy of a task would only ask for a slice of its own.
                .set("spark.speculation", "false");
    }

    static SparkConf local(EngineRequest request, int slots) throws IOException {
        SparkConf conf = base(request)
                .setMaster("local[" + slots + "]")
                .set("spark.task.cpus", "1")
                .set(ENABLED, "false")
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.driver.bindAddress", "127.0.0.1");
        UNUSED_ALONE.forEach(conf::setIfMissing);
        return conf;
    }

    /** With {@code fixedPorts}, a firewall needs the master's port and those just above it. */
    static SparkConf pool(
            EngineRequest request, PoolAddress master, boolean fixedPorts, String secret, JobSpec.Limits limits)
            throws IOException {
        SparkConf conf = base(request);
        PoolSecret.protect(conf, secret)
                .setMaster(master.url())
                .set("spark.task.cpus", Integer.toString(limits.cpusPerFile()))
                .set(ENABLED, "false")
                .set("spark.driver.host", master.host())
                .setIfMissing("spark.ui.enabled", "false")
                .setIfMissing("spark.executor.memory", "2g")
                .set("spark.executorEnv.SPARK_SCALA_VERSION", "2.13")
                .setIfMissing(
                        "spark.executor.defaultJavaOptions",
                        // Spark's start-up code is not worth the optimising compiler's time, so that waits for hotter
                        // code.
                        "-XX:+UseSerialGC -Xms256m -XX:Tier4InvocationThreshold=50000"
                                + " -XX:Tier4MinInvocationThreshold=10000"
                                + " -XX:Tier4CompileThreshold=150000 -Dlog4j2.configurationFile="
                                + Installation.LOG_SETTINGS);
        // An executor starts two folders below its worker's, where Java finds that machine's own settings.
        conf.set(
                "spark.executor.defaultJavaOptions",
                "@../../" + WorkerProcess.JAVA_OPTIONS + " " + conf.get("spark.executor.defaultJavaOptions"));
        conf.setIfMissing("spark.executor.extraClassPath", WorkerProcess.classPath("../../" + WorkerProcess.HOME));
        // A worker's own launcher has seen to the locale, and remembers the user's.
        conf.remove("spark.executorEnv.LC_ALL");
        if (fixedPorts) {
            conf.setIfMissing("spark.driver.port", Integer.toString(master.port() + 1))
                    .setIfMissing("spark.blockManager.port", Integer.toString(master.port() + 2));
        }
        return conf;
    }

    static SparkConf cluster(EngineRequest request, JobSpec.Limits limits) throws IOException {
        SparkConf conf = base(request);
        String master = request.master();
        // --num-executors asks for a fixed number.
        boolean fixed = conf.contains("spark.executor.instances")
                && request.minExecutors().isEmpty()
                && request.maxExecutors().isEmpty();
        conf.setMaster(master)
                .set("spark.task.cpus", Integer.toString(limits.cpusPerFile()))
                .setIfMissing(ENABLED, Boolean.toString(!fixed))
                .setIfMissing("spark.executorEnv.TARMILL_USER_LC_ALL", "")
                // A file that kills executors must not end the application before it has been found.
                .setIfMissing("spark.executor.maxNumFailures", "1000");
        if (!conf.getBoolean("spark.shuffle.service.enabled", false)) {
            conf.setIfMissing("spark.dynamicAllocation.shuffleTracking.enabled", "true");
        }
        request.minExecutors().ifPresent(count -> conf.set("spark.dynamicAllocation.minExecutors", count.toString()));
        request.maxExecutors().ifPresent(count -> conf.set("spark.dynamicAllocation.maxExecutors", count.toString()));
        if (request.secretFile().isPresent()) {
            conf.set("spark.authenticate", "true")
                    .set(
                            "spark.authenticate.secret",
                            PoolSecret.read(request.secretFile().get()));
        }
        // On a standalone cluster an executor takes all cores of its worker, so machines of any size are used whole.
        if (!master.startsWith("spark://")) {
            int cores = Math.max(conf.getInt("spark.executor.cores", 1), limits.cpusPerFile());
            conf.set("spark.executor.cores", Integer.toString(cores));
            if (limits.memoryPerFile() > 0) {
                long programs = Math.max(
                                cores / limits.cpusPerFile() * limits.memoryPerFile(),
                                limits.adapting().mostMemory())
                        / MEGABYTE;
                conf.setIfMissing("spark.executor.memoryOverhead", (programs + 512) + "m");
            }
        }
        if (!Installation.isSubmitted()) {
            ownJars(conf, master);
        }
        return conf;
    }

    /** What spark-submit would have seen to. */
    private static void ownJars(SparkConf conf, String master) throws IOException {
        conf.setIfMissing("spark.ui.enabled", "false");
        if (master.equals("yarn")) {
            yarnSite().forEach(key -> conf.setIfMissing("spark.hadoop." + key.getKey(), key.getValue()));
            if (!conf.contains("spark.yarn.jars") && !conf.contains("spark.yarn.archive")) {
                conf.set(
                        "spark.yarn.archive",
                        Installation.jarsInOneZip().toUri().toString());
            }
        } else {
            conf.setIfMissing("spark.jars", Installation.jar());
        }
    }

    /** The cluster's site files, which are not on this JVM's class path. */
    private static Configuration yarnSite() {
        List<Path> files = Stream.of("HADOOP_CONF_DIR", "YARN_CONF_DIR")
                .map(System::getenv)
                .filter(Objects::nonNull)
                .flatMap(folder -> Stream.of("core", "hdfs", "yarn").map(part -> Path.of(folder, part + "-site.xml")))
                .filter(Files::isRegularFile)
                .toList();
        if (files.stream().noneMatch(file -> file.endsWith("yarn-site.xml"))) {
            throw TarmillException.usage("--master yarn needs HADOOP_CONF_DIR, the folder of yarn-site.xml.");
        }
        Configuration site = new Configuration(false);
        files.forEach(file -> site.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
        return site;
    }
}
