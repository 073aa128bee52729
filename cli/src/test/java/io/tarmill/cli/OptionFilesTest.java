package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionFilesTest {
    private static final String TEXT =
            "# five outputs\n--output a={#}.txt \\\n  --env 'A=b c' # why\n-- echo \"\\\"$x\\\"\" ''";
    private static final List<String> WORDS =
            List.of("run", "--output", "a={#}.txt", "--env", "A=b c", "--", "echo", "\"$x\"", "", "@kept");

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileSavedOnWindowsGivesTheSameWords(String encoding, @TempDir Path folder) throws IOException {
        Path clean = Files.writeString(folder.resolve("clean"), TEXT);
        Path saved = Files.write(folder.resolve("saved"), ("\uFEFF" + TEXT.replace("\n", "\r\n")).getBytes(encoding));
        assertThat(OptionFiles.expand(List.of("run", "@" + clean, "@kept"))).isEqualTo(WORDS);
        assertThat(OptionFiles.expand(List.of("run", "@" + saved, "@kept"))).isEqualTo(WORDS);
    }

    @Test
    void anOpenQuoteIsRefusedWithItsLine() {
        assertThatThrownBy(() -> OptionFiles.split("a\nb 'c\n", "f")).hasMessageContaining("line 2 of f");
    }

    @Test
    void everyExampleInTheHelpParses() {
        for (Command command : Command.values()) {
            for (String example : command.examples) {
                List<String> words = OptionFiles.split(example.replaceFirst(" \\| tar.*", ""), "example");
                assertThat(Invocation.parse(words).command()).isEqualTo(command);
            }
        }
    }
}
