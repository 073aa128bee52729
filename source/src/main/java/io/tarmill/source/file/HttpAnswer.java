package io.tarmill.source.file;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.InputAttributes;
import io.tarmill.text.Words;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.jspecify.annotations.Nullable;

/** A web server's response. */
final class HttpAnswer implements Answer {
    /** Both {@code r=0;t=30} and the older {@code remaining=0, reset=30}. */
    private static final Pattern USED_UP = Pattern.compile("\\b(?:r|remaining)=0\\s*[;,]\\s*(?:t|reset)=(\\d{1,12})");

    private static final Pattern RESET = Pattern.compile("\\b(?:t|reset)=(\\d{1,12})");

    /** A number of seconds that is larger is a time since 1970. */
    private static final long LONGEST_WINDOW = 1_000_000_000;

    private static final Pattern RANGE = Pattern.compile("(?i)bytes[ =](\\d{1,18})-\\d+/(?:(\\d{1,18})|\\*)");
    /** A body that is no longer than this is read out, so that its connection can be used again. */
    private static final int SHORT = 4096;

    final WebAddress address;
    private final HttpGet request;
    private final ClassicHttpResponse response;
    private @Nullable PushbackInputStream body;

    HttpAnswer(WebAddress address, HttpGet request, ClassicHttpResponse response) {
        this.address = address;
        this.request = request;
        this.response = response;
    }

    int status() {
        return response.getCode();
    }

    String statusInWords() {
        return (status() + " " + Words.cut(requireNonNullElse(response.getReasonPhrase(), ""), 60, "...")).strip();
    }

    /** Empty if it is absent. */
    String header(String name) {
        Header header = response.getFirstHeader(name);
        return header == null ? "" : header.getValue().strip();
    }

    @Override
    public boolean isRange() {
        return status() == 206;
    }

    @Override
    public long start() {
        Matcher range = RANGE.matcher(header("Content-Range"));
        if (isRange()) {
            return range.matches() && fileSize() >= 0 ? Long.parseLong(range.group(1)) : -1;
        }
        return status() == 416 ? -1 : 0;
    }

    /**
     * A strong ETag proves the bytes, and so does one that only lacks its quotes. A time proves them once its second is
     * over. A weak ETag can only show a change.
     */
    @Override
    public FileFacts facts() {
        String etag = header("ETag");
        boolean strong = !etag.isEmpty() && !etag.startsWith("W/");
        Instant modified = DateUtils.parseStandardDate(header("Last-Modified"));
        String time = modified == null || modified.equals(now()) ? "" : header("Last-Modified");
        return new FileFacts(
                fileSize(),
                strong ? etag : time.isEmpty() ? "" : (etag + " " + time).strip(),
                etag.startsWith("\"") ? etag : etag.isEmpty() ? time : "",
                showsEnd(),
                header("Content-Encoding").toLowerCase(Locale.ROOT),
                header("Content-Type").toLowerCase(Locale.ROOT),
                OfferedName.in(header("Content-Disposition")),
                address,
                modified == null ? InputAttributes.NONE : InputAttributes.of(modified.toEpochMilli(), false));
    }

    /** How long a server that has refused the request wants to be left alone; zero if it does not say. */
    Duration retryAfter() {
        Instant then = DateUtils.parseStandardDate(header("Retry-After"));
        Matcher reset = RESET.matcher(header("RateLimit"));
        if (!header("Retry-After").isEmpty()) {
            return then == null ? seconds(header("Retry-After")) : Duration.between(now(), then);
        }
        return untilQuotaReturns()
                .orElseGet(() ->
                        status() != 429 ? Duration.ZERO : seconds(reset.find() ? reset.group(1) : limit("Reset")));
    }

    /** Present if the server says that this was the last request that it allows for now. */
    Optional<Duration> untilQuotaReturns() {
        Matcher usedUp = USED_UP.matcher(header("RateLimit"));
        if (usedUp.find()) {
            return Optional.of(seconds(usedUp.group(1)));
        }
        return limit("Remaining").equals("0") ? Optional.of(seconds(limit("Reset"))) : Optional.empty();
    }

    @Override
    public PushbackInputStream body() throws IOException {
        if (body == null) {
            HttpEntity entity = response.getEntity();
            body = new PushbackInputStream(entity == null ? InputStream.nullInputStream() : entity.getContent());
        }
        return body;
    }

    /**
     * Waits for the body's first byte. The library takes a connection that drops amid the headers for their end, so
     * they can be trusted only then.
     *
     * @param mayBeEmpty whether an end that nothing announced is believed
     */
    void awaitBody(boolean mayBeEmpty) throws IOException {
        try {
            int first = body().read();
            if (first >= 0) {
                body().unread(first);
            } else if (!showsEnd() && !mayBeEmpty) {
                throw new EOFException();
            }
        } catch (IOException e) {
            abort();
            throw e;
        }
    }

    @Override
    public void abort() {
        request.cancel();
        IOUtils.closeQuietly(response);
    }

    @Override
    public void close() {
        if (length() >= 0 && length() <= SHORT) {
            IOUtils.closeQuietly(response);
        } else {
            abort();
        }
    }

    private long length() {
        HttpEntity entity = response.getEntity();
        return entity == null ? 0 : entity.getContentLength();
    }

    /** The length of the whole file, or -1. */
    private long fileSize() {
        Matcher range = RANGE.matcher(header("Content-Range"));
        return !isRange() ? length() : range.matches() && range.group(2) != null ? Long.parseLong(range.group(2)) : -1;
    }

    private boolean showsEnd() {
        return fileSize() >= 0 || (!isRange() && header("Transfer-Encoding").equalsIgnoreCase("chunked"));
    }

    private String limit(String field) {
        return StringUtils.defaultIfEmpty(header("RateLimit-" + field), header("X-RateLimit-" + field));
    }

    private Duration seconds(String value) {
        long number = value.matches("\\d{1,12}") ? Long.parseLong(value) : 0;
        return Duration.ofSeconds(number > LONGEST_WINDOW ? number - now().getEpochSecond() : number);
    }

    /** On the server's own clock. */
    private Instant now() {
        return requireNonNullElse(DateUtils.parseStandardDate(header("Date")), Instant.now());
    }
}
