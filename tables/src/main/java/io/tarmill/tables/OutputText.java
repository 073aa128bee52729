package io.tarmill.tables;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** An output as UTF-8 without a byte order mark, whose beginning can be looked at before it is read. */
public final class OutputText {
    /** No line, row or string may be longer, in bytes or characters. */
    public static final int LONGEST = 16 << 20;

    static final int HEAD = 1 << 16;

    /** A line such as "{ 3" is a key and a count, so a brace alone proves nothing. */
    private static final Pattern JSON = Pattern.compile("\\s*+(?:\\[\\s*+(?:]\\s*+\\z|\\z)|(?:\\[\\s*+)?\\{\\s*+"
            + "(?:\\z|}\\s*+(?:[{,\\]]|\\z)|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"\\s*+:))");

    private final byte[] head;
    private final InputStream rest;

    private OutputText(InputStream in, int headSize, int skip) throws IOException {
        rest = skip == 0 ? in : withBlankLines(in, skip);
        head = rest.readNBytes(headSize);
    }

    /** The first lines become empty ones, so that the others keep their numbers. */
    private static InputStream withBlankLines(InputStream text, int lines) throws IOException {
        PushbackInputStream in = new PushbackInputStream(new BufferedInputStream(text));
        int passed = 0;
        for (int next = 0; passed < lines && next >= 0; ) {
            next = in.read();
            passed += next == '\n' || next == '\r' ? 1 : 0;
            int after = next == '\r' ? in.read() : -1;
            if (after >= 0 && after != '\n') {
                in.unread(after);
            }
        }
        return new SequenceInputStream(
                new ByteArrayInputStream("\n".repeat(passed).getBytes(UTF_8)), in);
    }

    /** Its first {@code skip} lines are passed over. */
    static OutputText of(OutputFile source, int skip) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(source.bytes())
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        if (!in.hasBOM() || in.hasBOM(ByteOrderMark.UTF_8)) {
            return new OutputText(in, (int) Math.min(source.size(), HEAD), skip);
        }
        StrictReader characters = new StrictReader(in, Charset.forName(in.getBOMCharsetName()));
        return new OutputText(
                ReaderInputStream.builder()
                        .setReader(characters)
                        .setCharset(UTF_8)
                        .get(),
                HEAD,
                skip);
    }

    /** The first bytes, one character each. */
    String head() {
        return new String(head, ISO_8859_1);
    }

    /** Whether it begins as a JSON object does, or an array of them. */
    boolean isJson() {
        int at = 0;
        while (at < head.length && head[at] >= 0 && head[at] <= ' ') {
            at++;
        }
        return at < head.length
                && (head[at] == '{' || head[at] == '[')
                && JSON.matcher(head()).lookingAt();
    }

    boolean beginsWithSpace() {
        int at = 0;
        while (at < head.length && (head[at] == '\n' || head[at] == '\r')) {
            at++;
        }
        return at < head.length && head[at] == ' ';
    }

    /** Most outputs are tiny, and a full-sized buffer for each would cost more than reading it. */
    int bufferSize() {
        return head.length + 16;
    }

    InputStream bytes() {
        return new SequenceInputStream(new ByteArrayInputStream(head), rest);
    }

    StrictReader characters() throws IOException {
        return head.length < HEAD ? new StrictReader(head) : new StrictReader(bytes(), UTF_8);
    }
}
