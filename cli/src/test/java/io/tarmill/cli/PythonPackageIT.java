package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Programs;
import io.tarmill.text.ShellWords;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the tests in python/tests against a package with this build's jars, outside the checkout. */
class PythonPackageIT extends ShellTestBase {
    private static final String PYTEST =
            "python -B -m pytest -q -p no:cacheprovider --basetemp tests \"$CHECKOUT\"/python/tests/%s >&2";

    @BeforeEach
    void makeEnvironment() throws Exception {
        String python = System.getenv().getOrDefault("TARMILL_TEST_PYTHON", "python3");
        Programs.requireThat(
                "the Python tools that .ci/run installs",
                ShellWords.quote(python) + " -c 'import hatchling, cloudpickle, dask.bag, tqdm,"
                        + " pandas, pyarrow, duckdb, pytest, nbclient, ipykernel, PIL, webdataset'");
        shell.env.put("PYTHON", python);
        shell.env.put("CHECKOUT", Checkout.root().toString());
        shell.sh("\"$PYTHON\" -m venv --system-site-packages --without-pip venv");
    }

    static Stream<String> files() {
        return Arrays.stream(Checkout.root().resolve("python/tests").toFile().list())
                .sorted()
                .filter(name -> name.startsWith("test_"));
    }

    @ParameterizedTest
    @MethodSource("files")
    void thePackagePassesItsTests(String file) throws Exception {
        requirePassing("""
                ln -s "$TARMILL" venv/bin
                cp -rL "$CHECKOUT/python/src/tarmill" venv/lib/python*/site-packages
                ln -s "${TARMILL%/bin/*}" "$(echo venv/lib/python*/site-packages)/tarmill/distribution"
                """, file);
    }

    @Test
    void theSdistHasTheJavaSourcesAndNoLink() throws Exception {
        shell.sh("here=$PWD; cd \"$CHECKOUT/python\"; \"$PYTHON\" -B -m hatchling build -t sdist -d \"$here\"");

        assertThat(shell.sh("tar -tvf tarmill-*.tar.gz"))
                .contains("java/cli/src/main/java/io/tarmill/cli/Main.java", "src/tarmill/_values.py")
                .doesNotContain(" -> ");
    }

    /** Packing the jars takes most of the time. */
    @Test
    @Slow
    void theInstalledWheelRunsTheExamples() throws Exception {
        requirePassing("""
                "$PYTHON" -m pip wheel -q --no-index --no-deps --no-build-isolation "$CHECKOUT/python"
                python -m pip install -q --no-index tarmill-*.whl
                """, "test_examples.py");
    }

    private void requirePassing(String installing, String file) throws Exception {
        Shell.Ended tests = shell.startScript(". venv/bin/activate\n" + installing + PYTEST.formatted(file))
                .end();

        assertThat(tests.expect(0).err()).contains(" passed").doesNotContain("skipped");
    }
}
