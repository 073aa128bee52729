package io.tarmill.cli;

import static java.util.regex.Pattern.DOTALL;
import static java.util.regex.Pattern.MULTILINE;

import io.tarmill.testkit.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** A page of the manual, with its examples as docs/developing.md describes them. */
record ManualPage(Path file, String text) {
    private static final Pattern BLOCK = Pattern.compile("^```(\\w+) ?(\\S*)\\n(.*?)^```", DOTALL | MULTILINE);
    private static final Pattern STEP = Pattern.compile("^\\$ ((?:.*\\\\\\n)*.*)\\n((?:(?!\\$ ).*\\n)*)", MULTILINE);
    private static final String DURATION = "\\b[0-9.]+ m?s\\b";

    /** {@code name} is that of the file to save it as, or empty. */
    record Block(String language, String name, String text) {}

    /** A command, and what it prints on both streams. */
    record Step(String command, String printed) {
        int exitCode() {
            return command.contains("# exit ") ? Integer.parseInt(command.replaceFirst("(?s).*# exit ", "")) : 0;
        }

        Pattern pattern() {
            return Pattern.compile(
                    Arrays.stream(printed.replaceAll(DURATION, "…").split("…\n?", -1))
                            .map(Pattern::quote)
                            .collect(Collectors.joining(".*?")),
                    DOTALL);
        }
    }

    static List<ManualPage> all() throws IOException {
        try (Stream<Path> docs = Files.list(Checkout.root().resolve("docs"))) {
            return Stream.concat(Stream.of(Checkout.root().resolve("README.md")), docs.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .map(ManualPage::of)
                    .toList();
        }
    }

    static ManualPage of(Path file) {
        return new ManualPage(file, Uncheck.apply(Files::readString, file));
    }

    List<Block> blocks() {
        return BLOCK.matcher(text)
                .results()
                .map(found -> new Block(found.group(1), found.group(2), found.group(3)))
                .toList();
    }

    /** The text of those in a language that are not files to save. */
    List<String> blocks(String language) {
        return blocks().stream()
                .filter(block ->
                        block.language().equals(language) && block.name().isEmpty())
                .map(Block::text)
                .toList();
    }

    List<Step> steps() {
        return blocks("console").stream()
                .flatMap(block -> STEP.matcher(block).results())
                .map(found -> new Step(found.group(1), found.group(2)))
                .toList();
    }

    /** The targets of its links, except those on the web. */
    List<String> links() {
        return Pattern.compile("]\\((?!https?:)([^)\\s]+)\\)")
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    /** Its headings, as a link names them. */
    List<String> anchors() {
        return Pattern.compile("^#+ (.*)", MULTILINE)
                .matcher(text)
                .results()
                .map(found -> found.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    @Override
    public String toString() {
        return Checkout.root().relativize(file).toString();
    }
}
