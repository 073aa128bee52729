package io.tarmill.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.pipeline.request.Installation;
import io.tarmill.store.TarmillException;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gives the arguments as they were typed, byte for byte, or refuses them: Java and YARN both rewrite some. */
final class ExactArguments {
    /** In front of a word that {@code conf/emr/add-step.sh} has put out of YARN's reach. */
    private static final String ENCODED = "tarmill-base64:";

    private static final String WAY_ROUND = " Put it in an @file, which may hold the -- and the program too.";

    private ExactArguments() {}

    static List<String> of(List<String> received) throws IOException {
        Charset locale = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));
        List<String> words = received;
        if (received.stream().anyMatch(word -> !US_ASCII.newEncoder().canEncode(word))) {
            words = asUtf8(received, locale, ownCommandLine());
        }
        if (Installation.isSubmitted() && !locale.equals(UTF_8) && !Installation.isStartedByClusterManager()) {
            refuseAny(
                    words,
                    word -> word.contains("??"),
                    "may have had letters that spark-submit, with no UTF-8 locale, turned into ??");
        }
        if (!Installation.isStartedByClusterManager()) {
            return words;
        }
        Path script = Path.of("launch_container.sh");
        if (Files.isReadable(script)) {
            refuseRewritten(words, new String(Files.readAllBytes(script), UTF_8));
        }
        return words.stream()
                .map(word -> word.startsWith(ENCODED)
                        ? utf8(Base64.getDecoder().decode(word.substring(ENCODED.length())))
                        : word)
                .toList();
    }

    /** Java decodes arguments by the locale, and loses what does not fit it. Linux still has their bytes. */
    static List<String> asUtf8(List<String> received, Charset locale, List<byte[]> commandLine) {
        Deque<String> words = new ArrayDeque<>();
        int at = commandLine.size() - 1;
        for (int i = received.size() - 1; i >= 0; i--, at--) {
            String word = received.get(i);
            while (at >= 0 && !new String(commandLine.get(at), locale).equals(word)) {
                at--;
            }
            if (at < 0) {
                refuseAny(List.of(word), lost -> lost.indexOf(0xFFFD) >= 0, "has bytes that Java's locale cannot read");
            }
            words.addFirst(at < 0 ? word : utf8(commandLine.get(at)));
        }
        return List.copyOf(words);
    }

    /**
     * YARN turns two opening braces into a dollar sign and deletes two closing ones, and a shell then reads backticks
     * and backslashes. All but the deletion shows against the container's script, and that leaves braces open.
     */
    static void refuseRewritten(List<String> words, String containerScript) {
        refuseAny(
                words,
                word -> !containerScript.contains("--arg '"
                                + word.replace("$", "\\$").replace("\"", "\\\"").replace("'", "'\\''") + "' ")
                        || word.replace("}", "").length()
                                        - word.replace("{", "").length()
                                >= 2,
                "is not as it was typed: in cluster mode YARN rewrites {{, }}, backticks and backslashes");
    }

    private static void refuseAny(List<String> words, Predicate<String> spoilt, String why) {
        Optional<String> word = words.stream().filter(spoilt).findFirst();
        if (word.isPresent()) {
            throw TarmillException.usage("the argument " + shown(word.get()) + " " + why + "." + WAY_ROUND);
        }
    }

    private static String utf8(byte[] word) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(word)).toString();
        } catch (CharacterCodingException e) {
            throw TarmillException.usage(
                    "the argument " + shown(new String(word, UTF_8)) + " is not UTF-8, so it cannot be"
                            + " passed on exactly. Put those bytes in a script, and name the script.");
        }
    }

    /** Without what follows an equals sign, which may be a credential. */
    private static String shown(String word) {
        return ShellWords.quote(word.replaceFirst("(?s)^([\\w.-]+=).+", "$1..."));
    }

    private static List<byte[]> ownCommandLine() throws IOException {
        Path file = Path.of("/proc/self/cmdline");
        String all = Files.exists(file) ? Files.readString(file, ISO_8859_1) : "\0";
        return Stream.of(all.substring(0, all.length() - 1).split("\0", -1))
                .map(word -> word.getBytes(ISO_8859_1))
                .toList();
    }
}
