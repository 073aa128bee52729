package io.tarmill.ingest.run;

import static io.tarmill.source.listing.SourceOptions.Switch.LIST;
import static io.tarmill.source.listing.SourceOptions.Switch.PRUNE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.source.file.RetryTimes;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.TarmillException;
import io.tarmill.testkit.FaultyProxy;
import io.tarmill.testkit.Minio;
import io.tarmill.testkit.Nginx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sources on a real web server, behind a proxy that spoils connections. */
class WebTest extends WorkTest {
    private static final Map<String, String> FILES = Tar.files(40, 20_000);
    private static final RetryTimes SHORT = new RetryTimes(Duration.ofSeconds(2), Duration.ofMillis(1));

    private final Map<String, String> env = new HashMap<>();
    private final List<String> headers = new ArrayList<>();
    private Nginx nginx;
    private FaultyProxy proxy;

    @BeforeEach
    void startServers() throws Exception {
        nginx = new Nginx(folder.resolve("www"), folder.resolve("nginx"));
        proxy = new FaultyProxy(nginx.port());
        env.put("HOME", folder.toString());
        publish("a.tar.bz2", Tar.compress("bz2", Tar.of(FILES).end()));
    }

    @AfterEach
    void stopServers() throws IOException {
        IOUtils.close(proxy == null ? null : proxy::close, nginx == null ? null : nginx::close);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "noranges/", "chunked/"})
    void aDownloadOutlastsDropsStallsAndABusyServer(String manner) throws IOException {
        proxy.next(
                FaultyProxy.answer("503 Busy"),
                FaultyProxy.drop(0),
                FaultyProxy.drop(100),
                FaultyProxy.drop(150_000),
                FaultyProxy.stall(200_000),
                FaultyProxy.answer("500 Oops"),
                FaultyProxy.drop(100),
                FaultyProxy.throttle(2_000_000));
        assertThat(fetch(proxy.url(manner + "a.tar.bz2")).files()).containsExactlyEntriesOf(FILES);
        assertThat(proxy.hasFaultsLeft()).isFalse();
        assertThat(String.join("\n", nginx.requests()).matches("(?s).*range=bytes=[1-9]\\d+- if=\\\\x22.*"))
                .isEqualTo(manner.isEmpty());
        assertThat(nginx.requests()).allMatch(request -> request.contains("agent=tarmill"));
    }

    @Test
    void retryAfterIsObeyedUpToALimit() throws IOException {
        proxy.next(
                FaultyProxy.answer("429 Slow\r\nRetry-After: 1"),
                FaultyProxy.answer("503 Busy\r\nDate: Mon, 01 Jan 2001 00:00:00 GMT\r\n"
                        + "Retry-After: Mon, 01 Jan 2001 00:00:01 GMT"));
        long start = System.nanoTime();
        assertThat(fetch(proxy.url("a.tar.bz2")).complete()).isTrue();
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(1990));
        proxy.next(FaultyProxy.answer("429 Slow\r\nRetry-After: 86400"));
        assertThatThrownBy(() -> fetch(proxy.url("a.tar.bz2")))
                .matches(Work::isStorage)
                .hasMessageContaining("wants a pause");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "noranges/", "chunked/"})
    void anArchiveThatChangedOnTheServerIsNeverSpliced(String manner) throws IOException {
        byte[] tar = Tar.of(FILES).end();
        publish("a.tar", tar);
        proxy.next((server, client) -> {
            FaultyProxy.drop(300_000).pass(server, client);
            publish("a.tar", Tar.flip(Tar.flip(tar, 1000), 500_000));
        });
        assertThatThrownBy(() -> fetch(proxy.url(manner + "a.tar")))
                .matches(Work::isStorage)
                .hasMessageContaining("changed on the server");
        assertThat(FILES).containsAllEntriesOf(work.files());
        assertThatThrownBy(() -> fetch(proxy.url(manner + "a.tar"))).hasMessageContaining("its content differs");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "noranges/", "chunked/", "unframed/"})
    void aFileInAListIsWholeAndOfOneVersion(String manner) throws IOException {
        String later = Tar.noise(2, 3 << 20);
        save("www/big.bin", Tar.noise(1, 3 << 20));
        proxy.next(
                (server, client) -> {
                    FaultyProxy.drop(300_000).pass(server, client);
                    save("www/big.bin", later);
                },
                FaultyProxy.drop(100_000),
                FaultyProxy.drop(200_000));
        assertThat(fetch(save("list", proxy.url(manner + "big.bin")), LIST).files())
                .containsExactly(entry("big.bin", later));
        assertThat(fetch(folder.resolve("list"), LIST).catalog().size()).isEqualTo(1);
    }

    @Test
    void theNextRunGoesOnFromTheMiddleAndThenFetchesNothing() throws IOException {
        work.ingestOnly(30, nginx.url("a.tar.bz2"));
        assertThat(fetch(nginx.url("a.tar.bz2")).files()).containsExactlyEntriesOf(FILES);
        await().untilAsserted(() ->
                assertThat(nginx.requests()).anyMatch(request -> request.matches(".*range=bytes=[4-6]\\d{5}- .*")));
        int sourceRecords = work.catalog().sourceRecords().size();
        assertThat(fetch(nginx.url("a.tar.bz2")).catalog().sourceRecords()).hasSize(sourceRecords);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "noranges/", "chunked/"})
    void aZipIsReadByRangesWhereThereAreAny(String manner) throws IOException {
        publish("a.zip", ZipTest.zip(FILES));
        proxy.next(FaultyProxy.drop(9000), FaultyProxy.drop(9000));
        assertThat(fetch(proxy.url(manner + "a.zip")).files()).containsExactlyEntriesOf(FILES);
        assertThat(nginx.requests().stream().anyMatch(request -> request.matches("206 .*range=bytes=7\\d{5}-\\d.*")))
                .isEqualTo(manner.isEmpty());
    }

    @Test
    void aRefusalNamesItsCause() throws IOException {
        Map<String, String> causes = Map.of(
                nginx.url("missing.tar"),
                "does not exist: the server answers 404",
                nginx.url("*.tar"),
                "use braces or --list",
                nginx.url("private/a.tar.bz2"),
                "401 Unauthorized. Give a login",
                nginx.url("portal/a.zip"),
                "perhaps a login page",
                nginx.url("strict/a.tar.bz2"),
                "User-Agent",
                nginx.url("loop/a.tar"),
                "limit of 20 times",
                "http://127.0.0.1:" + Minio.freePort() + "/a.tar",
                "cannot be reached",
                "http://ada:" + Nginx.SECRET + "/x@127.0.0.1/a.tar",
                "no valid host");
        causes.forEach((url, cause) -> assertThatThrownBy(() -> fetch(url + "?Signature=" + Nginx.SECRET))
                .isInstanceOf(TarmillException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining(Nginx.SECRET));
        assertThatThrownBy(() -> fetch(save("list", nginx.url("portal/a.csv")), LIST))
                .hasMessageContaining("perhaps a login page");
        assertThat(work.files()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"netrc", "header", "address"})
    void aSecretGoesToItsOwnServerAlone(String where) throws Exception {
        String server = nginx.url("").replace("//", where.equals("address") ? "//" + Nginx.LOGIN + "@" : "//");
        if (where.equals("netrc")) {
            save(
                    ".netrc",
                    "# mine\nmachine elsewhere login x password y\ndefault\n login ada password \"" + Nginx.SECRET
                            + "\"\n");
        } else if (where.equals("header")) {
            headers.add("X-Token: " + Nginx.SECRET);
        }
        assertThat(fetch(server + "private/a.tar.bz2?X-Amz-Signature=" + Nginx.SECRET)
                        .complete())
                .isTrue();
        try (Nginx other = new Nginx(folder.resolve("www"), folder.resolve("other"))) {
            fetch(server + "to/" + other.port() + "/a.tar.bz2?X-Amz-Signature=" + Nginx.SECRET);
            save("www/list", other.url("a.tar.bz2"));
            work = new Work(folder.resolve("work2"));
            assertThat(fetch(server + "private/list", LIST).files()).hasSize(FILES.size());
            await().until(() -> other.requests().size() >= 2);
            assertThat(other.requests())
                    .allMatch(request -> request.contains("login=- token=-") && !request.contains(Nginx.SECRET));
        }
        assertThat(sh("grep -rlF " + Nginx.SECRET + " work work2 || true")).isEmpty();
    }

    @Test
    void theProxyVariablesAreHonoured() throws IOException {
        env.put("http_proxy", proxy.url("").replace("//", "//" + Nginx.LOGIN + "@"));
        proxy.next(FaultyProxy.answer("407 Login\r\nProxy-Authenticate: Basic realm=\"r\""));
        String nowhere = "http://127.0.0.1:" + Minio.freePort() + "/a.tar.bz2";
        assertThat(fetch(nowhere).complete()).isTrue();
        await().untilAsserted(() -> assertThat(nginx.requests()).anyMatch(request -> request.contains("proxy=Basic")));
        env.put("NO_PROXY", "example.org, 127.0.0.1");
        assertThatThrownBy(() -> fetch(nowhere)).hasMessageContaining("cannot be reached");
    }

    @Test
    void aListKeepsItsOrderTriesAgainAndGrows() throws IOException {
        String slow = Tar.noise(1, 200_000);
        save("www/d/1", slow);
        save("www/d/3 x", "");
        save("www/d/get.csv", "q");
        Path list = save(
                "list",
                Stream.of("1", "2", "3 x", "get.csv?id=1&token=a", "get.csv?id=2&token=a")
                        .map(name -> proxy.url("d/" + name) + "\n")
                        .collect(Collectors.joining()));
        proxy.next(Collections.nCopies(4, FaultyProxy.throttle(500_000)).toArray(FaultyProxy.Fault[]::new));
        assertThatThrownBy(() -> fetch(list, LIST)).matches(Work::isStorage).hasMessageContaining("d/2 does not exist");
        assertThat(String.join(",", work.files().keySet())).matches("1,3 x,get.csv,get~\\p{XDigit}{8}.csv");
        save("www/d/2", "2");
        save("www/d/1", slow);
        save("www/d/3 x", "3");
        save("list", Files.readString(list).replace("token=a", "token=b"));
        assertThat(fetch(list, LIST).files()).hasSize(5).containsEntry("2", "2").containsEntry("3 x", "3");
        assertThat(work.catalog().size()).isEqualTo(6);
        Files.delete(folder.resolve("www/d/2"));
        assertThatThrownBy(() -> fetch(list, LIST)).matches(Work::isUsage).hasMessageContaining("has gone");
        assertThat(fetch(list, LIST, SourceOptions.Switch.KEEP_GONE).noted("has gone"))
                .isEqualTo(1);
        assertThatThrownBy(() -> fetch(list, LIST, PRUNE))
                .as("as in an empty workspace")
                .matches(Work::isStorage);
        assertThat(work.files()).hasSize(4);
    }

    /** Older workspaces hold {@code ?id=1&skip=0} under the key that {@code ?id=1} has. */
    @ParameterizedTest
    @ValueSource(strings = {"skip=0", "author=a"})
    void aFileUnderItsFormerKeyCountsOnce(String parameter) throws IOException {
        save("www/get.csv", "q");
        String plain = proxy.url("get.csv?id=1");
        assertThat(fetch(save("list", plain), LIST).files()).containsOnlyKeys("get.csv");
        Path list = save("list", plain + "&" + parameter);
        assertThat(fetch(list, LIST).files()).containsOnlyKeys("get.csv");
        assertThat(fetch(list, LIST).noted("has gone")).isZero();
        assertThat(work.catalog().packs()).as("it is not stored again").hasSize(1);
        save("list", plain + "&" + parameter + "\n" + plain + "&" + parameter + "1");
        assertThat(fetch(list, LIST).files()).hasSize(2);
        int size = work.catalog().size();
        assertThat(fetch(list, LIST).catalog().size()).isEqualTo(size);
    }

    @Test
    void anAddressThatIsStillListedIsNoFormerKey() throws IOException {
        save("www/get.csv", "q");
        String plain = proxy.url("get.csv");
        fetch(save("list", plain), LIST);
        assertThat(fetch(save("list", plain + "?skip=9\n" + plain), LIST).files())
                .hasSize(2)
                .containsKey("get.csv");
    }

    @Test
    void archivesUnderFormerKeysAreKnownAndCountOnce() throws IOException {
        publish("b.tar", Tar.of(Map.of("only-in-b", "b")).end());
        String pattern = proxy.url("{a.tar.bz2,b.tar}?id=1");
        Map<String, String> before = fetch(pattern).files();
        assertThat(fetch(pattern + "&skip=0").files()).hasSize(41).isEqualTo(before);
        assertThat(fetch(pattern + "&skip=0").noted("has gone")).isZero();
        assertThat(work.files()).isEqualTo(before);
    }

    @Test
    void aFileThatChangesAtEachReadingFailsAloneAndIsTriedAgain() throws IOException {
        publish("big.bin", new byte[300_000]);
        for (int reading = 1; reading <= 4; reading++) {
            byte[] next = new byte[300_000 + reading];
            proxy.next((server, client) -> {
                FaultyProxy.drop(100_000).pass(server, client);
                publish("big.bin", next);
            });
            // The request for the rest finds the change.
            proxy.next(FaultyProxy.drop(100_000));
        }
        Path list = save("list", proxy.url("big.bin"));
        assertThat(fetch(list, LIST).files().get("big.bin")).startsWith("!it changed each time");
        assertThat(fetch(list, LIST).files().get("big.bin")).hasSize(300_004);
    }

    @Test
    void aRelativeLineStartsFromTheServersRootOnlyIfItIsNotBelowTheListsFolder() throws IOException {
        save("www/crawl/list", "crawl/a");
        save("www/crawl/a", "root");
        assertThat(fetch(nginx.url("crawl/list"), LIST).files()).containsExactly(entry("a", "root"));
        save("www/crawl/crawl/a", "folder");
        assertThat(fetch(nginx.url("crawl/list"), LIST).files()).containsExactly(entry("a", "folder"));
    }

    private void publish(String name, byte[] bytes) throws IOException {
        save("www/" + name, new String(bytes, ISO_8859_1));
    }

    private Work fetch(Object source, SourceOptions.Switch... switches) throws IOException {
        return work.ingest(Work.open(
                source,
                new SourceOptions(
                        Set.of(switches), "", "", Map.of(), headers, 0, env, SHORT, Integer.MAX_VALUE, null, null)));
    }
}
