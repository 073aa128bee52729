package io.tarmill.ingest.web;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.catalog.InputAttributes;
import io.tarmill.text.Words;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.jspecify.annotations.Nullable;

/** A server's response, with its body still to be read. */
final class Answer implements Closeable {
    private static final Pattern RANGE = Pattern.compile("(?i)bytes[ =](\\d{1,18})-\\d+/(?:(\\d{1,18})|\\*)");
    /** A body that is no longer than this is read out, so that its connection can be used again. */
    private static final int SHORT = 4096;

    final WebAddress address;
    private final HttpGet request;
    private final ClassicHttpResponse response;
    private @Nullable PushbackInputStream body;

    Answer(WebAddress address, HttpGet request, ClassicHttpResponse response) {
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

    boolean isRange() {
        return status() == 206;
    }

    /** Where in the file the body begins; -1 if that makes no sense. */
    long start() {
        Matcher range = RANGE.matcher(header("Content-Range"));
        return !isRange() ? 0 : range.matches() ? Long.parseLong(range.group(1)) : -1;
    }

    /** The length of the whole file, or -1. */
    long fileSize() {
        Matcher range = RANGE.matcher(header("Content-Range"));
        return !isRange() ? length() : range.matches() && range.group(2) != null ? Long.parseLong(range.group(2)) : -1;
    }

    /** Whether the end of the file can be told from a dropped connection. */
    boolean showsEnd() {
        return fileSize() >= 0 || (!isRange() && header("Transfer-Encoding").equalsIgnoreCase("chunked"));
    }

    /** What {@code If-Range} can hold for this version: a strong ETag, or else a time. Empty if there is neither. */
    String validator() {
        return header("ETag").startsWith("\"") ? header("ETag") : header("Last-Modified");
    }

    /** How long the server wants to be left alone. A date is measured on the server's own clock. */
    Optional<Duration> retryAfter() {
        String value = header("Retry-After");
        if (value.matches("\\d{1,12}")) {
            return Optional.of(Duration.ofSeconds(Long.parseLong(value)));
        }
        Instant now = requireNonNullElse(DateUtils.parseStandardDate(header("Date")), Instant.now());
        return Optional.ofNullable(DateUtils.parseStandardDate(value)).map(then -> Duration.between(now, then));
    }

    PushbackInputStream body() throws IOException {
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

    /** Drops the connection, unless the body has been read. Any thread may call it. */
    void abort() {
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

    /** The file's time, if the server gives one. */
    InputAttributes attributes() {
        try {
            return InputAttributes.of(
                    ZonedDateTime.parse(header("Last-Modified"), DateTimeFormatter.RFC_1123_DATE_TIME)
                            .toInstant()
                            .toEpochMilli(),
                    false);
        } catch (DateTimeParseException none) {
            return InputAttributes.NONE;
        }
    }
}
