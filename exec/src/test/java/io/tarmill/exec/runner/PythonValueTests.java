package io.tarmill.exec.runner;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.exec.program.Program;
import io.tarmill.store.job.Recipe;
import io.tarmill.testkit.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What becomes of the values of pandas and NumPy that a {@code --python} function returns. */
class PythonValueTests extends Fixture {
    /** An expression, and on the next line its JSON. */
    private static final String VALUES = """
            pd.Series(['a', 'b', 'a']).value_counts()
              {"a": 2, "b": 1}
            pd.Series([1.5, None], index=pd.to_datetime(['2020-01-02', None]))
              {"2020-01-02T00:00:00": 1.5, "null": null}
            pd.Series([1, None], dtype='Int64')
              {"0": 1, "1": null}
            TABLE.groupby(['k', 'n']).size()
              {"[\\"a\\", 1]": 1, "[\\"b\\", 2]": 1}
            pd.cut(TABLE.n, [0, 5]).value_counts()
              {"(0, 5]": 2}
            TABLE
              [{"k": "a", "n": 1, "x": 0.5}, {"k": "b", "n": 2, "x": null}]
            TABLE[TABLE.n > 1][['n', 'x']]
              [{"index": 1, "n": 2, "x": null}]
            [float('inf'), -np.inf, np.float32('inf'), D('-Infinity'), np.array([np.inf])]
              [1e999, -1e999, 1e999, -1e999, [1e999]]
            {'rows': list(TABLE[['n']].itertuples(index=False)), 'plain': (1, [2])}
              {"rows": [{"n": 1}, {"n": 2}], "plain": [1, [2]]}
            TABLE.set_index(['k', 'n'])
              [{"k": "a", "n": 1, "x": 0.5}, {"k": "b", "n": 2, "x": null}]
            TABLE[['k']].set_index('k', drop=False)
              [{"k": "a"}, {"k": "b"}]
            TABLE[['n']].agg(['min', 'max'])
              [{"index": "min", "n": 1}, {"index": "max", "n": 2}]
            {'none': TABLE[:0], 'times': pd.DataFrame({'t': pd.to_datetime(['2020-01-02', None])})}
              {"none": [], "times": [{"t": "2020-01-02T00:00:00"}, {"t": null}]}
            [pd.NA, pd.NaT, np.datetime64('NaT'), np.timedelta64('NaT'), np.float32('nan'), np.ma.masked, D('NaN')]
              [null, null, null, null, null, null, null]
            [np.datetime64('2020-01-02'), np.datetime64('2020-01-02T03:04:05', 'ns'), np.datetime64(1, 'ns')]
              ["2020-01-02", "2020-01-02T03:04:05", "1970-01-01T00:00:00.000000001"]
            np.array([['2020-01-02', 'NaT']], dtype='M8[ns]')
              [["2020-01-02T00:00:00", null]]
            np.array([(1, '2020-01-02')], dtype='i4,M8[ns]')
              [[1, "2020-01-02T00:00:00"]]
            [pd.Timedelta(seconds=86410.5), timedelta(1, 10.5), np.timedelta64(86410500000000, 'ns'), timedelta(0)]
              ["P1DT0H0M10.5S", "P1DT0H0M10.5S", "P1DT0H0M10.5S", "P0DT0H0M0S"]
            [D('0.10'), D('12345678901234567890.123456789'), D('-1E+3')]
              [0.10, 12345678901234567890.123456789, -1E+3]
            {np.int64(7): np.int8(1), np.bool_(False): np.longdouble(2), D('1.50'): np.arange(2), pd.NA: np.str_('é')}
              {"7": 1, "false": 2.0, "1.50": [0, 1], "null": "é"}
            {np.datetime64('2020-01-02'): pd.Period('2020-01'), 2: pd.Index([1, 2])}
              {"2020-01-02": "2020-01", "2": [1, 2]}
            """;

    private Launcher launcher;

    @BeforeEach
    void start() throws Exception {
        Path bin = pythonWithPandas().getParent();
        inherited.put("PATH", bin + ":" + inherited.get("PATH"));
        write("job.py", """
                from datetime import timedelta
                from decimal import Decimal as D
                import numpy as np, pandas as pd
                TABLE = pd.DataFrame({'k': ['a', 'b'], 'n': [1, 2], 'x': [0.5, None]})
                def run(path): return eval(open(path, encoding='utf-8').read())
                """);
        launcher = launch(Program.of(Recipe.Kind.PYTHON, "job:run"));
    }

    @Test
    void eachValueKeepsItsLabelsAndDigitsOrIsRefused() throws Exception {
        List<String> lines = VALUES.lines().map(String::strip).toList();
        SoftAssertions all = new SoftAssertions();
        for (int i = 0; i < lines.size(); i += 2) {
            Ran ran = run(launcher, "in", lines.get(i));
            all.assertThat(ran.outputs().get("result"))
                    .as("%s %s", lines.get(i), ran.attempt().detail())
                    .isEqualTo(lines.get(i + 1) + "\n");
        }
        all.assertAll();
        for (String twice : List.of("pd.Series([1, 2], index=['k', 'k'])", "TABLE[['k', 'k']]")) {
            assertThat(run(launcher, "in", twice).attempt().detail()).contains("the label 'k' twice");
        }
    }

    /** The first python3 on the path need not be the one that the system's packages are for. */
    private static Path pythonWithPandas() throws Exception {
        for (Path python : Stream.of(System.getenv("PATH").split(":", -1))
                .map(bin -> Path.of(bin, "python3"))
                .filter(Files::isExecutable)
                .toList()) {
            String probe = "import importlib.util as u, sys; sys.exit(not u.find_spec('pandas'))";
            if (new ProcessBuilder(python.toString(), "-c", probe).start().waitFor() == 0) {
                return python;
            }
        }
        throw Programs.missing("no python3 has pandas");
    }
}
