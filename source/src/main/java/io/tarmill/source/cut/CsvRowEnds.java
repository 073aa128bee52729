package io.tarmill.source.cut;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.tables.TableLayout;

/**
 * The rows of a table, as RFC 4180 quotes them. A quote opens a value only at the start of a field, so that one in the
 * middle, as in {@code 5" disk}, does not turn the rest of the file inside out.
 */
final class CsvRowEnds extends RecordEnds {
    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

    private final byte separator;
    private final boolean quotes;
    private boolean quoted;
    private boolean mayQuote = true;
    private boolean afterReturn;
    private boolean filled;

    CsvRowEnds(TableLayout layout) {
        byte[] encoded = layout.separator().getBytes(UTF_8);
        separator = encoded[encoded.length - 1];
        quotes = layout.quotes();
    }

    @Override
    void take(byte next) {
        if (afterReturn && next != '\n') {
            endRow(seen - 1);
        }
        afterReturn = !quoted && next == '\r';
        if (next == '"' && quotes && (quoted || mayQuote)) {
            // A doubled quote closes the value and opens it again.
            quoted = !quoted;
            mayQuote = true;
            filled = true;
        } else if (!quoted && next == '\n') {
            endRow(seen);
        } else if (!quoted && (seen > BYTE_ORDER_MARK.length || next != BYTE_ORDER_MARK[(int) seen - 1])) {
            mayQuote = next == separator || (mayQuote && next == ' ');
            filled |= next != separator && next != ' ' && next != '\r';
        }
    }

    @Override
    boolean isInRecord() {
        return filled;
    }

    private void endRow(long at) {
        end = at;
        count += filled ? 1 : 0;
        filled = false;
        mayQuote = true;
    }
}
