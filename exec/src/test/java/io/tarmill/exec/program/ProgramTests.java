package io.tarmill.exec.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.exec.runner.Fixture;
import io.tarmill.store.job.Checkpointing;
import io.tarmill.store.job.Recipe;
import io.tarmill.store.job.Stopping;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgramTests {
    private static final Program CAT = Fixture.command("cat");

    @ParameterizedTest
    @ValueSource(strings = {"a=/etc/x", "a=../x", "a=b/../../x", "a=", "=x", "a=../dir/", "../a=x", "a=."})
    void refusesAnOutputOutsideTheDirectory(String option) {
        assertThatThrownBy(() -> Program.parseOutput(option, false))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("output");
    }

    @Test
    void refusesWrongCombinations() {
        assertThatThrownBy(() ->
                        CAT.with(Fixture.declaring(Fixture.outputs("a=x"))).withStdout("a"))
                .hasMessageContaining("two outputs");
        assertThatThrownBy(() -> Fixture.command()).hasMessageContaining("no program");
        assertThatThrownBy(() -> new Program(
                        CAT.recipe(),
                        "python",
                        1,
                        null,
                        0,
                        null,
                        0,
                        Stopping.DEFAULT,
                        Checkpointing.NONE,
                        0,
                        1,
                        List.of(),
                        CAT.start()))
                .hasMessageContaining("--python-exe");
        assertThatThrownBy(() -> CAT.withLimits(0, null, 0)).hasMessageContaining("--cpus-per-file");
        assertThatThrownBy(() -> CAT.withLimits(1, Duration.ZERO, 0)).hasMessageContaining("--timeout");
        assertThatThrownBy(() -> CAT.with(Fixture.env(Map.of("", "x")))).hasMessageContaining("--env");
        assertThatThrownBy(() -> Program.of(Recipe.Kind.PYTHON, "module")).hasMessageContaining("module:function");
        assertThatThrownBy(() -> Program.of(Recipe.Kind.PYTHON, "m:f").with(Fixture.stdin()))
                .hasMessageContaining("--stdin");
        assertThatThrownBy(() -> Program.of(Recipe.Kind.RESIDENT, "p", "{}")).hasMessageContaining("placeholder");
    }

    @Test
    void travelsToAnotherMachine() throws Exception {
        Program program = CAT.with(Fixture.declaring(Fixture.outputs("a")))
                .with(Fixture.env(Map.of("K", "V")))
                .withLimits(2, Duration.ofHours(1), 5);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(program);
        }
        assertThat(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject())
                .isEqualTo(program);
    }
}
