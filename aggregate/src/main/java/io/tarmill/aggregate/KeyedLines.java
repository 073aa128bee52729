package io.tarmill.aggregate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the keys and numbers of one output for {@code sum} and {@code stats}. A key is its bytes, as they come. */
final class KeyedLines {
    /** The end of a line that may be one number with a comma in it. Group 1 is what stands before that number. */
    private static final Pattern COMMA_IN_NUMBER =
            Pattern.compile("(^|[ \t;,])([-+]?\\d[\\d.]*+,(?:\\d++(?:[eE][-+]?\\d++)?|\\d{3}\\.\\d++))\\z");

    private static final Pattern SPACE_IN_NUMBER =
            Pattern.compile("[\t;,]([-+]?\\d{1,3}(?: \\d{3})++(?:\\.\\d++)?)\\z");
    private static final int LONGEST_TAIL = 64;

    interface Sink {
        void add(byte[] key, BigDecimal value) throws IOException;
    }

    private record Doubt(long line, String number) {}

    private final Sink sink;
    private byte[] bytes;
    private long line;

    // "a,1,5" may hold a decimal comma. It does not if another line has as many commas and can only be read one way.
    private final Map<Integer, Doubt> doubts = new LinkedHashMap<>();
    private final BitSet provenCommaCounts = new BitSet();

    private KeyedLines(Sink sink, int bufferSize) {
        this.sink = sink;
        bytes = new byte[bufferSize];
    }

    static void read(Text text, Sink sink) throws IOException {
        if (!text.isJson()) {
            new KeyedLines(sink, text.bufferSize()).readLines(text.bytes());
            return;
        }
        JsonText.readFlat(text, (name, kind, value, line) -> {
            if (!kind.isNumeric()) {
                throw new BadOutput(
                        line,
                        "the value of " + BadOutput.quote(name) + " is "
                                + (kind == JsonToken.VALUE_STRING ? "a string" : value) + ", not a number");
            }
            sink.add(name.getBytes(UTF_8), Decimals.parse(value, line));
        });
    }

    private void readLines(InputStream in) throws IOException {
        int end = 0;
        boolean afterReturn = false;
        for (int count; (count = in.read(bytes, end, bytes.length - end)) >= 0; ) {
            int start = 0;
            for (int at = end; at < end + count; at++) {
                byte next = bytes[at];
                if (next == '\n' || next == '\r') {
                    if (next == '\r' || !afterReturn || at > start) {
                        readLine(start, at);
                    }
                    afterReturn = next == '\r';
                    start = at + 1;
                } else if (next == 0) {
                    throw Text.binary(line + 1);
                }
            }
            end += count - start;
            System.arraycopy(bytes, start, bytes, 0, end);
            if (end >= Text.LONGEST) {
                throw new BadOutput(line + 1, "a line is longer than the limit of 16 MiB");
            } else if (end == bytes.length) {
                bytes = Arrays.copyOf(bytes, 2 * end);
            }
        }
        readLine(0, end);
        for (Map.Entry<Integer, Doubt> doubt : doubts.entrySet()) {
            if (!provenCommaCounts.get(doubt.getKey())) {
                throw ambiguous(doubt.getValue());
            }
        }
    }

    private void readLine(int lineStart, int lineEnd) throws IOException {
        line++;
        int from = lineStart;
        int to = trimmed(from, lineEnd);
        while (from < to && isBlank(bytes[from])) {
            from++;
        }
        int field = to;
        while (field > from && !isSeparator(bytes[field - 1])) {
            field--;
        }
        if (field == to) {
            if (IntStream.range(from, to).allMatch(at -> isSeparator(bytes[at]))) {
                return;
            }
            throw new BadOutput(line, "the last field is empty; each line must end in a number");
        }
        boolean quoted = to - field > 2 && bytes[field] == '"' && bytes[to - 1] == '"';
        if (!quoted && bytes[to - 1] == '"' && field > from && bytes[field - 1] == ',') {
            String whole = text(from, to - 1);
            throw ambiguous(new Doubt(line, whole.substring(whole.lastIndexOf('"') + 1)));
        }
        BigDecimal value = quoted ? number(field + 1, to - 1) : number(field, to);
        if (field == from) {
            sink.add(new byte[0], value);
            return;
        }
        byte separator = bytes[field - 1];
        if (separator == ',' || separator == ' ') {
            checkSplit(from, field, to);
        }
        byte[] key = Arrays.copyOfRange(bytes, from, trimmed(from, field - 1));
        sink.add(quoted || !isBlank(separator) ? unquoted(key) : key, value);
    }

    /** Makes sure that the last separator does not stand inside a number. */
    private void checkSplit(int from, int field, int to) throws BadOutput {
        boolean comma = bytes[field - 1] == ',';
        int commas = 0;
        for (int at = from; comma && at < field; at++) {
            commas += bytes[at] == ',' ? 1 : 0;
        }
        // Most keys that end in a digit have a letter before their digits, which settles it without a pattern.
        int before = field - 2;
        while (before >= from && ((bytes[before] >= '0' && bytes[before] <= '9') || bytes[before] == '.')) {
            before--;
        }
        if (before < field - 2 && (before < from || bytes[before] < 'A')) {
            Matcher number =
                    (comma ? COMMA_IN_NUMBER : SPACE_IN_NUMBER).matcher(text(Math.max(from, to - LONGEST_TAIL), to));
            if (number.find()) {
                Doubt doubt = new Doubt(line, number.group(number.groupCount()));
                if (!comma || number.group(1).equals("\t") || number.group(1).equals(";")) {
                    throw ambiguous(doubt);
                }
                doubts.putIfAbsent(commas, doubt);
                return;
            }
        }
        provenCommaCounts.set(commas);
    }

    private static BadOutput ambiguous(Doubt doubt) {
        return new BadOutput(
                doubt.line(),
                BadOutput.quote(doubt.number()) + " may have a decimal comma or grouped digits;"
                        + " write numbers with a point, and a tab after the key");
    }

    private BigDecimal number(int from, int to) throws BadOutput {
        BigDecimal plain = Decimals.plain(bytes, from, to);
        return plain != null ? plain : Decimals.parse(text(from, to), line);
    }

    /** Takes off the quotes of a key that is one CSV field. */
    private static byte[] unquoted(byte[] key) {
        if (key.length < 2 || key[0] != '"' || key[key.length - 1] != '"') {
            return key;
        }
        String inner = new String(key, 1, key.length - 2, ISO_8859_1);
        return inner.replace("\"\"", "").contains("\"")
                ? key
                : inner.replace("\"\"", "\"").getBytes(ISO_8859_1);
    }

    private String text(int from, int to) {
        return new String(bytes, from, to - from, UTF_8);
    }

    private int trimmed(int from, int to) {
        int end = to;
        while (end > from && isBlank(bytes[end - 1])) {
            end--;
        }
        return end;
    }

    private static boolean isBlank(byte b) {
        return b == ' ' || b == '\t';
    }

    private static boolean isSeparator(byte b) {
        return isBlank(b) || b == ',' || b == ';';
    }
}
