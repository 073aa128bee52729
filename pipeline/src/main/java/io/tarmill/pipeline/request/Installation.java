package io.tarmill.pipeline.request;

import io.tarmill.store.TarmillException;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Where this tarmill's own files are, and where its logs go. */
public final class Installation {
    /** Tells a child JVM where to log. */
    public static final String LOG_VARIABLE = "TARMILL_INTERNAL_LOG";

    public static final String LOG_SETTINGS = "tarmill-log4j2.properties";

    private static final String LOG_PROPERTY = "tarmill.log";
    private static final Duration LOGS_KEPT = Duration.ofDays(14);

    private Installation() {}

    /** The folder with {@code jars/} and {@code conf/}. There is none under spark-submit, or in a user's own JVM. */
    public static Optional<Path> home() {
        return Optional.ofNullable(System.getProperty("tarmill.home")).map(Path::of);
    }

    public static Path requireHome(String forWhat) {
        return home().orElseThrow(() -> TarmillException.usage(forWhat + " needs tarmill's own copy of Spark. Start it"
                + " with bin/tarmill, or set the Java property tarmill.home to the unpacked distribution."));
    }

    /** Whether spark-submit started this JVM, and so has chosen the cluster and shipped the jar. */
    public static boolean isSubmitted() {
        return System.getProperty("spark.master") != null;
    }

    /** Whether this JVM is a driver inside the cluster, whose folder and log file are gone when it ends. */
    public static boolean isInsideCluster() {
        // In its pod, a driver is started by a second spark-submit, in client mode.
        return isStartedByClusterManager() || Boolean.getBoolean("spark.kubernetes.submitInDriver");
    }

    /** Whether YARN or a standalone worker has started this driver. They take an exit code for a crash. */
    public static boolean isStartedByClusterManager() {
        return "cluster".equals(System.getProperty("spark.submit.deployMode"));
    }

    /** The jar that these classes come from. */
    public static String jar() {
        return Installation.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString();
    }

    /** A temporary file. YARN fetches files one by one, so a node starts much sooner from one than from 170. */
    public static Path jarsInOneZip() throws IOException {
        Path jars = requireHome("--master yarn").resolve("jars");
        Path zip = Files.createTempFile("tarmill-jars", ".zip");
        zip.toFile().deleteOnExit();
        try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(zip)));
                DirectoryStream<Path> all = Files.newDirectoryStream(jars, "*.jar")) {
            out.setLevel(Deflater.NO_COMPRESSION);
            for (Path jar : all) {
                out.putNextEntry(new ZipEntry(jars.relativize(jar).toString()));
                Files.copy(jar, out);
            }
        }
        return zip;
    }

    /** The site's Spark defaults. */
    public static Map<String, String> sparkDefaults() throws IOException {
        Properties defaults = new Properties();
        Optional<Path> file =
                home().map(home -> home.resolve("conf/spark-defaults.conf")).filter(Files::isRegularFile);
        if (file.isPresent()) {
            try (BufferedReader in = Files.newBufferedReader(file.get())) {
                defaults.load(in);
            }
        }
        return defaults.stringPropertyNames().stream()
                .collect(Collectors.toMap(
                        key -> key, key -> defaults.getProperty(key, "").strip()));
    }

    /** Sends Spark's and Hadoop's log to a file, unless the user or the cluster has its own plans for it. */
    public static void logToFile() {
        boolean configured = System.getProperty("log4j2.configurationFile") != null
                || System.getProperty("log4j.configurationFile") != null
                || System.getProperty("log4j.configuration") != null;
        if (configured || isInsideCluster()) {
            return;
        }
        long now = Instant.now().getEpochSecond();
        // In a container, the home may be a folder that this user cannot write to.
        boolean inHome =
                Files.isWritable(userFolder()) || Files.isWritable(userFolder().resolveSibling(""));
        String start = inHome ? logFolder() + "/" : System.getProperty("java.io.tmpdir") + "/tarmill-";
        System.setProperty(
                LOG_PROPERTY, start + now + "-" + ProcessHandle.current().pid() + ".log");
        System.setProperty("log4j2.configurationFile", LOG_SETTINGS);
        // Or it would remark on stderr if one thread logs while another sets up the logging.
        System.setProperty("slf4j.internal.verbosity", "ERROR");
        if (isSubmitted()) {
            // spark-submit has set up the logging already, and Spark 4 does so again when it first logs.
            org.apache.spark.util.Utils$.MODULE$.initializeLogIfNecessary(false, true);
            URI settings = URI.create(String.valueOf(Installation.class.getResource("/" + LOG_SETTINGS)));
            org.apache.logging.log4j.core.config.Configurator.reconfigure(settings);
        }
    }

    /** The file that Spark logs to. It is made when there is something to say. */
    public static Optional<String> logFile() {
        return Optional.ofNullable(System.getProperty(LOG_PROPERTY));
    }

    public static void deleteOldLogs() {
        long limit = System.currentTimeMillis() - LOGS_KEPT.toMillis();
        File[] old =
                logFolder().toFile().listFiles(file -> file.getName().endsWith(".log") && file.lastModified() < limit);
        if (old != null && logFile().isPresent()) {
            Arrays.stream(old).forEach(File::delete);
        }
    }

    /** {@code ~/.tarmill}, going by {@code $HOME} as the shell does. */
    public static Path userFolder() {
        return Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".tarmill");
    }

    private static Path logFolder() {
        return userFolder().resolve("logs");
    }
}
