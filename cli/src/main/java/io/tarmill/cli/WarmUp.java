package io.tarmill.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A tiny run, from which the launcher has the JVM record the classes that tarmill loads. Starting from that record
 * takes about half the time.
 */
final class WarmUp {
    private WarmUp() {}

    /** The argument is an empty folder. */
    public static void main(String[] args) throws IOException {
        Path source = Files.createDirectories(Path.of(args[0], "source"));
        Files.writeString(source.resolve("a"), "words 1\n");
        Files.writeString(source.resolve("b"), "no number\n");
        String work = Path.of(args[0], "work").toString();
        System.setProperty("tarmill.log", Path.of(args[0], "log").toString());
        System.setProperty("log4j2.configurationFile", "tarmill-log4j2.properties");
        Terminal terminal = new Terminal();
        for (List<String> line : List.of(
                List.of("run", source.toString(), work, "--stdout", "n", "--reduce", "n=sum", "--", "cat"),
                List.of("status", work),
                List.of("ls", work, "--json"))) {
            new Actions(Invocation.parse(line), terminal).perform();
        }
        System.exit(0);
    }
}
