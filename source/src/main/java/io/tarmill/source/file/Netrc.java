package io.tarmill.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The logins in {@code ~/.netrc}, each as {@code user:password}. */
final class Netrc {
    private static final Pattern TOKEN =
            Pattern.compile("(?m)^\\s*#.*|(?s:\\bmacdef\\s.*?(?:\\R\\R|\\z))|\"((?:\\\\.|[^\"\\\\])*)\"|(\\S+)");
    private static final String DEFAULT = "";

    private final Map<String, Map<String, String>> machines = new HashMap<>();

    private Netrc(String text) {
        Iterator<String> words = TOKEN.matcher(text)
                .results()
                .map(token ->
                        token.group(1) == null ? token.group(2) : token.group(1).replaceAll("\\\\(.)", "$1"))
                .filter(Objects::nonNull)
                .iterator();
        Map<String, String> fields = new HashMap<>();
        while (words.hasNext()) {
            String word = words.next();
            if (word.equals("default") || (word.equals("machine") && words.hasNext())) {
                fields = new HashMap<>();
                machines.putIfAbsent(
                        word.equals("default") ? DEFAULT : words.next().toLowerCase(Locale.ROOT), fields);
            } else if (Set.of("login", "password", "account").contains(word) && words.hasNext()) {
                fields.put(word, words.next());
            }
        }
    }

    static Netrc read(Map<String, String> env) throws IOException {
        Path file = Path.of(
                env.getOrDefault("NETRC", env.getOrDefault("HOME", System.getProperty("user.home")) + "/.netrc"));
        return new Netrc(Files.isReadable(file) ? new String(Files.readAllBytes(file), UTF_8) : "");
    }

    Optional<String> loginAt(String host) {
        return Optional.ofNullable(machines.get(host))
                .map(fields -> fields.getOrDefault("login", "") + ":" + fields.getOrDefault("password", ""));
    }

    Optional<String> defaultLogin() {
        return loginAt(DEFAULT);
    }
}
