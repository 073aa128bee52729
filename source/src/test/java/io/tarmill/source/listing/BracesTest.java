package io.tarmill.source.listing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BracesTest {
    @Test
    void bracesExpandAsInBash(@TempDir Path folder) throws Exception {
        List<String> texts = new ArrayList<>(List.of(
                "s-{000..012}.tar",
                "{a,b}{1..3}",
                "{10..1..4}",
                "{-02..2}",
                "{a..e..2}",
                "{a,{b,c}d}e",
                "x{,.gz}",
                "{a}",
                "{a..3}",
                "{a,b",
                "{x{a,b}}",
                "{1..03}",
                "{0..10}",
                "{1..5..-2}",
                "{2015-01-{01..02},z}"));
        Random random = new Random(15);
        for (int i = 0; i < 200; i++) {
            texts.add("x" + randomBraces(random, 3));
        }
        String script = texts.stream().map(text -> "echo " + text + "\n").collect(Collectors.joining());
        assertThat(texts.stream().map(text -> String.join(" ", Braces.expand(text))))
                .containsExactlyElementsOf(
                        Programs.run(folder, "bash", "-c", script).lines().toList());
    }

    private static String randomBraces(Random random, int depth) {
        return switch (depth == 0 ? random.nextInt(2) : random.nextInt(4)) {
            case 0 -> "ab".substring(random.nextInt(3));
            case 1 -> "{" + "0".repeat(random.nextInt(2)) + random.nextInt(4) + ".." + (random.nextInt(5) - 1) + "}";
            case 2 -> "{" + randomBraces(random, depth - 1) + "," + randomBraces(random, depth - 1) + "}";
            default -> randomBraces(random, depth - 1) + "-" + randomBraces(random, depth - 1);
        };
    }
}
