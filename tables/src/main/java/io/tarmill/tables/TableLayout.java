package io.tarmill.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Map;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * What it takes to cut a table between its rows.
 *
 * @param quotes whether a quote at the start of a field opens a value
 * @param linesAbove how many lines come before the first row of data: the header, and all above it
 */
public record TableLayout(String separator, boolean quotes, long linesAbove) {
    /** Reads the first rows as {@link TableReader} does. The values stay unread, so they may be in any encoding. */
    public static TableLayout of(InputStream table, ReadOptions options) throws IOException {
        InputStream text = ReaderInputStream.builder()
                .setReader(new InputStreamReader(table, UTF_8))
                .setCharset(UTF_8)
                .get();
        return TableReader.layout(
                OutputText.of(new OutputFile(0, "", Long.MAX_VALUE, text, Map.of()), options.skip()), options);
    }
}
