package io.tarmill.testkit;

import java.io.IOException;
import java.net.BindException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** A real S3 server on loopback, with one bucket. */
public final class Minio implements AutoCloseable {
    public static final String BUCKET = "bucket";
    public static final String ACCESS_KEY = "tarmill-test";
    public static final String SECRET_KEY = "tarmill-test-secret-key";

    private final Process server;
    private final String endpoint;

    /** Starts the server with its data in {@code folder}, and waits until it answers. */
    public Minio(Path folder) throws IOException, InterruptedException {
        Path data = folder.resolve("data");
        Files.createDirectories(data.resolve(BUCKET));
        String address = "127.0.0.1:" + freePort();
        endpoint = "http://" + address;
        ProcessBuilder builder = new ProcessBuilder(
                        Programs.require("minio").toString(),
                        "--certs-dir",
                        folder.resolve("certs").toString(),
                        "server",
                        "--address",
                        address,
                        data.toString())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("minio.log").toFile());
        builder.environment()
                .putAll(Map.of(
                        "MINIO_UPDATE",
                        "off",
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_ROOT_USER",
                        ACCESS_KEY,
                        "MINIO_ROOT_PASSWORD",
                        SECRET_KEY));
        server = builder.start();
        for (int tries = 0; !ready(); tries++) {
            if (tries == 600 || !server.isAlive()) {
                close();
                throw new IOException("MinIO did not start: " + Files.readString(folder.resolve("minio.log")));
            }
            Thread.sleep(100);
        }
    }

    /** A loopback port on which nothing listens. It lies below those that the kernel gives to connections. */
    public static int freePort() throws IOException {
        while (true) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 32_000);
            try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (BindException taken) {
                // Another is drawn.
            }
        }
    }

    /** The Hadoop keys that reach this server, and never the default credential chain. */
    public Map<String, String> conf() {
        return Map.of(
                "fs.s3a.endpoint",
                endpoint,
                "fs.s3a.endpoint.region",
                "us-east-1",
                "fs.s3a.path.style.access",
                "true",
                "fs.s3a.access.key",
                ACCESS_KEY,
                "fs.s3a.secret.key",
                SECRET_KEY,
                "fs.s3a.aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
    }

    private boolean ready() {
        try {
            HttpURLConnection health = (HttpURLConnection)
                    URI.create(endpoint + "/minio/health/cluster").toURL().openConnection();
            return health.getResponseCode() == 200;
        } catch (IOException notYet) {
            return false;
        }
    }

    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
    }
}
