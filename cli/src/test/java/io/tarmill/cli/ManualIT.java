package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Nginx;
import io.tarmill.testkit.Programs;
import io.tarmill.text.ShellWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the commands that the README, the manual and the examples give, as they stand there. */
class ManualIT extends ShellTestBase {
    private static final Pattern CLUSTER_COMMAND = Pattern.compile(" ((?:run|worker|status) .*)");
    private static final String END_OF_STEP = "\036";

    @BeforeEach
    void standInForTheCheckout() throws Exception {
        Programs.require("python3");
        shell.sh("mkdir bin && ln -s \"$TARMILL\" bin/tarmill && cp -r "
                + ShellWords.quote(Checkout.root() + "/examples") + " .");
    }

    @Test
    void theReadmeExampleAgreesWithTarAndAwk() throws Exception {
        Programs.require("bunzip2");
        Shell.Ended run = shell.startScript(
                        ManualPage.all().get(0).steps().get(0).command())
                .end()
                .expect(0);

        assertThat(run.out()).isEmpty();
        assertThat(run.err()).contains("40 inputs: 40 done, 0 failed").doesNotContain("WARN", "INFO");
        shell.sh("""
                mkdir loose && tar -xf examples/sample.tar.bz2 -C loose && cd loose && bunzip2 notes/*/*.bz2
                for f in notes/*/*.txt; do python3 ../examples/analyse.py $f; done
                cat notes/*/*.words | awk '{n[$1] += $2} END {for (w in n) print w "\\t" n[w]}' |
                  LC_ALL=C sort > ../words
                cat notes/*/*.longest > ../longest
                """);
        assertThat(shell.read("work/jobs/main/aggregate/words"))
                .contains("sacks\t")
                .isEqualTo(shell.read("words"));
        assertThat(shell.read("work/jobs/main/aggregate/longest")).isEqualTo(shell.read("longest"));
        assertThat(shell.lines("work/jobs/main/aggregate/size"))
                .startsWith("file,lines,words")
                .hasSize(41);
        assertThat(shell.lines("work/jobs/main/aggregate/top")).hasSize(40);
        assertThat(Shell.json(shell.read("work/jobs/main/summary.json"))
                        .get("covered")
                        .asInt())
                .isEqualTo(40);
    }

    static Stream<ManualPage> pagesWithOutput() throws IOException {
        return ManualPage.all().stream().filter(page -> !page.steps().isEmpty());
    }

    @ParameterizedTest
    @MethodSource("pagesWithOutput")
    void aPagePrintsWhatItShows(ManualPage page) throws Exception {
        StringBuilder script = new StringBuilder(
                "set +e +o pipefail; PATH=$PWD/bin:$PATH; exec 2>&1; trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT\n");
        page.steps().forEach(step -> script.append(step.command() + "\nprintf '\\036%s\\036' $?\n"));
        Map.of("| parallel ", "parallel", "bzip2", "bzip2", "--octave", "octave", ".zst", "zstd")
                .forEach((word, program) -> {
                    if (script.indexOf(word) >= 0) {
                        Programs.require(program);
                    }
                });
        if (script.indexOf("perl ") >= 0) {
            Programs.requirePerlModules();
        }
        for (ManualPage.Block block : page.blocks()) {
            if (!block.name().isEmpty()) {
                shell.write(block.name(), block.text());
            }
        }

        String[] printed;
        try (Nginx web = script.indexOf("https://") < 0
                ? null
                : new Nginx(shell.folder.resolve("examples"), shell.folder.resolve("nginx"))) {
            printed = shell.sh(script.toString().replace("https://example.org/", web == null ? "" : web.url("")))
                    .split(END_OF_STEP, -1);
        }

        int at = 0;
        for (ManualPage.Step step : page.steps()) {
            // A slow machine has time to show its progress.
            String text = printed[at++].replaceAll("(?m)^tarmill: (\\d+ of \\d+ done|reading|aggregating).*\n", "");
            assertThat(text).as(step.command()).matches(step.pattern());
            assertThat(printed[at++]).as(step.command()).isEqualTo(Integer.toString(step.exitCode()));
        }
    }

    /** Each has to parse. A run is then made without the cluster, whose own tests are elsewhere. */
    @Test
    void theCommandsForClustersRunOnOneMachine() throws Exception {
        shell.sh("echo one >a; tar -cf data.tar.bz2 a; cp examples/analyse.py .; ln -s examples"
                + " code; cp examples/*.args job.args");
        int runs = 0;
        for (ManualPage page : ManualPage.all()) {
            for (String line : String.join("", page.blocks("sh"))
                    .replace("\\\n", "")
                    .lines()
                    .toList()) {
                Matcher command = CLUSTER_COMMAND.matcher(line);
                if (!page.toString().endsWith("commands.md") && command.find()) {
                    Invocation.parse(ShellWords.split(command.group(1).replace("@job.args", "")));
                    if (command.group(1).startsWith("run ")) {
                        shell.sh("rm -rf work; \"$TARMILL\" "
                                + command.group(1)
                                        .replaceAll("hdfs:///|s3://bucket/|/shared/|/home/sgeadmin/", "")
                                        .replaceAll("--(launch '.*?'|max-\\w+ \\d+|pool \\w+)", ""));
                        runs++;
                    }
                }
            }
        }
        assertThat(runs).isGreaterThan(6);
    }

    @Test
    void everyExampleInTheHelpParses() {
        for (Command command : Command.values()) {
            for (String example : command.examples) {
                assertThat(Invocation.parse(ShellWords.split(example.replaceFirst(" \\| tar.*", "")))
                                .command())
                        .isEqualTo(command);
            }
        }
    }

    @Test
    void eachJavaExcerptIsFromAnExampleThatRuns() throws Exception {
        String examples = shell.sh("cat $(find examples -name '*.java')").replaceAll("\\s", "");
        assertThat(ManualPage.all().stream().flatMap(page -> page.blocks("java").stream()))
                .isNotEmpty()
                .allMatch(block -> examples.contains(block.replaceAll("\\s", "")));
    }

    @Test
    void everyLinkLeadsSomewhere() throws Exception {
        List<ManualPage> pages = new ArrayList<>(ManualPage.all());
        pages.add(ManualPage.of(Checkout.root().resolve("CHANGELOG.md")));
        shell.sh("ls examples/*/README.md")
                .lines()
                .forEach(page -> pages.add(ManualPage.of(Checkout.root().resolve(page))));
        List<String> broken = new ArrayList<>();
        for (ManualPage page : pages) {
            for (String link : page.links()) {
                String[] parts = link.split("#", 2);
                Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
                if (!Files.exists(target)
                        || (parts.length > 1 && !ManualPage.of(target).anchors().contains(parts[1]))) {
                    broken.add(page + ": " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"shell, lines", "python, result", "resident, result", "java, letters", "mpi, counts"})
    void aWorkedExampleRuns(String example, String aggregate) throws Exception {
        if (example.equals("mpi")) {
            Programs.requireMpiCompiler();
            shell.env.putAll(Map.of("OMPI_ALLOW_RUN_AS_ROOT", "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"));
        } else if (example.equals("resident")) {
            Programs.requirePerlModules();
        }
        shell.sh(commandsOf("examples/" + example + "/README.md").get(0));
        assertThat(shell.status("work --job " + example).get("done").asInt()).isEqualTo(40);
        assertThat(shell.read("work/jobs/" + example + "/aggregate/" + aggregate))
                .containsPattern("\\d");
    }

    @Test
    void theCommandReferenceIsUpToDate() throws Exception {
        assertThat(Checkout.root().resolve("docs/commands.md"))
                .as("make it again with: bin/tarmill --reference > docs/commands.md")
                .hasContent(shell.tarmill("--reference").expect(0).out());
    }

    /** The lines of a page that begin with the launcher. */
    private static List<String> commandsOf(String page) throws IOException {
        return Files.readString(Checkout.root().resolve(page))
                .replace("\\\n", " ")
                .lines()
                .map(String::strip)
                .filter(line -> line.startsWith("bin/tarmill "))
                .toList();
    }
}
