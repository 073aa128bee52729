package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarmill.testkit.FaultyProxy;
import io.tarmill.testkit.Minio;
import io.tarmill.testkit.Nginx;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources that grow, chains of jobs, and sources on the web, from the command line. */
class SourcesIT extends ShellTestBase {
    private static final String REDUCERS =
            " --stdout n --output s={}.s --output t={}.t" + " --reduce n=sum --reduce s=stats --reduce t=csv";

    @Test
    void afterGrowthChangeAndPruningTheAggregatesAreThoseOfAFreshRun() throws Exception {
        shell.numberedArchive(5);
        shell.write("p.sh", "echo $1 >>" + shell.folder + "/ran; tee $1.s <$1; (echo k,v; tr ' ' , <$1) >$1.t");
        String job = REDUCERS + " -- sh p.sh {}";
        shell.tarmill("run in work" + job).expect(0);
        shell.tarmill("process work --job other --stdout n --reduce n=sum -- cat")
                .expect(0);
        shell.tarmill("aggregate work --job other").expect(0);
        shell.sh("rm ran in/f0001; echo n 200 >in/f0002; touch -d 2001-01-01 in/f0003; echo n 0.5 >in/a");

        assertThat(shell.tarmill("run in work --keep-gone" + job).expect(0).err())
                .contains("gone (--prune withdraws them): 1 (such as f0001)", "job other are those of the inputs as");
        assertThat(shell.lines("ran")).containsExactlyInAnyOrder("a", "f0002");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t213.5\n");
        assertThat(isCurrent("other")).isFalse();

        shell.tarmill("ingest in work --prune").expect(0);
        assertThat(isCurrent("main")).isFalse();
        shell.tarmill("aggregate work").expect(0);
        shell.tarmill("run in work --job other").expect(0);
        shell.tarmill("run in fresh" + job).expect(0);
        shell.sh("for a in jobs/main/aggregate/{n,s,t}; do cmp work/$a fresh/$a; done");
        assertThat(shell.read("work/jobs/other/aggregate/n")).isEqualTo("n\t212.5\n");
        assertThat(List.of(isCurrent("main"), isCurrent("other"))).containsOnly(true);
    }

    @Test
    void aChainFollowsWhatIsRetriedRedoneAndWithdrawnUpstream() throws Exception {
        shell.numberedArchive(3);
        String first = "run in one --max-attempts 1 --prune --stdout out --shell -- 'grep -v 3 {}'";
        String second = "run one two --from main:out --stdout n --reduce n=sum -- cat {}";
        shell.tarmill(first).expect(1);
        assertThat(shell.tarmill("run one two -- cat").expect(2).err()).contains("--from JOB");
        assertThat(shell.tarmill(second).expect(1).err())
                .contains("job main in one is incomplete: 0 pending, 1 failed");
        assertThat(shell.tarmill("ls two").lines()).containsExactly("f0001/out", "f0002/out");

        shell.sh("rm in/f0001; echo n 20 >in/f0002; echo n 400 >in/f0003");
        shell.tarmill(first).expect(0);
        assertThat(shell.tarmill(second).expect(0).err()).doesNotContain("incomplete");
        assertThat(shell.read("two/jobs/main/aggregate/n")).isEqualTo("n\t420\n");

        shell.tarmill("retry one -- cat").expect(0);
        assertThat(shell.tarmill("ingest one two --from main:out").expect(4).err())
                .contains("0 failed, 2 stale");
        assertThat(shell.tarmill("export one loose").expect(0).err()).contains("0 pending and 2 stale");
    }

    @Test
    void aRunWithNoInputsIsRefusedAndSaysWhy() throws Exception {
        shell.numberedArchive(2);
        assertThat(shell.tarmill("run in.tar work --include '*.csv' -- cat")
                        .expect(2)
                        .err())
                .contains("gives no input", "left out (2), such as f0001, f0002");
        shell.sh("mkdir empty");
        assertThat(shell.tarmill("ingest empty other").expect(2).err()).contains("gives no input");
    }

    @Test
    void aSourceThatIsAddedDuringAnotherIngestWaitsItsTurn() throws Exception {
        shell.numberedArchive(2);
        shell.write("more/a", "n 10\n");
        Shell.Started slow =
                shell.startScript("(head -c 1536 in.tar; until [ -e go ]; do sleep 0.1; done; tail -c +1537 in.tar)"
                        + " | $TARMILL ingest - work");
        await().atMost(Shell.PATIENCE)
                .until(() -> !shell.tarmill("ls work").out().isEmpty());
        Shell.Started adding = shell.start(
                "run more work --add --stdout n --reduce n=sum --shell -- 'cat {}; touch " + shell.folder + "/go'");
        slow.end().expect(0);
        adding.end().expect(0);
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t13\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"in.tar", "in.zip"})
    void aRunOverHttpBeginsDuringTheDownloadResumesAfterAKillAndKeepsNoSecret(String archive) throws Exception {
        Programs.require("zip");
        shell.env.put("TARMILL_LOG_LEVEL", "debug");
        shell.sh("mkdir in www; cd in; for n in {101..140}; do (echo n 1; head -c 200k /dev/urandom) >$n; done;"
                + " tar -cf ../www/in.tar *; zip -q ../www/in.zip *");
        try (Nginx nginx = new Nginx(shell.folder.resolve("www"), shell.folder.resolve("nginx"));
                FaultyProxy proxy = new FaultyProxy(nginx.port())) {
            for (int connection = 0; connection < 5; connection++) {
                proxy.next(FaultyProxy.throttle(300_000));
            }
            String address = proxy.url("private/" + archive).replace("//", "//" + Nginx.LOGIN + "@");
            String run = "run '" + address + "?token=" + Nginx.SECRET + "' work --verbose --header 'X-Key: "
                    + Nginx.SECRET + "' --stdout n --reduce n=sum --shell -- 'head -n 1 {}; echo {} >>" + shell.folder
                    + "/ran'";
            Shell.Started killed = shell.start(run);
            shell.awaitLines("ran", 2);
            killed.signal("KILL");
            assertThat(killed.end().err()).doesNotContain(Nginx.SECRET);
            assertThat(shell.status("work").get("inputs").asInt()).isBetween(2, 39);

            proxy.clearFaults();
            assertThat(shell.tarmill(run).expect(0).err()).doesNotContain(Nginx.SECRET);
            assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t40\n");
            assertThat(shell.tarmill(run.replace(archive, "none")).expect(2).err())
                    .contains("404")
                    .doesNotContain(Nginx.SECRET);
        }
        assertThat(shell.sh("grep -rl " + Nginx.SECRET + " work .home || true")).isEmpty();
    }

    @Test
    void httpsNeedsATrustedCertificateForThatHost() throws Exception {
        Programs.require("openssl");
        shell.numberedArchive(3);
        int port = Minio.freePort();
        shell.write("nginx/tls.server", """
                server { listen 127.0.0.1:%d ssl; ssl_certificate cert; ssl_certificate_key key; root %s; }
                """.formatted(port, shell.folder));
        shell.sh("openssl req -x509 -newkey rsa:2048 -nodes -keyout nginx/key -out nginx/cert -subj /CN=localhost"
                + " -addext subjectAltName=DNS:localhost; " + System.getProperty("java.home") + "/bin/keytool"
                + " -importcert -noprompt -file nginx/cert -keystore trusted -storetype jks -storepass unused");
        String run = "run https://localhost:" + port + "/in.tar work --stdout n --reduce n=sum -- cat {}";
        try (Nginx nginx = new Nginx(shell.folder, shell.folder.resolve("nginx"))) {
            assertThat(shell.tarmill(run).expect(3).err()).contains("no trusted connection", "trustStore=FILE");
            shell.env.merge("TARMILL_JAVA_OPTS", " -Djavax.net.ssl.trustStore=trusted", String::concat);
            assertThat(shell.tarmill(run.replace("localhost", "127.0.0.1"))
                            .expect(3)
                            .err())
                    .contains("no trusted connection");
            assertThat(nginx.requests()).isEmpty();
            shell.tarmill(run).expect(0);
        }
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t6\n");
    }

    @Test
    void tryFetchesOnlyTheStartOfALongRange() throws Exception {
        shell.sh("mkdir www; head -c 20M /dev/urandom >www/a; for n in {1..200}; do ln www/a www/$n; done");
        try (Nginx nginx = new Nginx(shell.folder.resolve("www"), shell.folder.resolve("nginx"))) {
            shell.tarmill("try '" + nginx.url("{1..200}") + "' --sample 2 -- true")
                    .expect(0);
            assertThat(nginx.requests()).hasSizeBetween(2, 100);
        }
    }

    @Test
    void aFolderThatTheFirstReleaseReadGrowsWithNothingRunAgain() throws Exception {
        String first = System.getenv("TARMILL_TEST_FIRST_RELEASE");
        Assumptions.assumeTrue(first != null, "skipped: .ci/install-first-release builds 0.1.0 from the git history");
        shell.numberedArchive(3);
        shell.sh("bzip2 in/f0002; tar -cf 1.part -C in f0001; tar -cf 2.part -C in f0003");
        String job = " --stdout n --reduce n=sum --shell -- 'cat {}; echo {} >>" + shell.folder + "/ran'";
        shell.sh(first + "/bin/tarmill run in work" + job + "; " + first + "/bin/tarmill run '*.part' glob" + job);
        shell.sh("rm ran; echo n 30 >in/f0003; echo n 100 >in/new; tar -cf 0.part -C in new");
        shell.tarmill("run in work" + job).expect(0);
        shell.tarmill("run '*.part' glob" + job).expect(0);
        assertThat(shell.lines("ran")).containsExactlyInAnyOrder("f0003", "new", "0.part/new");
        assertThat(shell.read("work/jobs/main/aggregate/n")).isEqualTo("n\t133\n");
        assertThat(shell.read("glob/jobs/main/aggregate/n")).isEqualTo("n\t104\n");
    }

    private boolean isCurrent(String job) throws IOException {
        return Shell.json(shell.read("work/jobs/" + job + "/summary.json"))
                .get("current")
                .asBoolean();
    }
}
