package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.TarmillException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the words of each {@code @file} in its place. The program's own words, after {@code --}, are left alone. */
final class OptionFiles {
    private static final Pattern PIECE = Pattern.compile(
            "\\G(?:(?<space>(?:\\s|\\\\\n)+)|'(?<single>[^']*)'|\"(?<double>(?:[^\"\\\\]++|\\\\.)*+)\""
                    + "|\\\\(?<escaped>.)" + "|(?<plain>[^\\s'\"\\\\]+))",
            Pattern.DOTALL);

    private OptionFiles() {}

    static List<String> expand(List<String> arguments) {
        List<String> words = new ArrayList<>();
        for (String argument : arguments) {
            boolean isFile = argument.startsWith("@") && argument.length() > 1 && !words.contains("--");
            words.addAll(isFile ? read(argument.substring(1)) : List.of(argument));
        }
        return words;
    }

    /** Words as in a shell script: quotes, backslashes and comments, but no expansion. */
    static List<String> split(String text, String file) {
        String lines = text.replace("\r\n", "\n") + "\n";
        List<String> words = new ArrayList<>();
        StringBuilder word = null;
        Matcher piece = PIECE.matcher(lines);
        int at = 0;
        while (at < lines.length()) {
            if (word == null && lines.charAt(at) == '#') {
                at = lines.indexOf('\n', at);
                continue;
            } else if (!piece.find(at)) {
                long line = lines.substring(0, at + 1).lines().count();
                throw TarmillException.usage("the quote in line " + line + " of " + file + " is never closed.");
            }
            at = piece.end();
            if (piece.group("space") == null) {
                word = requireNonNullElse(word, new StringBuilder()).append(content(piece));
            } else if (word != null) {
                words.add(word.toString());
                word = null;
            }
        }
        return words;
    }

    private static String content(Matcher piece) {
        return piece.group("double") != null
                ? piece.group("double").replaceAll("\\\\([\"\\\\$`])", "$1")
                : requireNonNullElse(piece.group("single"), requireNonNullElse(piece.group("escaped"), piece.group()));
    }

    private static List<String> read(String file) {
        byte[] bytes;
        try (InputStream in = new FileInputStream(file)) {
            bytes = in.readAllBytes();
        } catch (IOException e) {
            throw TarmillException.usage("cannot read the options in " + e.getMessage() + ". For an argument that"
                    + " begins with @, write ./@... or --option=@...");
        }
        // Windows PowerShell saves as UTF-16, with a byte order mark.
        boolean wide = bytes.length > 1 && (bytes[0] & 0xFE) == 0xFE;
        String text = new String(bytes, wide ? java.nio.charset.StandardCharsets.UTF_16 : UTF_8);
        return split(text.replaceFirst("^\uFEFF", ""), file);
    }
}
