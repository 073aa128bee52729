package io.tarmill.tables;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;

/** Refuses what is not text, and rows without end, with the number of the line. */
final class StrictReader extends Reader {
    private final Reader in;
    private long line = 1;
    private long rowLine;
    private long inRow;

    StrictReader(InputStream bytes, Charset charset) {
        in = new InputStreamReader(bytes, decoder(charset));
    }

    /** Most outputs are tiny, and a stream's buffer would cost more than reading them. */
    StrictReader(byte[] whole) throws IOException {
        in = new StringReader(decoder(UTF_8).decode(ByteBuffer.wrap(whole)).toString());
    }

    /** One that throws does not say where. A NUL is no text either, and marks the place. */
    private static CharsetDecoder decoder(Charset charset) {
        return charset.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).replaceWith("\0");
    }

    /** Bounds what is read until the next call, so that a quote that is never closed cannot fill the memory. */
    void beginRow(long atLine) {
        rowLine = atLine;
        inRow = 0;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        for (int at = offset; at < offset + count; at++) {
            if (into[at] == '\n') {
                line++;
            } else if (into[at] == 0) {
                throw new BadOutput(
                        line, "bytes that are not text (another encoding, or a NUL); let the program write UTF-8");
            }
        }
        inRow += count;
        if (rowLine > 0 && inRow > OutputText.LONGEST) {
            throw new BadOutput(rowLine, "a row is longer than the limit of 16 MiB; is a quote left open?");
        }
        return count;
    }

    @Override
    public void close() {
        // The stream is the caller's.
    }
}
