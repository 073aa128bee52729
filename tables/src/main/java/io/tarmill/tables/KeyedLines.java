package io.tarmill.tables;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import io.tarmill.tables.ReadOptions.Choice;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Reads the keys and numbers of one output for {@code sum} and {@code stats}. */
public final class KeyedLines {
    private static final Pattern GROUPED = Pattern.compile("[-+]?\\d[\\d.]*+[,'\\h][\\d.,'\\h]++(?:[eE][-+]?\\d++)?");
    private static final Pattern COUNT = Pattern.compile("[-+]?[\\d.]++(?:[ \t;,]|\\z)");
    /** As GNU's and BSD's {@code uniq -c} begin a line. */
    private static final Pattern FROM_UNIQ = Pattern.compile("(?s)(?=.{7} |.{4} |\\d{5}) *+\\d++ .*");

    private static final byte[] TAB = {'\t'};

    public interface Sink {
        void add(byte[] key, BigDecimal value) throws IOException;
    }

    private final Sink sink;
    private final ReadOptions options;
    private final byte[] separator;
    private final KeyedGuesses guesses;
    private final boolean countFirst;
    private byte[] bytes;
    private long line;
    private boolean headerAhead;
    private boolean hasNumber;

    /** The current line, less the blanks at its ends. */
    private int from;

    private int to;

    private KeyedLines(Sink sink, ReadOptions options, OutputText text) {
        countFirst = options.countFirst() == Choice.YES || (options.countFirst() == Choice.UNSAID && isFromUniq(text));
        this.sink = sink;
        this.options = options;
        separator = options.separator().getBytes(UTF_8);
        guesses = new KeyedGuesses(options);
        headerAhead = options.header() == Choice.YES;
        bytes = new byte[text.bufferSize()];
    }

    /** A key as a line has it: in quotes, if a part of it would be taken for a line end or an opening quote. */
    public static byte[] printed(byte[] key) {
        for (int at = 0; at < key.length; at++) {
            if (key[at] == '\n' || key[at] == '\r' || (key[at] == '"' && (at == 0 || key[at - 1] == '\t'))) {
                return ('"' + new String(key, ISO_8859_1).replace("\"", "\"\"") + '"').getBytes(ISO_8859_1);
            }
        }
        return key;
    }

    public static void read(OutputFile source, ReadOptions options, Sink sink) throws IOException {
        OutputText text = OutputText.of(source, options.skip());
        if (!text.isJson()) {
            new KeyedLines(sink, options, text).readLines(text.bytes());
            return;
        }
        JsonText.readFlat(text, (name, kind, value, line) -> {
            BigDecimal number = kind.isNumeric() ? Decimals.parse(value, line) : null;
            if (number == null) {
                throw new BadOutput(
                        line,
                        "the value of " + BadOutput.quote(name) + " is "
                                + (kind == JsonToken.VALUE_STRING ? "a string" : value)
                                + ", which cannot be added up; leave it out, or write a number");
            }
            String spelt = RowReader.encodable(name);
            if (!spelt.equals(name) && !options.bytes()) {
                throw notText(spelt, line, options);
            }
            sink.add(composed(spelt.getBytes(UTF_8), line, options), number);
        });
    }

    /** Whether the first lines have the layout of {@code uniq -c}, and one of them does not end in a number. */
    private static boolean isFromUniq(OutputText text) {
        if (!text.beginsWithSpace()) {
            return false;
        }
        List<String> lines = text.head().lines().filter(line -> !line.isBlank()).toList();
        List<String> whole =
                text.head().length() < OutputText.HEAD ? lines : lines.subList(0, Math.max(lines.size() - 1, 0));
        return whole.stream().allMatch(FROM_UNIQ.asMatchPredicate())
                && whole.stream()
                        .map(line -> line.strip().replaceFirst("(?s).*[ \t,;]", ""))
                        .anyMatch(last -> !Decimals.isNumber(last) && !Decimals.isMissing(last));
    }

    /** The same text is the same key, in whichever of Unicode's forms it comes. */
    private static byte[] composed(byte[] key, long line, ReadOptions options) throws BadOutput {
        int bits = 0;
        for (byte b : key) {
            bits |= b;
        }
        if (bits >= 0 || options.bytes()) {
            return key;
        }
        String text = new String(key, UTF_8);
        if (text.indexOf(0xFFFD) >= 0 && !Arrays.equals(text.getBytes(UTF_8), key)) {
            throw notText(text, line, options);
        }
        return Normalizer.normalize(text, Normalizer.Form.NFC).getBytes(UTF_8);
    }

    private static BadOutput notText(String key, long line, ReadOptions options) {
        return new BadOutput(
                line,
                "the key " + BadOutput.quote(key) + " is not UTF-8, so the same text could count under two"
                        + " keys. Let the program write UTF-8, or use " + options.spelled("bytes")
                        + " to take keys byte for byte");
    }

    private void readLines(InputStream in) throws IOException {
        int end = 0;
        int tabs = 0;
        boolean afterReturn = false;
        for (int count; (count = in.read(bytes, end, bytes.length - end)) >= 0; ) {
            int start = 0;
            for (int at = end; at < end + count; at++) {
                int next = bytes[at] & 0xFF;
                if (next > '\r') {
                    continue;
                }
                if (next == '\n' || next == '\r') {
                    if (next == '\r' || !afterReturn || at > start) {
                        readLine(start, at, tabs);
                    }
                    afterReturn = next == '\r';
                    start = at + 1;
                    tabs = 0;
                } else if (next == '\t') {
                    tabs++;
                } else if (next == 0) {
                    throw new BadOutput(
                            line + 1, "a NUL byte, so this is not text; write UTF-8, or use the reducer concat");
                }
            }
            end += count - start;
            System.arraycopy(bytes, start, bytes, 0, end);
            if (end >= OutputText.LONGEST) {
                throw new BadOutput(line + 1, "a line is longer than the limit of 16 MiB");
            } else if (end == bytes.length) {
                bytes = Arrays.copyOf(bytes, 2 * end);
            }
        }
        readLine(0, end, tabs);
        guesses.judge();
    }

    private void readLine(int start, int end, int tabs) throws IOException {
        line++;
        to = trimmed(start, end);
        from = afterBlanks(start);
        int filled = from;
        while (filled < to && isSeparator(bytes[filled])) {
            filled++;
        }
        if (filled == to) {
            return;
        } else if (headerAhead) {
            headerAhead = false;
        } else if (countFirst) {
            readCountFirst();
        } else {
            readCountLast(start, end, tabs);
        }
    }

    private void readCountLast(int start, int end, int tabs) throws IOException {
        byte[] known = separator.length == 0 && tabs > 0 ? TAB : separator;
        int split = known.length == 0 ? -1 : last(known, from, to);
        if (tabs > 0 && known[0] == '\t') {
            boolean open = last(TAB, to, end) >= 0;
            if (open && split < 0) {
                throw refusal("the last field is empty; each line must end in a number");
            }
            guesses.tabs(line, tabs, open);
        }
        if (split < 0 && separator.length == 0) {
            for (int at = to - 1; at >= from && split < 0; at--) {
                split = isSeparator(bytes[at]) ? at : -1;
            }
        }
        int field = split < 0 ? from : afterBlanks(split + Math.max(known.length, 1));
        if (field == to) {
            throw refusal("the last field is empty; each line must end in a number");
        } else if (bytes[to - 1] == '"' && bytes[field] != '"' && last(new byte[] {'"'}, from, field) >= 0) {
            // The separator stands inside the quotes of the last field.
            field = last(new byte[] {'"'}, from, field);
        }
        BigDecimal value = number(field, to);
        if (split < 0) {
            sink.add(new byte[0], value);
            return;
        }
        guesses.split(line, bytes, start, from, split, to);
        sink.add(composed(key(from, split), line, options), value);
    }

    private void readCountFirst() throws IOException {
        int split = from;
        while (split < to && !(separator.length == 0 ? isSeparator(bytes[split]) : standsAt(separator, split))) {
            split++;
        }
        int key = Math.min(split + Math.max(separator.length, 1), to);
        if (separator.length == 0 && key < to && bytes[split] == ',' && Character.isDigit(bytes[key])) {
            throw guesses.commaInNumber(line, text(from, to));
        }
        sink.add(composed(key(afterBlanks(key), to), line, options), number(from, trimmed(from, split)));
    }

    private BigDecimal number(int start, int end) throws BadOutput {
        int quotes = end - start > 2 && bytes[start] == '"' && bytes[end - 1] == '"' ? 1 : 0;
        BigDecimal number = Decimals.plain(bytes, start + quotes, end - quotes);
        if (number == null) {
            String text = text(start + quotes, end - quotes);
            number = Decimals.parse(text, line);
            if (number == null) {
                throw refusal(BadOutput.quote(text) + whyNoNumber(text));
            }
        }
        hasNumber = true;
        return number;
    }

    private String whyNoNumber(String text) {
        if (Decimals.isMissing(text)) {
            return " cannot be added up; leave the line out, or write a number";
        } else if (GROUPED.matcher(text).matches()) {
            return KeyedGuesses.NOT_PLAIN;
        }
        return " is not a number; each line must " + (countFirst ? "begin with" : "end in")
                + " one, written like -1234.5";
    }

    /** Adds the options that might make the current line readable. */
    private BadOutput refusal(String cause) {
        String text = text(from, to);
        if (options.countFirst() == Choice.UNSAID && COUNT.matcher(text).lookingAt()) {
            return new BadOutput(line, cause + ". If the count comes first, use " + options.spelled("count-first"));
        } else if (hasNumber || cause.contains("cannot be added") || cause.contains(KeyedGuesses.NOT_PLAIN)) {
            return new BadOutput(line, cause);
        }
        return new BadOutput(
                line, cause + ". A header line needs " + options.spelled("header") + ", and titles the option skip=N");
    }

    /** Without the blanks at its end, and without the quotes of a CSV field. */
    private byte[] key(int start, int end) {
        byte[] key = Arrays.copyOfRange(bytes, start, trimmed(start, end));
        if (key.length < 2 || key[0] != '"' || key[key.length - 1] != '"') {
            return key;
        }
        String inner = new String(key, 1, key.length - 2, ISO_8859_1);
        return inner.replace("\"\"", "").contains("\"")
                ? key
                : inner.replace("\"\"", "\"").getBytes(ISO_8859_1);
    }

    private int last(byte[] wanted, int start, int end) {
        for (int at = end - wanted.length; at >= start; at--) {
            if (standsAt(wanted, at)) {
                return at;
            }
        }
        return -1;
    }

    private boolean standsAt(byte[] wanted, int at) {
        return bytes[at] == wanted[0]
                && (wanted.length == 1
                        || Arrays.equals(bytes, at, Math.min(at + wanted.length, to), wanted, 0, wanted.length));
    }

    private String text(int start, int end) {
        return new String(bytes, start, end - start, UTF_8);
    }

    private int afterBlanks(int start) {
        int at = start;
        while (at < to && isBlank(bytes[at])) {
            at++;
        }
        return at;
    }

    private int trimmed(int start, int end) {
        int at = end;
        while (at > start && isBlank(bytes[at - 1])) {
            at--;
        }
        return at;
    }

    private static boolean isBlank(byte b) {
        return b == ' ' || b == '\t';
    }

    private static boolean isSeparator(byte b) {
        return isBlank(b) || b == ',' || b == ';';
    }
}
