package io.tarmill.exec.program;

import io.tarmill.store.fs.RawNames;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A shell line whose commands note in a file when they fail. It runs in the same shell, and prints and does the same.
 * {@code set -e -o pipefail} would not do: Debian's sh lacks it, and it changes what conditions come to.
 */
public final class CheckedLine {
    private static final int ENDED_BY_SIGPIPE = 141;

    /** For these, exit code 1 is the answer "no", whatever another command has put on stderr. */
    private static final Pattern ASKS =
            Pattern.compile("(.*/)?((z|bz|xz|p)?[ef]?grep|rg|test|\\[|false|read|expr|cmp|diff|which|command)");

    /** What a program says that ignores SIGPIPE, as Python, Java and Node do. */
    private static final Pattern BROKEN_PIPE = Pattern.compile("Broken pipe|EPIPE");

    private final String line;
    private final ShellScanner scanner;
    private final Path report;

    /** A command that has failed. */
    public record Failure(String command, int exitCode) {}

    private record Wrapping(String before, String after) {}

    /** The file {@code report} must not exist. A line that cannot be scanned is an {@link IllegalArgumentException}. */
    public CheckedLine(String line, Path report) {
        this.line = line;
        this.report = report;
        scanner = new ShellScanner(line);
    }

    /** What the shell is given. */
    public String text() {
        List<ShellScanner.Command> commands = scanner.unwatched();
        if (commands.isEmpty()) {
            return line;
        }
        NavigableMap<Integer, String> insertions = new TreeMap<>();
        for (int index = 0; index < commands.size(); index++) {
            ShellScanner.Command command = commands.get(index);
            Wrapping wrapping = wrapping(command);
            insertions.merge(command.start(), wrapping.before(), String::concat);
            insertions.merge(command.end(), wrapping.after() + " tarmill_ended " + index + "; }", String::concat);
        }
        StringBuilder text = new StringBuilder(line);
        insertions.descendingMap().forEach(text::insert);
        return "tarmill_ended() { set -- \"$?\" \"$1\"; [ \"$1\" = 0 ] || echo \"$2 $1\" >>"
                + ShellWords.inQuotes(RawNames.text(report)) + "; return \"$1\"; }; " + text;
    }

    /** The first failure so far, given the end of the line's stderr. */
    public Optional<Failure> firstFailure(String stderr) throws IOException {
        if (scanner.unwatched().isEmpty() || !report.toFile().exists()) {
            return Optional.empty();
        }
        try (Stream<String> noted = Files.lines(report)) {
            return noted.map(entry -> entry.split(" ", 2))
                    .flatMap(fields ->
                            failure(
                                    scanner.unwatched().get(Integer.parseInt(fields[0])),
                                    Integer.parseInt(fields[1]),
                                    stderr)
                                    .stream())
                    .findFirst();
        }
    }

    /** Makes way for the next line's report. */
    public void clear() throws IOException {
        if (!scanner.unwatched().isEmpty() && report.toFile().exists()) {
            Files.delete(report);
        }
    }

    private Wrapping wrapping(ShellScanner.Command command) {
        // What watches a command in the background must not hold stdout, which is waited for.
        String watch = " exec >/dev/null; wait $! ||";
        if (scanner.endsInBackground(command) && !scanner.endsPipeInBackground(command)) {
            return new Wrapping("{ ", " &" + watch);
        } else if (scanner.endsPipeInBackground(command)
                && !command.name().isEmpty()
                && !line.matches("(?s).*9[<>].*")) {
            return new Wrapping("{ exec 9<&0; <&9 9<&- ", " & exec 0<&- 9<&-;" + watch);
        }
        // Before ||, set -e would be off for all that a command runs in this shell.
        boolean inShell = command.name().matches("|eval|\\.|source") || scanner.defines(command.name());
        return new Wrapping("{ ", inShell ? ";" : " ||");
    }

    private Optional<Failure> failure(ShellScanner.Command command, int exitCode, String stderr) {
        boolean passesOn = command.name().isEmpty() || scanner.defines(command.name());
        boolean foundNothing = exitCode == 1
                && (stderr.isEmpty()
                        || ASKS.matcher(command.name()).matches()
                        || (passesOn && !scanner.leaves(command)));
        boolean cutOff = exitCode == ENDED_BY_SIGPIPE
                || ((command.feedsPipe() || passesOn)
                        && BROKEN_PIPE.matcher(stderr).find());
        return foundNothing || cutOff
                ? Optional.empty()
                : Optional.of(new Failure(command.name().isEmpty() ? "a group of commands" : command.name(), exitCode));
    }
}
