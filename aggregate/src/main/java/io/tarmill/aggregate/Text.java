package io.tarmill.aggregate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.regex.Pattern;
import org.apache.commons.io.input.ReaderInputStream;

/** An output as UTF-8 without a byte order mark, whose beginning can be looked at before it is read. */
final class Text {
    /** No line, row or string may be longer, in bytes or characters. */
    static final int LONGEST = 16 << 20;

    static final int HEAD = 1 << 16;

    /** A line such as "{ 3" is a key and a count, so a brace alone proves nothing. */
    private static final Pattern JSON = Pattern.compile("\\s*+(?:\\[\\s*+(?:]\\s*+\\z|\\z)|(?:\\[\\s*+)?\\{\\s*+"
            + "(?:\\z|}\\s*+(?:[{,\\]]|\\z)|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"\\s*+:))");

    private final byte[] head;
    private final int start;
    private final InputStream rest;

    private Text(byte[] head, InputStream rest) {
        this.head = head;
        this.rest = rest;
        start = begins(head, 0xEF, 0xBB) && head.length > 2 && head[2] == (byte) 0xBF ? 3 : 0;
    }

    static Text of(Folding.Source source) throws IOException {
        byte[] head = new byte[(int) Math.min(source.size(), HEAD)];
        source.bytes().readNBytes(head, 0, head.length);
        Text text = new Text(head, source.bytes());
        if (!begins(head, 0xFF, 0xFE) && !begins(head, 0xFE, 0xFF)) {
            return text;
        }
        InputStream converted = ReaderInputStream.builder()
                .setReader(new StrictReader(text.bytes(), UTF_16, HEAD))
                .setCharset(UTF_8)
                .get();
        return new Text(converted.readNBytes(HEAD), converted);
    }

    private static boolean begins(byte[] bytes, int first, int second) {
        return bytes.length >= 2 && bytes[0] == (byte) first && bytes[1] == (byte) second;
    }

    static BadOutput binary(long line) {
        return new BadOutput(line, "a NUL byte, so this is not text; write UTF-8, or use the reducer concat");
    }

    /** The first bytes, one character each. */
    String head() {
        return new String(head, start, head.length - start, ISO_8859_1);
    }

    /** Whether it begins as a JSON object does, or an array of them. */
    boolean isJson() {
        int at = start;
        while (at < head.length && head[at] >= 0 && head[at] <= ' ') {
            at++;
        }
        return at < head.length
                && (head[at] == '{' || head[at] == '[')
                && JSON.matcher(head()).lookingAt();
    }

    /** Most outputs are tiny, and a full-sized buffer for each would cost more than reading it. */
    int bufferSize() {
        return head.length + 16;
    }

    InputStream bytes() {
        return new SequenceInputStream(new ByteArrayInputStream(head, start, head.length - start), rest);
    }

    StrictReader characters() {
        return new StrictReader(bytes(), UTF_8, bufferSize());
    }
}
