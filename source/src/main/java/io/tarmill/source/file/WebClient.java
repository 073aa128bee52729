package io.tarmill.source.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.text.Words;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.commons.io.function.Uncheck;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.VersionInfo;
import org.jspecify.annotations.Nullable;

/** Makes the requests of one source: it follows redirects, and tries again while a server is busy or away. */
public final class WebClient implements Closeable {
    public static final int MOST_REDIRECTS = 20;

    /** After so many files in a row have failed at one server, each further one gets a single try. */
    private static final int FAILURES_OF_A_DEAD_SERVER = 8;

    private static final int MOST_CONNECTIONS = 1024;

    final RetryTimes retryTimes;
    private final RequestHeaders headers;
    private final CloseableHttpClient http;
    private final Map<HttpHost, ServerPace> paces = new ConcurrentHashMap<>();
    private final Map<HttpHost, Integer> failures = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /** {@code onlyFrom} is the one machine on which the address means this file, or empty. */
    public record Address(WebAddress address, WebAddress named, String onlyFrom) implements SourceFile.Handle {}

    public WebClient(List<String> headers, Map<String, String> env, RetryTimes retryTimes) throws IOException {
        this.headers = new RequestHeaders(headers, Netrc.read(env));
        this.retryTimes = retryTimes;
        int silence = (int) retryTimes.silence().toMillis();
        ProxyVariables proxies = new ProxyVariables(env);
        http = HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(silence, TimeUnit.MILLISECONDS)
                                .setSocketTimeout(silence, TimeUnit.MILLISECONDS)
                                .build())
                        .setMaxConnPerRoute(MOST_CONNECTIONS)
                        .setMaxConnTotal(MOST_CONNECTIONS)
                        .build())
                .setDefaultRequestConfig(
                        RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
                .setRoutePlanner(proxies)
                .setDefaultCredentialsProvider(proxies.logins())
                .setUserAgent("tarmill/"
                        + requireNonNullElse(WebClient.class.getPackage().getImplementationVersion(), "dev") + " "
                        + VersionInfo.getSoftwareInfo("Apache-HttpClient", "org.apache.hc.client5", HttpClients.class))
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableContentCompression()
                .build();
    }

    /** The user's headers go to the server of {@code named} alone. */
    public SourceFile file(WebAddress address, WebAddress named) {
        return new PublishedFile(new WebFile(this, address, named));
    }

    /**
     * An answer with the file's bytes, unless its start says otherwise.
     *
     * @param mostTries for a server that does not answer at all
     */
    Answer get(WebAddress address, WebAddress named, @Nullable ByteRange range, int mostTries) {
        HttpHost server = address.origin();
        ServerPace pace = paces.computeIfAbsent(server, unknown -> new ServerPace(retryTimes.firstPause()));
        boolean dead = failures.getOrDefault(server, 0) >= FAILURES_OF_A_DEAD_SERVER;
        int allowed = dead ? 1 : mostTries;
        for (int tries = 1; ; tries++) {
            for (Duration wait = Duration.ZERO; ; ) {
                pause(wait);
                wait = pace.tryStart();
                if (wait.isZero()) {
                    break;
                }
            }
            String trouble;
            try {
                Answer answer = follow(address, named, range, pace, tries >= allowed);
                failures.remove(server);
                pace.succeeded();
                return answer;
            } catch (ServerBusy busy) {
                trouble = String.valueOf(busy.getMessage());
                allowed = !dead ? RetryTimes.TRIES : busy.overloaded ? 2 : 1;
                if (busy.pause.compareTo(RetryTimes.LONGEST_RETRY_AFTER) > 0) {
                    throw unreadable(
                            address, trouble + ", and wants a pause of " + Words.duration(busy.pause.toMillis()));
                } else if (busy.overloaded) {
                    pace.slowDown(busy.pause);
                }
            } catch (IOException e) {
                trouble = inWords(e);
            }
            if (tries >= allowed) {
                failures.merge(server, 1, Integer::sum);
                throw unreadable(address, trouble);
            }
            pause(retryTimes.pauseAfter(tries));
        }
    }

    boolean asksForPages() {
        return headers.acceptPages();
    }

    void pause(Duration time) {
        if (closed) {
            throw new CancellationException();
        } else if (!time.isZero()) {
            Uncheck.accept(Threads::sleep, time.toMillis() + 1);
        }
    }

    @Override
    public void close() {
        closed = true;
        http.close(CloseMode.IMMEDIATE);
    }

    static SourceFailure unreadable(WebAddress address, String why) {
        return new SourceFailure(SourceFailure.Reason.UNREADABLE, "cannot read " + address + ": " + why);
    }

    static SourceFailure missing(WebAddress address, String why) {
        String noWildcards =
                address.toString().contains("*") ? ". A server cannot be searched with *; use braces or --list" : "";
        return new SourceFailure(SourceFailure.Reason.MISSING, address + " does not exist: " + why + noWildcards);
    }

    /** The library's own messages may quote a request, and are not shown. */
    static String inWords(IOException e) {
        if (e instanceof UnknownHostException) {
            return "the host name is unknown. Check the address, and the proxy variables";
        } else if (e instanceof ConnectException) {
            return "the server cannot be reached. Check the address, and the proxy variables";
        } else if (e instanceof SSLHandshakeException || e instanceof SSLPeerUnverifiedException) {
            return "no trusted connection can be made (" + Words.firstLine(String.valueOf(e.getMessage()))
                    + "). Name a private authority with TARMILL_JAVA_OPTS=-Djavax.net.ssl.trustStore=FILE";
        }
        return e instanceof InterruptedIOException ? "the server does not answer" : "the connection keeps breaking";
    }

    private Answer follow(
            WebAddress address, WebAddress named, @Nullable ByteRange range, ServerPace pace, boolean lastTry)
            throws IOException {
        WebAddress target = address;
        for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
            if (target.isFtp()) {
                return new FtpAnswer(
                        target, headers.login(target, named), range == null ? 0 : range.from(), retryTimes.silence());
            }
            HttpAnswer answer = send(target, named, range);
            if (answer.status() < 400) {
                answer.untilQuotaReturns()
                        .filter(pause -> pause.compareTo(RetryTimes.LONGEST_RETRY_AFTER) <= 0)
                        .ifPresent(pace::slowDown);
            }
            if (answer.status() / 100 != 3 || answer.header("Location").isEmpty()) {
                requireFile(address, answer);
                answer.awaitBody(lastTry);
                return answer;
            }
            answer.close();
            // A header's bytes come as Latin-1, and servers put UTF-8 there.
            target = target.resolve(new String(answer.header("Location").getBytes(ISO_8859_1), UTF_8))
                    .orElseThrow(() -> unreadable(address, "it redirects to something that is no web address"));
        }
        throw unreadable(address, "it redirects more than the limit of " + MOST_REDIRECTS + " times");
    }

    private HttpAnswer send(WebAddress target, WebAddress named, @Nullable ByteRange range) throws IOException {
        HttpGet request = new HttpGet(target.uri());
        if (range != null) {
            request.addHeader(
                    "Range", "bytes=" + range.from() + "-" + (range.end() == Storage.TO_END ? "" : range.end() - 1));
            if (!range.condition().isEmpty()) {
                request.addHeader("If-Range", range.condition());
            }
        }
        request.addHeader("Accept-Encoding", "identity");
        headers.addTo(request, target, named);
        return new HttpAnswer(target, request, http.executeOpen(target.origin(), request, null));
    }

    private static void requireFile(WebAddress address, HttpAnswer answer) throws ServerBusy {
        int status = answer.status();
        if (status == 200 || status == 203 || status == 206 || status == 416) {
            return;
        }
        answer.close();
        // GitHub says 403 for 429.
        boolean limited =
                status == 429 || (status == 403 && answer.untilQuotaReturns().isPresent());
        if (limited || status == 408 || status >= 500) {
            Duration pause = answer.retryAfter();
            throw new ServerBusy(answer.statusInWords(), limited || status == 503 || !pause.isZero(), pause);
        }
        String why = (answer.address.origin().equals(address.origin()) ? "the server" : answer.address.origin())
                + " answers " + answer.statusInWords();
        throw switch (status) {
            case 404, 410 -> missing(address, why);
            case 401, 403 ->
                unreadable(
                        address,
                        why + ". Give a login in ~/.netrc or with --header, or renew the signed address;"
                                + " some servers want --header 'User-Agent: NAME EMAIL'");
            case 407 -> unreadable(address, "the proxy wants a login. Put user:password@ into the proxy variable");
            default -> unreadable(address, why);
        };
    }
}
