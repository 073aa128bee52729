package io.tarmill.exec.ship;

import io.tarmill.store.fs.Upload;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * Takes the stream of a shipment, and cuts it where it is told to. It digests each segment, and stores those that it is
 * given a place for.
 */
final class ShipmentSegments extends OutputStream {
    private final IOFunction<Integer, Optional<Upload>> places;
    private final List<String> expected;
    private final List<String> digests = new ArrayList<>();
    private final MessageDigest digest = DigestUtils.getSha256Digest();
    private @Nullable Upload upload;

    /** {@code places} is asked by the index of each segment; those of the first pass are then {@code expected}. */
    ShipmentSegments(List<String> expected, IOFunction<Integer, Optional<Upload>> places) throws IOException {
        this.expected = expected;
        this.places = places;
        begin();
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        digest.update(bytes, offset, length);
        if (upload != null) {
            upload.write(bytes, offset, length);
        }
    }

    /** Ends a segment. One that is not as expected is not stored. */
    void cut() throws IOException {
        digests.add(HexFormat.of().formatHex(digest.digest(), 0, 16));
        try (Upload ended = upload) {
            if (ended != null && digests.equals(expected.subList(0, digests.size()))) {
                ended.commit();
            }
        }
        begin();
    }

    List<String> digests() {
        return digests;
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(upload);
    }

    private void begin() throws IOException {
        upload = digests.size() < expected.size() ? places.apply(digests.size()).orElse(null) : null;
    }
}
