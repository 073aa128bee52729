package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.aggregate.report.Completion;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A program that calls the Java API has its processor and reducer on the class path, and is built again and again. */
class ClassPathTest extends LinesTestBase {
    private static final String PROCESSOR = """
            import java.nio.file.*;

            public class Step implements io.tarmill.exec.Processor {
                public void process(Context file) throws Exception {
                    Files.writeString(Path.of("%s"), "\\n", StandardOpenOption.APPEND);
                    file.write("n", "x".repeat(Width.of(1L << 40)));
                }
            }

            class Width { static int of(long any) { return %d; } }
            """;

    private static final String REDUCER = """
            import java.io.*;

            public class Total implements io.tarmill.aggregate.Reducer<Integer> {
                public Integer empty() { return 0; }
                public Integer merge(Integer earlier, Integer later) { return earlier + later; }

                public Integer add(Integer total, String file, InputStream output) throws IOException {
                    return total + output.readAllBytes().length * Weight.of();
                }

                public void write(Integer total, OutputStream aggregate) throws IOException {
                    aggregate.write(total.toString().getBytes());
                }
            }

            class Weight { static int of() { return %d; } }
            """;

    @BeforeEach
    void makeSource() throws Exception {
        sh("mkdir in; echo 1 >in/a.txt; echo 10 >in/b.txt; touch calls");
    }

    @Test
    void anEditOfWhatAProcessorUsesRunsTheFilesAgain() throws Exception {
        assertThat(buildAndRun(1, 1)).isEqualTo("2");
        assertThat(buildAndRun(1, 1)).isEqualTo("2");
        assertThat(calls()).isEqualTo(2);
        assertThat(buildAndRun(3, 1)).isEqualTo("6");
        assertThat(notes).anyMatch(note -> note.contains("Step has changed"));
    }

    @Test
    void anEditOfWhatAReducerUsesMakesTheAggregateAgainAndRunsNoFile() throws Exception {
        assertThat(buildAndRun(1, 1)).isEqualTo("2");
        assertThat(buildAndRun(1, 5)).isEqualTo("10");
        assertThat(calls()).isEqualTo(2);
    }

    private String buildAndRun(int width, int weight) throws Exception {
        Path classes = Files.createTempDirectory(folder, "classes");
        Path step = Files.writeString(classes.resolve("Step.java"), PROCESSOR.formatted(folder + "/calls", width));
        Path total = Files.writeString(classes.resolve("Total.java"), REDUCER.formatted(weight));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, step.toString(), total.toString()))
                .isZero();
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try (URLClassLoader built =
                new URLClassLoader(new URL[] {classes.toUri().toURL()}, before)) {
            thread.setContextClassLoader(built);
            assertThat(execute(RUN, "in", work, "--processor=Step --output=n --reduce=n=class:Total")
                            .completion())
                    .isEqualTo(Completion.DONE);
        } finally {
            thread.setContextClassLoader(before);
        }
        return read("work/jobs/main/aggregate/n");
    }
}
