package io.tarmill.tables;

import io.tarmill.text.Words;
import java.io.IOException;
import java.util.stream.Stream;

/** A reducer cannot read an output. The file is to blame, unlike with any other {@link IOException}. */
public final class BadOutput extends IOException {
    private static final long serialVersionUID = 1L;
    private static final int LONGEST_QUOTE = 40;

    /** Takes the line, from 1, or 0 if the cause has none. */
    public BadOutput(long line, String cause) {
        super((line > 0 ? ", line " + line : "") + ": " + cause);
    }

    /** The ledger's words for it. */
    public String verdict(String output) {
        return Words.printable("output " + output + getMessage());
    }

    /** Whether a {@link #verdict} is on this output. */
    public static boolean isAbout(String output, String verdict) {
        return Stream.of(", line ", ": ")
                .anyMatch(next -> verdict.startsWith(Words.printable("output " + output + next)));
    }

    /** A value for a message, in the quotes that {@code FailureGroup} masks. */
    public static String quote(String value) {
        String cut = Words.cut(value, LONGEST_QUOTE, "…");
        return cut.contains("'") ? "‘" + cut.replace('’', '\'') + "’" : "'" + cut + "'";
    }
}
