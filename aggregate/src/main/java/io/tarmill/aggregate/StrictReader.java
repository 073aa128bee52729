package io.tarmill.aggregate;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Decodes text, and refuses what is not text with the number of its line. */
final class StrictReader extends Reader {
    private final InputStream in;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes;
    private final CharBuffer characters;
    private boolean ended;
    private long line = 1;
    private long rowLine;
    private long inRow;

    StrictReader(InputStream in, Charset charset, int bufferSize) {
        this.in = in;
        decoder = charset.newDecoder();
        bytes = ByteBuffer.allocate(bufferSize).flip();
        characters = CharBuffer.allocate(bufferSize).flip();
    }

    /** Bounds what is read until the next call, so that a quote that is never closed cannot fill the memory. */
    void beginRow(long atLine) {
        rowLine = atLine;
        inRow = 0;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
        while (!characters.hasRemaining()) {
            if (ended) {
                return -1;
            }
            decode();
        }
        int count = Math.min(length, characters.remaining());
        characters.get(into, offset, count);
        inRow += count;
        if (rowLine > 0 && inRow > Text.LONGEST) {
            throw new BadOutput(rowLine, "a row is longer than the limit of 16 MiB; is a quote left open?");
        }
        return count;
    }

    private void decode() throws IOException {
        bytes.compact();
        int count = in.readNBytes(bytes.array(), bytes.position(), bytes.remaining());
        ended = count < bytes.remaining();
        bytes.position(bytes.position() + count).flip();
        CoderResult result = decoder.decode(bytes, characters.clear(), ended);
        char[] decoded = characters.flip().array();
        for (int at = 0; at < characters.limit(); at++) {
            if (decoded[at] == '\n') {
                line++;
            } else if (decoded[at] == 0) {
                throw Text.binary(line);
            }
        }
        if (result.isError()) {
            throw new BadOutput(line, "bytes that are not valid text; let the program write UTF-8");
        }
    }

    @Override
    public void close() {
        // The stream is the caller's.
    }
}
