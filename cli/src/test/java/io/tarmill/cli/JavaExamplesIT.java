package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Programs;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples that use the Java API. {@code .ci/install} also builds the first with Maven. */
class JavaExamplesIT extends ShellTestBase {
    @Test
    void theLibraryExampleDecodesAndRuns() throws Exception {
        Programs.require("bzip2");
        FiveOutputs.copyTo(shell);
        String first = "notes/april/01.txt";

        String printed = shell.sh("cd '" + Shell.HOME + "'; java -XX:TieredStopAtLevel=1 -cp 'jars/*'"
                + " examples/library/src/main/java/LineCounts.java \"$OLDPWD\"/{sample.tar.bz2,work}");

        assertThat(printed.lines())
                .containsExactly(
                        "the tar has "
                                + shell.sh("bzip2 -dc sample.tar.bz2 | wc -c").strip() + " bytes",
                        "done: 40 done, 0 failed, 0 pending",
                        first + ": "
                                + shell.sh("tar -xOf sample.tar.bz2 " + first + ".bz2 | bzip2 -d | wc -l")
                                        .strip());
    }

    @Test
    @Slow
    void aUsersOwnSparkJobReadsTheOutputs() throws Exception {
        String submit = SparkRelease.SPARK3.submit();
        FiveOutputs.copyTo(shell);
        shell.tarmill("run sample.tar.bz2 work" + FiveOutputs.JOB).expect(0);
        shell.env.put("JAR", Shell.TARGET.resolve("tarmill.jar").toString());
        shell.sh("javac -proc:none -cp \"$JAR:" + SparkRelease.SPARK3.home() + "/jars/*\" -d classes '" + Shell.HOME
                + "/examples/spark-job/LongestLine.java' && jar -cf longest.jar -C classes .");

        String printed = shell.sh(submit + "--jars \"$JAR\" --class LongestLine longest.jar work");

        List<String> lines = shell.lines("work/jobs/main/aggregate/longest");
        String longest =
                lines.stream().max(Comparator.comparing(String::length)).orElseThrow();
        String name = shell.tarmill("ls work").lines().get(lines.indexOf(longest));
        assertThat(printed).isEqualTo("40 files; " + name + " has " + longest.length() + " characters\n");
    }
}
