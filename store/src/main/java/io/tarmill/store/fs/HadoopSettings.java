package io.tarmill.store.fs;

import io.tarmill.store.TarmillException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Works out the Hadoop keys: {@code --conf} wins over the {@code AWS_*} variables, and those over the site files. */
final class HadoopSettings {
    private static final String SPARK_PREFIX = "spark.hadoop.";

    /** Laid over Hadoop's own defaults, but under anything that a site file or the user sets. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem",
            // Reads are exact ranges, which the prefetching stream would only widen.
            "fs.s3a.input.stream.type", "classic",
            "fs.s3a.directory.marker.retention", "keep",
            "fs.s3a.connection.timeout", "60000",
            "ipc.client.rpc-timeout.ms", "120000",
            // Hadoop would close the file systems on Ctrl-C, while finished work is still being saved.
            "fs.automatic.close", "false");

    /** For the first contact, so that a wrong address is reported in seconds. */
    static final Map<String, String> IMPATIENT = Map.of(
            "fs.s3a.attempts.maximum", "1",
            "fs.s3a.retry.limit", "1",
            "fs.s3a.retry.interval", "100ms",
            "fs.s3a.connection.establish.timeout", "3000",
            "ipc.client.connect.max.retries", "1",
            "ipc.client.connect.timeout", "5000",
            "ipc.client.connect.max.retries.on.timeouts", "1",
            "dfs.client.failover.max.attempts", "3");

    private HadoopSettings() {}

    /** All that is set on this machine, so that an executor elsewhere reaches the same storage the same way. */
    static Map<String, String> resolve(Map<String, String> given, Map<String, String> env) {
        Map<String, String> keys = new HashMap<>(siteFiles(env.get("HADOOP_CONF_DIR")));
        Map<String, String> own = new HashMap<>();
        given.forEach((key, value) -> {
            if (key.startsWith(SPARK_PREFIX)) {
                own.put(key.substring(SPARK_PREFIX.length()), value);
            } else if (!key.startsWith("spark.")) {
                own.put(key, value);
            }
        });
        if (!own.containsKey("fs.s3a.access.key")) {
            copy(env, "AWS_ACCESS_KEY_ID", keys, "fs.s3a.access.key");
            copy(env, "AWS_SECRET_ACCESS_KEY", keys, "fs.s3a.secret.key");
            copy(env, "AWS_SESSION_TOKEN", keys, "fs.s3a.session.token");
        }
        copy(env, "AWS_DEFAULT_REGION", keys, "fs.s3a.endpoint.region");
        copy(env, "AWS_REGION", keys, "fs.s3a.endpoint.region");
        copy(env, "AWS_ENDPOINT_URL", keys, "fs.s3a.endpoint");
        copy(env, "AWS_ENDPOINT_URL_S3", keys, "fs.s3a.endpoint");
        keys.putAll(own);
        choosePathStyle(keys);
        return keys;
    }

    static void choosePathStyle(Map<String, String> keys) {
        String endpoint = keys.get("fs.s3a.endpoint");
        if (endpoint != null && !endpoint.contains("amazonaws.com")) {
            keys.putIfAbsent("fs.s3a.path.style.access", "true");
        }
    }

    static Configuration configuration(Map<String, String> keys) {
        Configuration conf = new Configuration();
        DEFAULTS.forEach((key, value) -> {
            if (isDefault(conf, key)) {
                conf.set(key, value);
            }
        });
        keys.forEach(conf::set);
        return conf;
    }

    /** Whether neither the user nor the site has set a key. */
    static boolean isDefault(Configuration conf, String key) {
        String[] sources = conf.getPropertySources(key);
        return sources == null || Arrays.stream(sources).allMatch(source -> source.endsWith("-default.xml"));
    }

    private static Map<String, String> siteFiles(@Nullable String folder) {
        Configuration site = new Configuration(false);
        for (String name : List.of("core-site.xml", "hdfs-site.xml")) {
            if (folder != null && !folder.isEmpty() && Files.isRegularFile(Path.of(folder, name))) {
                site.addResource(
                        new org.apache.hadoop.fs.Path(Path.of(folder, name).toUri()));
            }
        }
        Map<String, String> keys = new HashMap<>();
        try {
            site.forEach(entry -> keys.put(entry.getKey(), entry.getValue()));
        } catch (RuntimeException e) {
            throw TarmillException.usage("cannot read the site files in HADOOP_CONF_DIR (" + folder + "): "
                    + HadoopErrors.firstLine(e) + ". Fix them, or unset the variable.");
        }
        return keys;
    }

    private static void copy(Map<String, String> env, String variable, Map<String, String> keys, String key) {
        String value = env.get(variable);
        if (value != null && !value.isEmpty()) {
            keys.put(key, value);
        }
    }
}
