package io.tarmill.text;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes and reads words of the POSIX shell. */
public final class ShellWords {
    private static final Pattern TOKEN = Pattern.compile(
            "(>[>|]?\\s*)?((?:'[^']*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|\\\\.|[^\\s'\"\\\\;&|<>()`]++)++)", Pattern.DOTALL);
    private static final Pattern QUOTED =
            Pattern.compile("'([^']*+)'|\"((?:[^\"\\\\]++|\\\\.)*+)\"|\\\\(.)", Pattern.DOTALL);

    private ShellWords() {}

    public static boolean isPlain(String word) {
        for (int i = 0; i < word.length(); i++) {
            char c = word.charAt(i);
            if (c > 'z' || !(Character.isLetterOrDigit(c) || "_./+:@%,-".indexOf(c) >= 0)) {
                return false;
            }
        }
        return !word.isEmpty();
    }

    public static boolean isVariable(String name) {
        return name.matches("[A-Za-z_][A-Za-z0-9_]*");
    }

    /** An argument, in quotes if it needs them. Only a command's first word needs them for an equals sign. */
    public static String quote(String word) {
        return isPlain(word.replace('=', '_')) ? word : inQuotes(word);
    }

    public static String inQuotes(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }

    public static String join(List<String> words) {
        StringJoiner line = new StringJoiner(" ");
        words.forEach(word -> line.add(isPlain(word) ? word : inQuotes(word)));
        return line.toString();
    }

    /** The words of a line, without quotes, operators and the files that it redirects into. Expands nothing. */
    public static List<String> split(String line) {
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
