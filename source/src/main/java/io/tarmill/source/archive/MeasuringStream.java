package io.tarmill.source.archive;

import io.tarmill.store.fs.InPlace;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.CRC32C;

/** Takes the length and the checksum of an input that lies in place, and holds it to its limit. */
public final class MeasuringStream extends OutputStream {
    /** Begins the problem of an input that has too many bytes. */
    public static final String TOO_LARGE = "it is larger than the limit of ";

    private final InPlace input;
    private final OutputStream out;
    private final CRC32C crc = new CRC32C();
    private long size;

    /** Its message is the input's problem. */
    public static final class TooLarge extends IOException {
        private static final long serialVersionUID = 1L;

        TooLarge(long limit) {
            super(tooLarge(limit));
        }
    }

    /** A failure of {@code out} is thrown unchecked, so that nobody takes it for damage. */
    public MeasuringStream(InPlace input, OutputStream out) {
        this.input = input;
        this.out = out;
    }

    public static String tooLarge(long limit) {
        return TOO_LARGE + Words.number(limit) + " bytes (--max-file-size)";
    }

    public InPlace measured() {
        return input.measured(size, crc.getValue());
    }

    @Override
    public void write(int one) throws IOException {
        write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int at, int length) throws IOException {
        size += length;
        if (size > input.limit()) {
            throw new TooLarge(input.limit());
        }
        crc.update(bytes, at, length);
        try {
            out.write(bytes, at, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
