package io.tarmill.aggregate;

import io.tarmill.store.pack.Encoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** Names that stand for content. */
final class Keys {
    private Keys() {}

    static String of(List<String> texts) {
        Encoder out = new Encoder();
        texts.forEach(out::text);
        return of(out.toBytes());
    }

    static String of(byte[] content) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content), 0, 16);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
