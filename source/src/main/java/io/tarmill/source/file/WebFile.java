package io.tarmill.source.file;

import static java.util.Objects.requireNonNull;

import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.ThisHost;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a server sends for one address, all of one version. A download goes on in the middle only with an
 * answer that is provably about the version that the first one was. Else it reads the start again, and compares it with
 * what came before.
 */
final class WebFile {
    /** The machines behind one name may each have their own tag, so another is asked for a few times. */
    private static final int TRIES_BEFORE_COMPARING = 3;

    private static final int TRIES_WHERE_NOTHING_CAN_BE_COMPARED = 24;

    final WebClient web;
    final WebAddress address;
    final WebAddress named;
    private volatile @Nullable FileFacts first;
    private volatile boolean ranges;
    private volatile @Nullable Boolean keepsTag;

    /** The longest start that has been read from the beginning. */
    private volatile Start known = new Start(0, 0);

    /** Whether bytes beyond {@link #known} have been given out, for which only the first tag vouches. */
    private volatile boolean hasJumped;

    /** Whether bytes have been taken under another tag than the first, so that no tag vouches for all. */
    private volatile boolean mixed;

    private record Start(long length, long crc) {}

    WebFile(WebClient web, WebAddress address, WebAddress named) {
        this.web = web;
        this.address = address;
        this.named = named;
    }

    /** What the first answer said. It is got by GET, since a signed address is good for that method alone. */
    FileFacts facts() {
        if (first == null) {
            ask(0, 1).close();
        }
        return requireNonNull(first);
    }

    /** Whether the server has ranges, and gives the same tag when it is asked again. */
    boolean seeks() {
        String tag = facts().tag();
        if (ranges && keepsTag == null) {
            try (Answer again = request(new ByteRange(0, 1, ""), 0)) {
                keepsTag = again.facts().tag().equals(tag);
            }
        }
        return ranges && !mixed && Boolean.TRUE.equals(keepsTag);
    }

    InputStream read(long offset, long length) {
        Download download = new Download(offset, length);
        if (first == null) {
            download.connect();
        }
        return download;
    }

    /** If only a closed connection marked the end, the file is fetched again, and must end at the same place. */
    void confirm(long length) {
        if (!facts().showsEnd()) {
            try (Download beyond = new Download(length, 1)) {
                if (beyond.readSome(new byte[1], 0, 1) > 0) {
                    throw SourceFailure.changed(address.toString());
                }
            }
        }
    }

    WebClient.Address handle() {
        return new WebClient.Address(address, named, address.isLoopback() ? ThisHost.NAME : "");
    }

    WebFile afresh() {
        return new WebFile(web, address, named);
    }

    /** An answer that begins at or before {@code from}. */
    private Answer ask(long from, long end) {
        FileFacts seen = first;
        if (seen == null) {
            Answer answer = request(new ByteRange(0, end, ""), 0);
            ranges = answer.isRange() && !answer.facts().tag().isEmpty();
            first = answer.facts();
            return answer;
        }
        boolean comparable = !hasJumped && from <= known.length();
        for (int tries = 1; ; tries++) {
            Answer answer = request(ranges && !mixed ? new ByteRange(from, end, seen.condition()) : null, from);
            FileFacts now = answer.facts();
            boolean proven = !mixed && !now.tag().isEmpty() && now.tag().equals(seen.tag());
            if (now.size() != seen.size() || !now.coding().equals(seen.coding())) {
                answer.abort();
                throw changed();
            } else if (proven || seen.tag().isEmpty() || (mixed && comparable)) {
                return answer;
            }
            answer.abort();
            if (mixed || tries == TRIES_WHERE_NOTHING_CAN_BE_COMPARED) {
                throw changed();
            }
            mixed = comparable && tries == TRIES_BEFORE_COMPARING;
        }
    }

    private Answer request(@Nullable ByteRange range, long from) {
        int tries = first == null ? RetryTimes.FIRST_TRIES : RetryTimes.TRIES;
        Answer answer = web.get(address, named, range, tries);
        if (answer.start() >= 0 && answer.start() <= from) {
            return answer;
        }
        answer.abort();
        if (range == null) {
            throw WebClient.unreadable(address, "the server sends a part of it where the whole was asked for");
        }
        return request(null, 0);
    }

    private SourceFailure changed() {
        return new SourceFailure(
                SourceFailure.Reason.CHANGED, address + " changed on the server while it was being read");
    }

    private final class Download extends BulkInputStream {
        private final long end;
        private long next;
        private volatile @Nullable Answer answer;
        private volatile boolean closed;
        /** Where in the file the answer's body stands. */
        private long at;
        /** Of all bytes up to there, if they came through this download. */
        private @Nullable CRC32C crc;

        Download(long offset, long length) {
            next = offset;
            end = length > Storage.TO_END / 2 ? Storage.TO_END : offset + length;
        }

        @Override
        protected int readSome(byte[] into, int offset, int length) {
            for (int tries = 1; ; tries++) {
                long size = facts().size();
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
            crc = fresh.start() == 0 ? new CRC32C() : fresh.start() == at ? crc : null;
            at = fresh.start();
            if (crc == null || next > known.length()) {
                hasJumped = true;
            }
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
            if (count < 0 && (facts().size() >= 0 || at < known.length())) {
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
