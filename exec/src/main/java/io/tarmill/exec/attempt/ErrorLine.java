package io.tarmill.exec.attempt;

import io.tarmill.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks the line of a log that best says what went wrong. */
final class ErrorLine {
    /** Stack frames, and what runtimes and shells add after an error. */
    private static final Pattern NOISE = Pattern.compile(String.join(
            "|",
            "\\s+at .*|\\s+\\.\\.\\. \\d+ more|\\t.* called at .*|\\t\\.\\.\\.propagated at .*",
            "Execution halted|Node\\.js v.*|\\(Use `node .*",
            "error: (?:called from|ignoring const .*|source: error sourcing .*)|\\s+\\S+ at line \\d+ column \\d+",
            "BEGIN failed--.*|Compilation failed in require .*|Execution of .* aborted due to compilation errors\\.",
            "\\++ .*",
            "[^\\p{L}\\p{N}]*"));

    /** How each runtime reports an error that ends the program. The groups that match are the message. */
    private static final Pattern REPORT = Pattern.compile(
            String.join(
                    "|",
                    // Python
                    "^  File \".*\\n(?: .*\\n)*+(\\S.*)",
                    // Java, whose last cause is the root
                    "^(?:Exception in thread \".*?\" |Caused by: )(.+)",
                    // Node
                    "^(?:Uncaught )?(\\w*(?:Error|Exception)(?: \\[\\w+])?(?::.*)?)\\n(?=(?:.*\\n){0,30}?    at )",
                    // R, which moves a long message to the next line
                    "^(Error(?: in .*?)?:)(?: ?\\n[ !]+| )(.+)(?=(?:\\n.*){0,60}?\\nExecution halted$)",
                    // Octave
                    "^(?:error: )?(parse error).*\\n\\n  (.+)",
                    "^(error: (?!called from).*)\\n(?=(?:(?!error: ).*\\n){0,30}?error: called from$)",
                    // C
                    "^(.*\\bAssertion .* failed\\.)$"),
            Pattern.MULTILINE | Pattern.UNIX_LINES);

    /** A report may go on for some lines. After more than these, the program has outlived it. */
    private static final int LONGEST_SEQUEL = 12;

    /** Open MPI follows a rank's own message with paragraphs between such rules. */
    private static final String MPI_RULE = "-".repeat(74);

    private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;]*[A-Za-z]");
    private static final Pattern CONTROLS = Pattern.compile("\\p{Cntrl}+");

    private ErrorLine() {}

    static String oneLine(String text, int longest) {
        String colourless = COLOURS.matcher(text).replaceAll("");
        return Words.cut(CONTROLS.matcher(colourless).replaceAll(" ").strip(), longest, "...");
    }

    static String of(BoundedLog log) {
        String text = log.ending().replace("\r\n", "\n");
        List<String> message = new ArrayList<>();
        int end = 0;
        for (Matcher report = REPORT.matcher(text); report.find(); end = report.end()) {
            message.clear();
            for (int group = 1; group <= report.groupCount(); group++) {
                if (report.group(group) != null) {
                    message.add(report.group(group).strip());
                }
            }
        }
        long consequence = text.substring(end)
                .lines()
                .filter(line -> !line.matches("(?:\\s.*)?"))
                .count();
        return message.isEmpty() || consequence > LONGEST_SEQUEL ? lastLine(text) : String.join(" ", message);
    }

    private static String lastLine(String text) {
        String own = "";
        String boxed = "";
        boolean inBox = false;
        for (String line : text.lines().toList()) {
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
