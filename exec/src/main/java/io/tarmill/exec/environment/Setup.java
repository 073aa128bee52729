package io.tarmill.exec.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarmill.exec.os.Watchdog;
import io.tarmill.exec.program.Environment;
import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.RawNames;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;

/** Runs the line of {@code --setup}, for the variables that it leaves. */
public final class Setup {
    private static final Duration LIMIT = Duration.ofMinutes(15);
    private static final OncePerRun<Map<String, String>> LATEST = new OncePerRun<>();

    private Setup() {}

    /** The variables are in the form of {@link Libc#rawEnvironment}. */
    public static Map<String, String> variables(
            Program program, Map<String, String> inherited, Path shipped, Path scratch, Watchdog watchdog)
            throws IOException {
        String line = program.recipe().setup();
        if (line.isEmpty()) {
            return inherited;
        }
        Path own = RawNames.resolve(Path.of("/"), program.start().directory());
        boolean amongShipped = !Files.isDirectory(own)
                || ShellWords.split(line).stream()
                        .anyMatch(word ->
                                word.matches("[^/~$-].*") && Files.isRegularFile(RawNames.resolve(shipped, word)));
        HostCommands host = new HostCommands(Environment.clean(inherited), amongShipped ? shipped : own, watchdog);
        IOSupplier<Map<String, String>> running = () -> run(line, host, scratch.resolve("variables"));
        // Each launcher has its own copy of the shipped files, whose path may end up in a variable.
        return amongShipped ? running.get() : LATEST.get(program, running);
    }

    private static Map<String, String> run(String line, HostCommands host, Path file) throws IOException {
        String saved = ShellWords.quote(RawNames.text(file));
        String script = "trap 'exit $?' ERR; trap " + ShellWords.inQuotes("[ -e " + saved + " ] || exit 1") + " EXIT\n"
                + line + "\n[ $? = 0 ] && /usr/bin/env -0 >" + saved;
        host.output("--setup", LIMIT, List.of("bash", "-lc", script));
        Map<String, String> variables = new HashMap<>();
        for (String variable : Files.readString(file, ISO_8859_1).split("\0", -1)) {
            int equals = variable.indexOf('=');
            if (equals > 0) {
                variables.put(variable.substring(0, equals), variable.substring(equals + 1));
            }
        }
        Files.delete(file);
        return variables;
    }
}
