package io.tarmill.exec.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.exec.program.Program;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.RawNames;
import io.tarmill.store.job.Recipe;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/** Finds what of this machine runs for a program, as {@link Software} records it. It runs none of the user's code. */
public final class InstalledSoftware {
    private static final Pattern SHELL = Pattern.compile("(a|ba|da|k|z|c|tc)?sh");
    private static final Duration LIMIT = Duration.ofMinutes(5);
    private static final int DIGITS = 16;
    private static final OncePerRun<Map<String, String>> LATEST = new OncePerRun<>();

    private InstalledSoftware() {}

    /** {@code host} has the program's variables, and runs among its shipped files. */
    public static Map<String, String> of(Program program, HostCommands host, Path scratch) throws IOException {
        return LATEST.get(
                program,
                () -> program.recipe().kind() == Recipe.Kind.PYTHON
                        ? ofPython(program, host, scratch)
                        : ofCommand(program, host));
    }

    private static Map<String, String> ofPython(Program program, HostCommands host, Path scratch) throws IOException {
        String script = IOUtils.resourceToString("/io/tarmill/exec/tarmill_software.py", UTF_8);
        // With -c, a shipped file would be taken for a module of the standard library that has its name.
        Path file = Files.writeString(
                Files.createDirectories(scratch.resolve("software")).resolve("tarmill_software.py"), script);
        String printed = host.output(
                program.interpreter(),
                LIMIT,
                List.of(
                        program.interpreter(),
                        RawNames.text(file),
                        program.recipe().words().get(0)));
        // A wrapper around the interpreter may print too.
        return new TreeMap<>(
                Json.strings(StringUtils.substringAfterLast(printed, "\0").getBytes(UTF_8)));
    }

    /** A path is that of a shipped or a named file, which the version covers anyway. */
    private static Map<String, String> ofCommand(Program program, HostCommands host) throws IOException {
        Recipe.Kind kind = program.recipe().kind();
        String word = kind.isMFunction()
                ? kind.label()
                : program.plainWords().stream()
                        .filter(each -> !each.contains("="))
                        .findFirst()
                        .orElse("sh");
        Path file = RawNames.resolve(host.folder(), host.executables().find(word));
        if (word.contains("/")
                || SHELL.matcher(word).matches()
                || file.startsWith(host.folder())
                || !Files.isReadable(file)) {
            return Map.of();
        }
        try (InputStream in = Files.newInputStream(file)) {
            return Map.of(word, "sha256:" + DigestUtils.sha256Hex(in).substring(0, DIGITS));
        }
    }
}
