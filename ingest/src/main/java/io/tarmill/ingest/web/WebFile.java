package io.tarmill.ingest.web;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.file.SourceFailure;
import io.tarmill.ingest.file.SourceFile;
import io.tarmill.store.catalog.InputAttributes;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.journal.LeaseHolder;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A file on a web server. Every answer must be about the version that the first one was. Where the server has no
 * ranges, or does not name versions, a download goes on by reading the start again and comparing it with what came
 * before.
 */
final class WebFile implements SourceFile {
    private static final Pattern DATA_NAME =
            Pattern.compile("(?i).*/[^/]*\\.(?!x?s?html?$|php$|aspx?$|jsp$|cgi$)[a-z][a-z0-9]{0,7}");
    private static final Pattern LOGIN_NAME = Pattern.compile("(?i).*(log.?[io]n|sign.?in|auth|sso).*");

    private final WebClient web;
    private final WebAddress address;
    private final WebAddress named;
    private volatile @Nullable First first;
    /** The longest start that has been read from the beginning. */
    private volatile Start known = new Start(0, 0);

    /** What the first answer said. */
    private record First(Version version, boolean ranges, boolean showsEnd, boolean page, InputAttributes attributes) {}

    private record Start(long length, long crc) {}

    WebFile(WebClient web, WebAddress address, WebAddress named) {
        this.web = web;
        this.address = address;
        this.named = named;
    }

    @Override
    public String shown() {
        return address.toString();
    }

    @Override
    public String address() {
        return address + address.digestOfQuery();
    }

    @Override
    public Version version() {
        return first().version();
    }

    @Override
    public boolean seeks() {
        return first().ranges();
    }

    @Override
    public boolean isUnexpectedPage() {
        return first().page();
    }

    @Override
    public InputStream read(long offset, long length) {
        Download download = new Download(offset, length);
        if (first == null) {
            download.connect();
        }
        return download;
    }

    /** If only a closed connection marked the end, the file is fetched again, and must end at the same place. */
    @Override
    public void confirm(long length) {
        if (!first().showsEnd()) {
            try (Download beyond = new Download(length, 1)) {
                if (beyond.readSome(new byte[1], 0, 1) > 0) {
                    throw SourceFailure.changed(shown());
                }
            }
        }
    }

    @Override
    public Optional<Handle> handle() {
        return Optional.of(new WebClient.Address(address, named, address.isLoopback() ? LeaseHolder.thisHost() : ""));
    }

    @Override
    public SourceFile afresh() {
        return new WebFile(web, address, named);
    }

    /** By GET, since a signed address is good for that method alone. */
    private First first() {
        if (first == null) {
            ask(0, 1).close();
        }
        return requireNonNull(first);
    }

    /** An answer that begins at or before {@code from}. */
    private Answer ask(long from, long end) {
        First seen = first;
        Map<String, String> range = new HashMap<>();
        if (seen == null || seen.ranges()) {
            range.put("Range", "bytes=" + (seen == null ? 0 : from) + "-" + (end == Storage.TO_END ? "" : end - 1));
            if (seen != null) {
                range.put("If-Range", seen.version().tag());
            }
        }
        int tries = seen == null ? RetryTimes.FIRST_TRIES : RetryTimes.TRIES;
        Answer answer = web.get(address, named, range, tries);
        if (answer.status() == 416 || answer.start() < 0 || answer.start() > from || isOpenEnded(answer)) {
            answer.abort();
            answer = web.get(address, named, Map.of(), tries);
        }
        try {
            check(answer);
            return answer;
        } catch (SourceFailure e) {
            answer.abort();
            throw e;
        }
    }

    @Override
    public InputAttributes attributes() {
        version();
        return requireNonNull(first).attributes();
    }

    private static boolean isOpenEnded(Answer answer) {
        return answer.isRange() && answer.fileSize() < 0;
    }

    private void check(Answer answer) {
        if (answer.status() == 416 || isOpenEnded(answer)) {
            throw WebClient.unreadable(address, "the server answers " + answer.statusInWords() + " without reason");
        }
        String validator = answer.validator();
        Version version = new Version(answer.fileSize(), validator);
        First seen = first;
        if (seen == null) {
            boolean page = answer.header("Content-Type")
                            .toLowerCase(Locale.ROOT)
                            .startsWith("text/html")
                    && (DATA_NAME.matcher(shown()).matches()
                            || (LOGIN_NAME.matcher(answer.address.toString()).matches()
                                    && !LOGIN_NAME.matcher(shown()).matches()));
            first = new First(
                    version, answer.isRange() && !validator.isEmpty(), answer.showsEnd(), page, answer.attributes());
        } else if (!seen.version().equals(version)) {
            throw changed();
        }
    }

    private SourceFailure changed() {
        return new SourceFailure(
                SourceFailure.Reason.CHANGED, shown() + " changed on the server while it was being read");
    }

    private final class Download extends BulkInputStream {
        private final long end;
        private long next;
        private volatile @Nullable Answer answer;
        private volatile boolean closed;
        /** Where in the file the answer's body stands. */
        private long at;
        /** Of the answer so far, if that began at the start. */
        private @Nullable CRC32C crc;

        Download(long offset, long length) {
            next = offset;
            end = length > Storage.TO_END / 2 ? Storage.TO_END : offset + length;
        }

        @Override
        protected int readSome(byte[] into, int offset, int length) {
            for (int tries = 1; ; tries++) {
                long size = version().size();
                long left = (size < 0 ? end : Math.min(end, size)) - next;
                if (left <= 0) {
                    return -1;
                }
                try {
                    return take(into, offset, (int) Math.min(length, left));
                } catch (IOException e) {
                    disconnect();
                    if (closed || tries == RetryTimes.TRIES) {
                        throw WebClient.unreadable(address, WebClient.inWords(e));
                    }
                    web.pause(tries == 1 ? Duration.ZERO : web.retryTimes.pauseAfter(tries - 1));
                }
            }
        }

        Answer connect() {
            Answer fresh = ask(next, end);
            answer = fresh;
            at = fresh.start();
            crc = at == 0 ? new CRC32C() : null;
            return fresh;
        }

        private int take(byte[] into, int offset, int length) throws IOException {
            InputStream body = (answer == null ? connect() : answer).body();
            byte[] passed = new byte[at < next ? 1 << 16 : 0];
            while (at < next) {
                if (receive(body, passed, 0, (int) Math.min(passed.length, next - at)) < 0) {
                    throw new EOFException();
                }
            }
            int count = receive(body, into, offset, length);
            if (count < 0 && (version().size() >= 0 || at < known.length())) {
                throw new EOFException();
            }
            next += Math.max(count, 0);
            return count;
        }

        private int receive(InputStream body, byte[] into, int offset, int length) throws IOException {
            Start before = known;
            CRC32C sum = crc;
            long toCompare = sum == null ? 0 : before.length() - at;
            int count = body.read(into, offset, toCompare > 0 ? (int) Math.min(length, toCompare) : length);
            at += Math.max(count, 0);
            if (count > 0 && sum != null) {
                sum.update(into, offset, count);
                if (at > before.length()) {
                    known = new Start(at, sum.getValue());
                } else if (at == before.length() && sum.getValue() != before.crc()) {
                    throw changed();
                }
            }
            return count;
        }

        private void disconnect() {
            Answer old = answer;
            answer = null;
            if (old != null) {
                old.abort();
            }
        }

        @Override
        public void close() {
            closed = true;
            disconnect();
        }
    }
}
