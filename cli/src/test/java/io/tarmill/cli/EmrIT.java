package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.workspace.Workspace;
import io.tarmill.testkit.Minio;
import io.tarmill.testkit.Programs;
import io.tarmill.text.ShellWords;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;

/** The scripts in conf/emr, with the real AWS CLI. This test plays EMR: it does on a stand-in node what was asked. */
class EmrIT extends ShellTestBase {
    private static final String SCRIPTS = "'" + Shell.HOME + "'/conf/emr/";

    private final List<JsonNode> requests = new CopyOnWriteArrayList<>();

    @Test
    @Slow
    void theBootstrapAndTheStepThatAreSentToEmrRunTheExample() throws Exception {
        Path aws = Programs.require("aws");
        Programs.requireThat("Python's venv and pip", "python3 -c 'import venv, ensurepip'");
        SparkRelease.SPARK3.home();
        HttpServer emr = recordingServer();
        try (Minio minio = new Minio(shell.folder.resolve("minio"))) {
            aimAtLoopback(aws, minio, emr);
            FiveOutputs.copyTo(shell);
            writeRequirements();

            assertThat(shell.sh("REQUIREMENTS=requirements.txt " + SCRIPTS + "create-cluster.sh '"
                            + DistributionIT.ARCHIVE + "' s3://bucket/tarmill"))
                    .isEqualTo("j-1\n");
            JsonNode cluster = requests.get(0);
            assertThat(cluster.at("/ManagedScalingPolicy/ComputeLimits/MaximumCapacityUnits")
                            .asInt())
                    .isGreaterThan(1);

            JsonNode action = cluster.at("/BootstrapActions/0/ScriptBootstrapAction");
            String bootstrap = "bash bootstrap.sh " + words(action.get("Args")) + " --prefix node";
            shell.sh("aws s3 cp " + action.get("Path").asText() + " . && " + bootstrap + " && " + bootstrap);
            assertThat(shell.sh("node/lib/tarmill-python/bin/python3 -m greeting"))
                    .isEqualTo("hello\n");
            assertThat(shell.sh("node/bin/tarmill --version")).contains("tarmill");

            String odd = "{{a}} `b` \\\\ $c é }}";
            shell.sh("mkdir up && mv sample.tar.bz2 analyse.py five-outputs.args up && aws s3 sync up s3://bucket && "
                    + SCRIPTS + "add-step.sh j-1 s3://bucket/analyse.py,s3://bucket/five-outputs.args"
                    + " run s3://bucket/sample.tar.bz2 s3://bucket/work --max-executors 1 --env "
                    + ShellWords.quote("ODD=" + odd) + FiveOutputs.JOB);
            JsonNode step = requests.get(requests.size() - 1).at("/Steps/0/HadoopJarStep");
            runStep(step, cluster.at("/Configurations/0/Properties"), minio);

            FiveOutputs.assertSameAsLocal(shell, "s3://bucket/work", minio.conf());
            JobSpec spec = Workspace.open(Storage.at("s3://bucket/work", minio.conf()))
                    .job("main")
                    .spec()
                    .orElseThrow();
            assertThat(spec.recipe().env()).containsEntry("ODD", odd);
        } finally {
            emr.stop(0);
        }
    }

    @Test
    void aDistributionWithAnotherChecksumIsNotInstalled() throws Exception {
        shell.sh("head -c 100000 '" + DistributionIT.ARCHIVE + "' >cut.tar.gz");

        Shell.Ended ended = shell.startScript(SCRIPTS + "bootstrap.sh cut.tar.gz $(sha256sum <'"
                        + DistributionIT.ARCHIVE + "' | cut -c -64) --prefix node")
                .end();

        assertThat(ended.expect(1).err()).contains("has the SHA-256", "Nothing was installed");
        assertThat(shell.sh("find node -mindepth 2")).isEmpty();
    }

    private void runStep(JsonNode step, JsonNode sparkDefaults, Minio minio) throws Exception {
        assertThat(step.get("Jar").asText()).isEqualTo("command-runner.jar");
        // EMR has its own ways to S3, and its own copy of the S3 jars.
        StringBuilder defaults = new StringBuilder("spark.hadoop.fs.s3.impl org.apache.hadoop.fs.s3a.S3AFileSystem\n");
        minio.conf().forEach((key, value) -> defaults.append("spark.hadoop." + key + " " + value + "\n"));
        sparkDefaults
                .properties()
                .forEach(key ->
                        defaults.append(key.getKey() + " " + key.getValue().asText() + "\n"));
        shell.write("emr.conf", defaults.toString());
        String line = words(step.get("Args")).replace("/usr/local/", "node/");
        assertThat(line).startsWith("spark-submit ");
        try (MiniHadoop hadoop = new MiniHadoop(shell.folder.resolve("hadoop"))) {
            shell.env.put("HADOOP_CONF_DIR", hadoop.site.toString());
            shell.env.put("SPARK_DIST_CLASSPATH", SparkRelease.SPARK3.home() + "/s3-jars/*");
            shell.sh(SparkRelease.SPARK3.submit() + "--properties-file emr.conf"
                    + line.substring("spark-submit".length()));
        }
    }

    private HttpServer recordingServer() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.add(Shell.json(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            byte[] answer = "{\"JobFlowId\": \"j-1\", \"StepIds\": [\"s-1\"]}".getBytes(UTF_8);
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        server.start();
        return server;
    }

    /** By a wrapper, since older releases of the CLI ignore AWS_ENDPOINT_URL and would call Amazon. */
    private void aimAtLoopback(Path aws, Minio minio, HttpServer emr) throws Exception {
        shell.write("bin/aws", """
                        #!/bin/sh
                        if [ "$1" = s3 ]; then endpoint=%s; else endpoint=http://127.0.0.1:%d; fi
                        export AWS_ACCESS_KEY_ID=%s AWS_SECRET_ACCESS_KEY=%s AWS_DEFAULT_REGION=us-east-1
                        exec '%s' --endpoint-url $endpoint "$@"
                        """.formatted(
                                minio.conf().get("fs.s3a.endpoint"),
                                emr.getAddress().getPort(),
                                Minio.ACCESS_KEY,
                                Minio.SECRET_KEY,
                                aws))
                .toFile()
                .setExecutable(true);
        shell.env.put("PATH", shell.folder.resolve("bin") + ":" + System.getenv("PATH"));
    }

    /** A package of our own, so that pip needs no index. */
    private void writeRequirements() throws Exception {
        String about = "greeting-1.dist-info/";
        shell.write("wheel/greeting.py", "print('hello')\n");
        shell.write("wheel/" + about + "METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n");
        shell.write("wheel/" + about + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
        shell.write("wheel/" + about + "RECORD", "");
        shell.sh("cd wheel && python3 -m zipfile -c ../greeting-1-py3-none-any.whl *");
        shell.write("requirements.txt", "--no-index\n" + shell.folder.resolve("greeting-1-py3-none-any.whl") + "\n");
    }

    private static String words(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false)
                .map(word -> ShellWords.quote(word.asText()))
                .collect(Collectors.joining(" "));
    }
}
