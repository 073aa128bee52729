package io.tarmill.exec;

import java.util.regex.Pattern;

/** Picks the line of a log that best says what went wrong. */
final class ErrorLine {
    private static final Pattern NOISE =
            Pattern.compile("\\s+at .*|\\s+\\.\\.\\. \\d+ more|Execution halted|Node\\.js v.*|[^\\p{L}\\p{N}]*");

    /** Open MPI follows a rank's own message with paragraphs between such rules. */
    private static final String MPI_RULE = "-".repeat(74);

    private ErrorLine() {}

    static String of(Log log) {
        String own = "";
        String boxed = "";
        boolean inBox = false;
        for (String line : log.ending().lines().toList()) {
            if (line.equals(MPI_RULE)) {
                inBox = !inBox;
            } else if (!NOISE.matcher(line).matches()) {
                if (!inBox) {
                    own = line;
                } else if (boxed.length() < 300) {
                    boxed = boxed + " " + line.strip();
                }
            }
        }
        return (own.isEmpty() || inBox ? own + boxed : own).strip();
    }
}
