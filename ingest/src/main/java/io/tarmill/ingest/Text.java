package io.tarmill.ingest;

import java.io.EOFException;
import java.util.Locale;
import java.util.Objects;

/** Messages whose numbers read the same under every locale. */
final class Text {
    private Text() {}

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** The message of an exception from a library, which may have none. */
    static String why(Exception e) {
        return e instanceof EOFException ? "it is cut short" : Objects.requireNonNullElse(e.getMessage(), "bad data");
    }
}
