package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarmill.testkit.Nginx;
import io.tarmill.testkit.Programs;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The source is read by real executors, from a server that throttles each connection. */
class PoolIngestIT extends ShellTestBase {
    private static final String POOL = " --pool 127.0.0.1 --slots 0 ";

    /** 600 files of 100 kB that hardly compress, and their checksums in {@code expected}. */
    private void source() throws Exception {
        Programs.require("lbzip2");
        Random random = new Random(18);
        Files.createDirectories(shell.folder.resolve("in"));
        byte[] noise = new byte[100_000];
        for (int i = 0; i < 600; i++) {
            random.nextBytes(noise);
            Files.write(shell.folder.resolve("in/f%04d".formatted(i)), noise);
        }
        shell.sh("mkdir www; cd in; tar -cf - f* | lbzip2 >../www/a.tar.bz2; cksum f* >../expected");
    }

    private long ingestedBytes() throws Exception {
        return shell.status("work").get("machines").findValues("ingestedBytes").stream()
                .mapToLong(JsonNode::asLong)
                .sum();
    }

    @Test
    void namesNumbersAndAggregatesAreThoseOfOneMachineWhoeverDies() throws Exception {
        source();
        try (Nginx nginx = new Nginx(shell.folder.resolve("www"), shell.folder.resolve("nginx"))) {
            String line =
                    "run " + nginx.url("slow/a.tar.bz2") + " work" + POOL + "--stdout n --reduce n=concat -- cksum";
            Shell.Started doomed = shell.start("worker work --cores 2");
            Shell.Started run = shell.start(line);
            run.awaitErr("the pool is at");
            await().atMost(Shell.PATIENCE).pollInterval(Duration.ofSeconds(1)).until(() -> ingestedBytes() > 0);
            doomed.signal("KILL");
            int inputs = shell.status("work").get("inputs").asInt();
            await().atMost(Shell.PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> shell.status("work").get("inputs").asInt() > inputs + 40);
            run.signal("KILL");
            assertThat(shell.status("work").get("ingestComplete").asBoolean()).isFalse();
            shell.start("worker work --cores 4");
            shell.tarmill(line).expect(0);
        }
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo(shell.read("expected"));
        shell.tarmill("verify work").expect(0);
    }

    @Test
    @Slow
    void ingestLaunchesItsOwnWorkersAndSharesParts() throws Exception {
        source();
        shell.sh("cd in; for n in {10..59}; do tar -czf ../www/$n.tgz f0$n?; done");
        try (Nginx nginx = new Nginx(shell.folder.resolve("www"), shell.folder.resolve("nginx"))) {
            String source = "'" + nginx.url("slow/{10..59}.tgz") + "' ";
            Shell.Started ingest = shell.start("ingest " + source + "work" + POOL
                    + "--launch env --connections 2 --header 'X-Token: " + Nginx.SECRET + "'");
            ingest.awaitErr("the pool is at");
            await().atMost(Shell.PATIENCE).pollInterval(Duration.ofSeconds(1)).until(() -> ingestedBytes() > 0);
            ingest.end().expect(0);
            assertThat(nginx.requests()).allMatch(request -> request.contains("token=" + Nginx.SECRET));
            shell.tarmill("ingest '" + nginx.url("{10..59}.tgz") + "' alone").expect(0);
        }
        assertThat(shell.tarmill("ls work --json").out())
                .isEqualTo(shell.tarmill("ls alone --json").out())
                .hasLineCount(500);
        assertThat(shell.status("work").get("workers").get("running").asInt()).isZero();
        shell.tarmill("verify work").expect(0);
    }

    @Test
    @Slow
    void aSparkWithAnotherScalaSharesTheReadingToo() throws Exception {
        source();
        String master = SparkRelease.SPARK3.startStandalone(shell, 2, "");
        try (Nginx nginx = new Nginx(shell.folder.resolve("www"), shell.folder.resolve("nginx"))) {
            Shell.Started run = shell.startScript(SparkRelease.SPARK3.submit() + "--master " + master + " '"
                    + Shell.TARGET.resolve("tarmill.jar") + "' run " + nginx.url("slow/a.tar.bz2") + " work -- true");
            await().atMost(Shell.PATIENCE)
                    .pollInterval(Duration.ofSeconds(2))
                    .until(() -> Files.exists(shell.folder.resolve("work/tarmill.json")) && ingestedBytes() > 0);
            assertThat(run.err()).doesNotContain("alone");
        }
    }
}
