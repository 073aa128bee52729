package io.tarmill.exec.ship;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.exec.os.FileTrees;
import io.tarmill.exec.os.Gpus;
import io.tarmill.exec.program.Program;
import io.tarmill.exec.runner.Fixture;
import io.tarmill.exec.runner.Launcher;
import io.tarmill.store.job.Recipe;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShipmentTests extends Fixture {
    private List<String> paths(Program program) throws IOException {
        return ship(program).items().stream().map(Shipment.Item::path).toList();
    }

    @Test
    void shipsTheWordsThatAreLocalFiles() throws Exception {
        for (String name :
                List.of("prog", "cfg.yaml", "my list", "out.csv", "log", "data.tar", "dir/x", "../tools/t")) {
            write(name, name);
        }
        Program program = command("./prog", "--config=cfg.yaml", "../tools/t", "dir", home + "/data.tar", "out.csv");
        assertThat(paths(program.with(declaring(outputs("out.csv")))))
                .containsExactly("../tools/t", "cfg.yaml", "prog");
        assertThat(paths(shell("./prog<'my list'|x \"$(cat cfg.yaml)\" 2> log")))
                .containsExactly("cfg.yaml", "my list", "prog");
    }

    @Test
    void filesAppearAtTheirPathsWithTheirExecutableBits() throws Exception {
        write("../tools/show", "#!/bin/sh\ncat \"$@\" ref/deep/r elsewhere; test -d ref/empty");
        write("ref/deep/r", "r");
        write("ref/work/tarmill.json", "{}");
        write("c", "c");
        Files.createDirectories(home.resolve("ref/empty"));
        Files.createDirectories(home.resolve("sub"));
        Files.createSymbolicLink(home.resolve("ref/loop"), home.resolve("ref"));
        files.addAll(List.of("ref/", write("../elsewhere", "e").toString()));
        Program program = command("../tools/show", "sub/../c");
        assertThat(paths(program)).containsExactly("../tools/show", "c", "elsewhere", "ref/deep/r");
        assertThat(run(program).outputs()).isEqualTo(Map.of("stdout", "cone two\nre"));
    }

    @Test
    void aPythonScriptBringsWhatItImportsAndNoMore() throws Exception {
        Programs.require("python3");
        write(
                "app/main.py",
                "\uFEFFimport os, first as f\r\nfrom pkg import (\r\n  a,  # why\r\n)"
                        + "\r\nfrom space import inner\r\nprint(f.X)");
        write("app/first.py", "try: from second import X\nexcept ImportError: pass");
        write("app/second.py", "X = 42");
        for (String name : List.of(
                "pkg/__init__.py", "pkg/a.py", "pkg/table.csv", "space/inner.py", "space/big.tar", "other.py")) {
            write("app/" + name, "");
        }
        Program program = command("python3", "app/main.py");
        assertThat(paths(program))
                .containsExactly(
                        "app/first.py",
                        "app/main.py",
                        "app/pkg/__init__.py",
                        "app/pkg/a.py",
                        "app/pkg/table.csv",
                        "app/second.py",
                        "app/space/inner.py");
        Launcher launcher = launch(program);
        for (String name : List.of("in", "app/__pycache__/first.x.pyc", "in", "app/__pycache__/x", "in")) {
            assertThat(run(launcher, name, "").outputs()).isEqualTo(Map.of("stdout", "42\n"));
        }
        assertThat(paths(command("python3", "-m", "app.second"))).containsExactly("app/second.py");
        write("app/second.py", "X = __import__('oth' + 'er')");
        assertThat(paths(program)).contains("app/other.py").doesNotContain("app/space/big.tar");
    }

    @Test
    void theVersionFollowsTheContentAlone() throws Exception {
        Path script = write("s", "1");
        Shipment first = ship(command("sh", "s"));
        Files.setLastModifiedTime(script, FileTime.fromMillis(5000));
        assertThat(ship(command("sh", "s")).version()).isEqualTo(first.version());
        write("s", "2");
        assertThat(ship(command("sh", "s")).version()).isNotEqualTo(first.version());
        assertThatThrownBy(() -> first.writeTo(OutputStream.nullOutputStream())).hasMessageContaining("changed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tar czf ../e .", "tar cf ../e -C .. env", "python3 -m zipfile -c ../e bin share"})
    void anArchiveIsUnpackedWithItsBinFirstOnThePath(String pack) throws Exception {
        write("env/bin/wc", "#!/bin/sh\ncat \"$(dirname \"$0\")/../share/word\"; ls -d env/");
        write("env/share/word", "mine\n");
        Programs.run(home.resolve("env"), pack.split(" "));
        archives.add("e#env");
        assertThat(paths(command("env/bin/wc"))).containsExactly("env");
        assertThat(run(command("wc")).outputs()).isEqualTo(Map.of("stdout", "mine\nenv/\n"));
    }

    @Test
    void whatIsNamedMustBeThere() throws Exception {
        write("junk", "not an archive".repeat(100));
        archives.add("junk#env");
        assertThatThrownBy(() -> launch(command("true"))).hasMessageContaining("--archives takes a tar or a zip");
        assertThat(scratch).isEmptyDirectory();
        files.add("absent");
        assertThatThrownBy(() -> ship(command("true"))).hasMessageContaining("--files absent");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "COMMAND;absent;cannot find the program absent",
                "COMMAND;wc -l;--shell",
                "COMMAND;./plain;chmod +x",
                "COMMAND;./windows;Windows line ends",
                "COMMAND;./foreign;cannot find absent",
                "COMMAND;sh,absent.sh;cannot find the script",
                "SHELL;absent {} | wc;on PATH: absent",
                "SHELL;echo \"{};cannot be read",
                "COMMAND;venv/bin/python;virtual environment"
            })
    void theCheckSaysWhyAProgramCannotStart(Recipe.Kind kind, String words, String complaint) throws Exception {
        write("plain", "echo");
        write("windows", "#!/bin/sh\r\necho\r\n");
        write("foreign", "#!/usr/bin/env absent\n");
        write("venv/pyvenv.cfg", "");
        Program program = Program.of(kind, words.split(","));
        assertThatThrownBy(() -> Launcher.inspect(program, ship(program)::writeTo, scratch, Gpus.NONE, true))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(complaint);
    }

    @Test
    void aShippedScriptNeedsNeitherDotSlashNorFirstLine() throws Exception {
        Files.setPosixFilePermissions(write("bare", "echo ran"), FileTrees.PRIVATE);
        Ran ran = run(command("bare"));
        assertThat(ran.stdout()).isEqualTo("ran\n");
        assertThat(ran.attempt().commandLine(0)).isEqualTo("./bare d/in.txt");
    }
}
