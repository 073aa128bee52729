package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.aggregate.report.Completion;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
            """;

    @TempDir
    Path built;

    /** Whether the processor and the reducer are shipped, and only what they use is on the class path. */
    private boolean shipped;

    @BeforeEach
    void makeSource() throws Exception {
        sh("mkdir in; echo 1 >in/a.txt; echo 10 >in/b.txt; touch calls");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEditOfWhatAProcessorUsesRunsTheFilesAgain(boolean shipped) throws Exception {
        this.shipped = shipped;
        assertThat(buildAndRun(1, 1)).isEqualTo("2");
        assertThat(buildAndRun(1, 1)).isEqualTo("2");
        assertThat(calls()).isEqualTo(2);
        assertThat(buildAndRun(3, 1)).isEqualTo("6");
        assertThat(notes).anyMatch(note -> note.contains("Step has changed"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEditOfWhatAReducerUsesMakesTheAggregateAgainAndRunsNoFile(boolean shipped) throws Exception {
        this.shipped = shipped;
        assertThat(buildAndRun(1, 1)).isEqualTo("2");
        assertThat(buildAndRun(1, 5)).isEqualTo("10");
        assertThat(calls()).isEqualTo(2);
    }

    private String buildAndRun(int width, int weight) throws Exception {
        Path classes = Files.createTempDirectory(built, "classes");
        compile(classes, "Width", "public class Width { public static int of(long any) { return " + width + "; } }");
        compile(classes, "Weight", "public class Weight { public static int of() { return " + weight + "; } }");
        compile(classes, "Step", PROCESSOR.formatted(folder + "/calls"));
        compile(classes, "Total", REDUCER);
        if (shipped) {
            sh("mv " + classes + "/{Step,Total}.class .");
        }
        String line = "--processor=Step --output=n --reduce=n=class:Total"
                + (shipped ? " --files=%1$s/Step.class --files=%1$s/Total.class".formatted(folder) : "");
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()}, before)) {
            thread.setContextClassLoader(loader);
            assertThat(execute(RUN, "in", work, line).completion()).isEqualTo(Completion.DONE);
        } finally {
            thread.setContextClassLoader(before);
        }
        return read("work/jobs/main/aggregate/n");
    }

    private static void compile(Path classes, String name, String source) throws IOException {
        Path file = Files.writeString(classes.resolve(name + ".java"), source);
        String path = classes + ":" + System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-cp", path, file.toString()))
                .isZero();
    }
}
