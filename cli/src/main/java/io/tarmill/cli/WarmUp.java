package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.tarmill.pipeline.pool.Standalone;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A tiny run, from which the launcher has the JVM record the classes that tarmill loads. Starting from that record
 * takes about half the time.
 */
final class WarmUp {
    private WarmUp() {}

    /** The arguments are an empty folder, and a word that holds "spark" or "s3" if those classes are wanted too. */
    public static void main(String[] args) throws IOException {
        try {
            exercise(args);
        } finally {
            // Whatever went wrong, no thread may keep the launcher waiting.
            System.exit(0);
        }
    }

    private static void exercise(String[] args) throws IOException {
        Path source = Files.createDirectories(Path.of(args[0], "source"));
        Files.writeString(source.resolve("a"), "words 1\n");
        Files.writeString(source.resolve("b"), "no number\n");
        String work = Path.of(args[0], "work").toString();
        System.setProperty("tarmill.log", Path.of(args[0], "log").toString());
        System.setProperty("log4j2.configurationFile", "tarmill-log4j2.properties");
        Terminal terminal = new Terminal();
        String master = args[1].contains("spark") ? "local[*]" : "threads";
        for (List<String> line : List.of(
                List.of(
                        "run",
                        source.toString(),
                        work,
                        "--master",
                        master,
                        "--stdout",
                        "n",
                        "--reduce",
                        "n=sum",
                        "--",
                        "cat"),
                List.of("status", work),
                List.of("ls", work, "--json"))) {
            new Actions(Invocation.parse(line), terminal).perform();
        }
        if (args[1].contains("spark")) {
            Standalone.connectToOwnMaster();
        }
        if (args[1].contains("s3")) {
            askAnEmptyBucket();
        }
    }

    /**
     * The bucket is a stand-in on loopback, so that no credentials are looked for and nothing leaves the machine. The
     * site's files are left out, since their keys could lead the client away from it.
     */
    private static void askAnEmptyBucket() throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", request -> {
            byte[] listing = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>".getBytes(UTF_8);
            if (request.getRequestMethod().equals("GET")) {
                request.sendResponseHeaders(200, listing.length);
                request.getResponseBody().write(listing);
            } else {
                request.sendResponseHeaders(404, -1);
            }
            request.close();
        });
        server.start();
        Storage bucket = Storage.isolatedAt(
                "s3a://warm-up/work",
                Map.of(
                        "fs.s3a.endpoint",
                                "http://127.0.0.1:" + server.getAddress().getPort(),
                        "fs.s3a.endpoint.region", "us-east-1",
                        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                        "fs.s3a.access.key", "none",
                        "fs.s3a.secret.key", "none"));
        bucket.stat("absent");
        bucket.list("absent");
    }
}
