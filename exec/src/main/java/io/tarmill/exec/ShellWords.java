package io.tarmill.exec;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes and reads words of the POSIX shell. */
final class ShellWords {
    private static final Pattern PLAIN = Pattern.compile("[\\w./+:@%,-]+");
    private static final Pattern TOKEN = Pattern.compile(
            "(>[>|]?\\s*)?((?:'[^']*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|\\\\.|[^\\s'\"\\\\;&|<>()`]++)++)", Pattern.DOTALL);
    private static final Pattern QUOTED =
            Pattern.compile("'([^']*+)'|\"((?:[^\"\\\\]++|\\\\.)*+)\"|\\\\(.)", Pattern.DOTALL);

    private ShellWords() {}

    static boolean isPlain(String word) {
        return PLAIN.matcher(word).matches();
    }

    static String quote(String word) {
        return isPlain(word) ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    static String join(List<String> words) {
        return words.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
    }

    /** The words of a line, without quotes, operators and the files that it redirects into. Expands nothing. */
    static List<String> split(String line) {
        List<String> words = new ArrayList<>();
        for (Matcher token = TOKEN.matcher(line); token.find(); ) {
            if (token.group(1) == null) {
                String word = QUOTED.matcher(token.group(2)).replaceAll("$1$2$3");
                words.add(word);
                int inner = token.group(2).contains("\"") ? word.indexOf("$(") : -1;
                if (inner >= 0) {
                    words.addAll(split(word.substring(inner + 2)));
                }
            }
        }
        return words;
    }
}
