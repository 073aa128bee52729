package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Programs;
import io.tarmill.text.ShellWords;
import org.junit.jupiter.api.Test;

/**
 * Builds the sdist, and the wheel with this build's jars, installs that outside the checkout, and runs the tests in
 * python/tests against that.
 */
class PythonPackageIT extends ShellTestBase {
    @Test
    void theInstalledWheelPassesItsTests() throws Exception {
        String python = System.getenv().getOrDefault("TARMILL_TEST_PYTHON", "python3");
        Programs.requireThat(
                "the Python tools that .ci/run installs",
                ShellWords.quote(python)
                        + " -c 'import hatchling, cloudpickle, tqdm,"
                        + " pandas, pyarrow, duckdb, pytest, nbclient, ipykernel, PIL'");
        shell.env.put("PYTHON", python);
        shell.env.put("CHECKOUT", Checkout.root().toString());
        Shell.Ended tests = shell.startScript("""
                "$PYTHON" -m pip wheel -q --no-index --no-deps --no-build-isolation "$CHECKOUT/python"
                (here=$PWD; cd "$CHECKOUT/python"; "$PYTHON" -B -m hatchling build -t sdist -d "$here" >&2)
                tar -tf tarmill-*.tar.gz | grep java/cli/src/main/java/io/tarmill/cli/Main.java
                "$PYTHON" -m venv --system-site-packages --without-pip venv
                . venv/bin/activate
                python -m pip install -q --no-index tarmill-*.whl
                python -B -m pytest -q -p no:cacheprovider --basetemp tests "$CHECKOUT/python/tests" >&2
                """).end();
        assertThat(tests.expect(0).err()).contains(" passed").doesNotContain("skipped");
    }
}
