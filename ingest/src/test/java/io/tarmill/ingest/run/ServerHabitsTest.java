package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tarmill.source.file.RetryTimes;
import io.tarmill.source.listing.SourceOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What servers do that nginx does not: each test has a small one of its own. */
class ServerHabitsTest extends WorkTest {
    private static final RetryTimes SHORT = new RetryTimes(Duration.ofSeconds(5), Duration.ofMillis(1));
    private static final String TEXT = Tar.noise(1, 400_000);
    private static final String OLD = "Mon, 01 Jan 2001 00:00:00 GMT";

    private final List<String> headers = new ArrayList<>();
    private final List<Headers> requests = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private RetryTimes times = SHORT;
    private HttpServer server;

    /** It is given the number of the request, from 0. */
    private interface Habit {
        void answer(HttpExchange exchange, int nth) throws IOException;
    }

    @BeforeEach
    void startServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.start();
    }

    @AfterEach
    void stopServer() {
        server.stop(0);
        threads.shutdownNow();
    }

    @Test
    void anEncodedReplyGivesTheFileThatWasPublished() throws IOException {
        String packed = gzip(TEXT);
        Map<String, String> sent =
                Map.of("/a.txt", packed, "/b.gz", packed, "/twice.gz", gzip(packed), "/mislabelled.txt", TEXT);
        Set<String> cut = ConcurrentHashMap.newKeySet();
        serve((exchange, nth) -> {
            String path = exchange.getRequestURI().getPath();
            send(exchange, sent.get(path), cut.add(path) ? 100_000 : -1, "Content-Encoding", "gzip", "ETag", "\"1\"");
        });
        Map<String, String> published =
                Map.of("a.txt", TEXT, "b.gz", packed, "twice.gz", packed, "mislabelled.txt", TEXT);
        assertThat(list("a.txt", "b.gz", "twice.gz", "mislabelled.txt").files()).isEqualTo(published);
        assertThat(requests)
                .as("ranges count encoded bytes")
                .anyMatch(request -> "bytes=100000-".equals(request.getFirst("Range")));
        assertThat(list("a.txt", "b.gz", "twice.gz", "mislabelled.txt")
                        .catalog()
                        .size())
                .isEqualTo(4);
        assertThat(requests.get(0).getFirst("User-Agent")).matches("tarmill/\\S+ Apache-HttpClient/5\\S+ \\(Java/.*");
    }

    @Test
    void anEncodedZipIsOpenedAndADamagedEncodingIsAnError() throws IOException {
        String packed = gzip(new String(ZipTest.zip(Map.of("in", TEXT)), ISO_8859_1));
        serve((exchange, nth) -> send(
                exchange,
                exchange.getRequestURI().getPath().equals("/a.zip") ? packed : packed.substring(0, 9000),
                -1,
                "Content-Encoding",
                "x-gzip",
                "ETag",
                "\"1\""));
        assertThatThrownBy(() -> list("a.zip", "cut.txt"))
                .hasMessageContaining("cut.txt: it is sent as x-gzip, and is damaged");
        assertThat(work.files()).containsOnly(entry("a.zip/in", TEXT));
    }

    @ParameterizedTest
    @ValueSource(strings = {"W/\"%d\"", "%d", "\"%d\""})
    void aChangedTagIsSeenWhateverItsForm(String form) throws IOException {
        AtomicInteger version = new AtomicInteger();
        serve((exchange, nth) -> {
            int now = nth == 1 ? version.incrementAndGet() : version.get();
            send(
                    exchange,
                    Tar.noise(now, 400_000),
                    nth == 0 ? 100_000 : -1,
                    "ETag",
                    form.replace("%d", "" + now),
                    "Last-Modified",
                    OLD);
        });
        assertThat(list("a.bin").files()).containsOnly(entry("a.bin", Tar.noise(1, 400_000)));
        version.set(2);
        assertThat(list("a.bin").files()).containsOnly(entry("a.bin", Tar.noise(2, 400_000)));
    }

    @Test
    void aWeakTagAloneProvesNothing() throws IOException {
        serve((exchange, nth) ->
                send(exchange, Tar.noise(Math.min(nth, 1), 400_000), nth == 0 ? 100_000 : -1, "ETag", "W/\"1\""));
        assertThat(list("a.bin").files()).containsOnly(entry("a.bin", Tar.noise(1, 400_000)));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 1000})
    void theSameBytesUnderOtherTagsAreAGoodFile(int machines) throws IOException {
        Map<String, String> files = Tar.files(30, 100_000);
        Map<String, String> sent = Map.of(
                "/a.tar", new String(Tar.of(files).end(), ISO_8859_1),
                "/a.zip", new String(ZipTest.zip(files), ISO_8859_1),
                "/a.bin", TEXT);
        for (String path : sent.keySet()) {
            requests.clear();
            serve((exchange, nth) -> send(
                    exchange, sent.get(path), nth < 6 ? 50_000 * (nth + 1) : -1, "ETag", "\"" + nth % machines + "\""));
            work = new Work(folder.resolve("work-" + path.substring(1)));
            for (int run = 0; run < 2; run++) {
                assertThat(list(path.substring(1)).files().values())
                        .containsExactlyElementsOf(path.endsWith("bin") ? List.of(TEXT) : files.values());
            }
            server.removeContext("/");
        }
    }

    @Test
    void anAddressWithoutAFileNameTakesTheOneThatIsOffered() throws IOException {
        String zip = new String(ZipTest.zip(Map.of("in", "z")), ISO_8859_1);
        Map<String, String> names = Map.of(
                "/files/a.zip/content",
                "a.zip",
                "/files/123",
                "../b.csv",
                "/files/124",
                "b.csv",
                "/files/get",
                "c.txt.bz2");
        serve((exchange, nth) -> {
            String name = names.get(exchange.getRequestURI().getPath());
            String content = name.endsWith("zip")
                    ? zip
                    : name.endsWith("bz2") ? new String(Tar.compress("bz2", "c"), ISO_8859_1) : name;
            send(
                    exchange,
                    content,
                    -1,
                    "Content-Disposition",
                    "attachment; filename=\"" + name + "\"",
                    "ETag",
                    "\"1\"");
        });
        for (int run = 0; run < 2; run++) {
            list("files/a.zip/content", "files/123", "files/124", "files/get?id=7");
            assertThat(String.join(" ", work.files().keySet())).matches("a.zip/in b.csv b~\\p{XDigit}{8}.csv c.txt");
            assertThat(work.files().values()).containsExactly("z", "../b.csv", "b.csv", "c");
            assertThat(work.catalog().size()).isEqualTo(4);
        }
        work = new Work(folder.resolve("alone"));
        assertThat(fetch(url("files/123"), SourceOptions.Switch.AS_FILES).files())
                .containsOnlyKeys("b.csv");
    }

    @Test
    void aFileWhoseNameCannotBeAskedForIsNotStoredUnderAnother() throws IOException {
        serve((exchange, nth) -> {
            if (nth == 0) {
                refuse(exchange, 403);
            } else {
                send(exchange, "x", -1, "Content-Disposition", "attachment; filename=a.txt");
            }
        });
        assertThatThrownBy(() -> list("files/1")).hasMessageContaining("403");
        assertThat(list("files/1").files()).containsOnlyKeys("a.txt");
    }

    @Test
    void aPageInPlaceOfADownloadIsAnErrorUnlessPagesAreAskedFor() throws IOException {
        serve((exchange, nth) ->
                send(exchange, "<!DOCTYPE html><title>Virus scan warning</title>", -1, "Content-Type", "text/html"));
        assertThatThrownBy(() -> list("uc?export=download&id=1", "files/123", "wiki/Tar", "a.html"))
                .hasMessageContaining("a web page in place of the file");
        assertThat(work.files()).containsOnlyKeys("wiki/Tar", "a.html");
        headers.add("Accept: text/html");
        assertThat(list("uc?export=download&id=1", "files/123", "wiki/Tar", "a.html")
                        .files())
                .hasSize(4);
    }

    @Test
    void linesAreTwoFilesUnlessOnlyTheirSignaturesDiffer() throws Exception {
        serve((exchange, nth) ->
                send(exchange, exchange.getRequestURI().getQuery().substring(0, 11), -1, "ETag", "\"1\""));
        String signed = "b.csv?same=123456&X-Amz-Signature=hush";
        assertThat(list("a.csv?policy_id=1", "a.csv?policy_id=2", "a.csv?token=12345hush", signed + 1, signed + 2)
                        .files()
                        .values())
                .containsExactly("policy_id=1", "policy_id=2", "token=12345", "same=123456");
        assertThat(list("a.csv?policy_id=3", "a.csv?policy_id=2", "a.csv?token=12345hush", signed + 3)
                        .files()
                        .values())
                .containsExactly("policy_id=3", "policy_id=2", "token=12345", "same=123456");
        assertThat(sh("grep -rl hush work || true")).isEmpty();
    }

    @Test
    void aBusyServerGetsAllTriesAlsoAtTheFirstRequest() throws IOException {
        serve((exchange, nth) -> {
            if (nth < 9) {
                refuse(exchange, 503);
            } else {
                send(exchange, "x", -1);
            }
        });
        assertThat(list("a.txt").files()).containsOnlyKeys("a.txt");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "429|RateLimit|\"api\";r=0;t=1",
                "429|RateLimit-Reset|1",
                "200|RateLimit|limit=9, remaining=0, reset=1"
            })
    void aRateLimitIsWaitedOutAndThenRequestsComeOneByOne(int status, String header, String value) throws IOException {
        times = new RetryTimes(Duration.ofSeconds(5), Duration.ofMillis(200));
        AtomicLong refused = new AtomicLong();
        List<Long> later = new CopyOnWriteArrayList<>();
        serve((exchange, nth) -> {
            refused.compareAndSet(0, System.nanoTime());
            long millis = (System.nanoTime() - refused.get()) / 1_000_000;
            if (millis >= 1000) {
                later.add(millis);
                send(exchange, "x", -1);
            } else if (status == 200) {
                send(exchange, "x", -1, header, value);
            } else {
                exchange.getResponseHeaders().add(header, value);
                refuse(exchange, status);
            }
        });
        assertThat(list("1.txt", "2.txt", "3.txt", "4.txt", "5.txt", "6.txt", "7.txt", "8.txt")
                        .files())
                .hasSize(8);
        assertThat(requests.size() - later.size())
                .as("requests within the window")
                .isLessThanOrEqualTo(4);
        assertThat(later.get(3) - later.get(0)).isGreaterThan(200);
    }

    private void serve(Habit habit) {
        server.createContext("/", exchange -> {
            int nth;
            synchronized (requests) {
                nth = requests.size();
                requests.add(exchange.getRequestHeaders());
            }
            habit.answer(exchange, nth);
        });
    }

    /** Obeys Range and If-Range. The connection breaks after {@code cutAfter} bytes, unless that is -1. */
    private static void send(HttpExchange exchange, String content, int cutAfter, String... headers)
            throws IOException {
        Headers reply = exchange.getResponseHeaders();
        for (int at = 0; at < headers.length; at += 2) {
            reply.add(headers[at], headers[at + 1]);
        }
        String condition = exchange.getRequestHeaders().getFirst("If-Range");
        Matcher range = Pattern.compile("bytes=(\\d+)-(\\d*)")
                .matcher("" + exchange.getRequestHeaders().getFirst("Range"));
        boolean part = range.matches() && (condition == null || List.of(headers).contains(condition));
        int from = part ? Integer.parseInt(range.group(1)) : 0;
        int end = Math.min(
                content.length(),
                part && !range.group(2).isEmpty() ? Integer.parseInt(range.group(2)) + 1 : content.length());
        if (part) {
            reply.add("Content-Range", "bytes " + from + "-" + (end - 1) + "/" + content.length());
        }
        exchange.sendResponseHeaders(part ? 206 : 200, end - from);
        try (OutputStream body = exchange.getResponseBody()) {
            body.write(content.substring(from, cutAfter < 0 ? end : Math.min(end, from + cutAfter))
                    .getBytes(ISO_8859_1));
            body.flush();
        }
    }

    private static void refuse(HttpExchange exchange, int status) throws IOException {
        exchange.sendResponseHeaders(status, -1);
        exchange.close();
    }

    private String url(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + path;
    }

    private Work list(String... paths) throws IOException {
        return fetch(
                save("list", Stream.of(paths).map(this::url).collect(Collectors.joining("\n"))),
                SourceOptions.Switch.LIST);
    }

    private Work fetch(Object source, SourceOptions.Switch option) throws IOException {
        return work.ingest(Work.open(
                source,
                new SourceOptions(
                        Set.of(option),
                        "",
                        "",
                        Map.of(),
                        headers,
                        0,
                        Map.of("HOME", "" + folder),
                        times,
                        Integer.MAX_VALUE,
                        null,
                        null)));
    }

    private static String gzip(String content) throws IOException {
        return new String(Tar.compress("gz", content.getBytes(ISO_8859_1)), ISO_8859_1);
    }
}
