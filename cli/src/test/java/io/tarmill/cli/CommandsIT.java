package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarmill.testkit.Programs;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands on one machine. */
class CommandsIT extends ShellTestBase {
    private static final String COPY = " --stdout n --reduce n=concat -- cat";
    private static final String AGGREGATE = "work/jobs/main/aggregate/n";

    @Test
    void exactlyTheFailingFilesAreFlaggedAndRetried() throws Exception {
        shell.numberedArchive(30);
        String log = "echo $1 >> " + shell.folder + "/ran\n";
        shell.write(
                "p.sh",
                log + "case $1 in *7) echo \"cannot parse $1 at byte $$\" >&2; exit 5;; *0009) exit;; esac\n"
                        + "cp $1 $1.out");
        String run = "run in.tar work --output n={}.out --reduce n=concat --max-attempts 2 -- sh p.sh";

        assertThat(shell.tarmill(run).expect(1).err())
                .contains("26 done, 4 failed", "3 files failed (exit): cannot parse <file> at byte # (code 5)")
                .contains("tarmill retry work --cause missing-output");
        assertThat(shell.tarmill("ls work --state failed").lines()).containsExactly("f0007", "f0009", "f0017", "f0027");
        JsonNode listed = Shell.json(shell.tarmill("ls work --json").lines().get(6));
        assertThat(List.of(listed.get("cause").asText(), listed.get("attempts").asInt()))
                .containsExactly("exit", 2);
        assertThat(shell.lines("work/jobs/main/failed.csv")).hasSize(5);
        assertThat(shell.lines(AGGREGATE)).hasSize(26);
        List<String> logs = shell.tarmill("logs work f0007").expect(0).lines();
        assertThat(logs)
                .anyMatch(line -> line.startsWith("attempt 2 of 2: failed (exit 5)"))
                .contains("--- stderr ---");
        shell.write("f0007", "the user's own");
        shell.env.put("TMPDIR", shell.folder.toString());
        Shell.Ended byHand = shell.startScript("tarmill() { \"$TARMILL\" \"$@\"; }\n" + logs.get(logs.size() - 1))
                .end();
        assertThat(byHand.expect(5).err()).contains("cannot parse f0007");
        assertThat(shell.read("f0007")).isEqualTo("the user's own");

        shell.write("ran", "");
        shell.tarmill(run).expect(1);
        assertThat(shell.lines("ran"))
                .as("a resumed run leaves failed files alone")
                .isEmpty();
        shell.write("p.sh", log + "cp $1 $1.out");
        shell.tarmill("retry work --cause missing-output").expect(1);
        assertThat(shell.lines("ran")).containsExactly("f0009");
        shell.tarmill("retry work").expect(0);
        assertThat(shell.lines("ran")).containsExactlyInAnyOrder("f0009", "f0007", "f0017", "f0027");
        assertThat(shell.read(AGGREGATE)).isEqualTo(Shell.allNumbered(30));
        assertThat(shell.status("work").get("versions"))
                .extracting(JsonNode::asInt)
                .containsExactly(26, 4);
    }

    @Test
    void everyKindOfNameWorksUnderTheCLocale() throws Exception {
        Programs.require("bzip2");
        List<String> names = List.of(
                "-dash",
                ".hidden",
                "100%41",
                "_under",
                "a b/c:d",
                "new\nline",
                "q'u\"o$(te)`s`",
                "st*r{}",
                "z%B1",
                "日本/é.txt");
        for (String name : names) {
            shell.write("in/" + name, name + "\n");
        }
        shell.sh("cd in && mv z%B1 $'z\\xb1' && tar --sort=name -cjf ../ärchiv.tar.bz2 .");
        shell.env.put("LC_ALL", "C");

        shell.tarmill("run ärchiv.tar.bz2 wörk --output 'n={}.out' --stdout locale --reduce n=concat --shell --"
                        + " 'cat {} > {}.out; echo $LC_ALL'")
                .expect(0);

        assertThat(shell.tarmill("ls wörk -0").out().split("\0")).containsExactlyElementsOf(names);
        assertThat(shell.read("wörk/jobs/main/aggregate/n")).isEqualTo(String.join("\n", names) + "\n");
        assertThat(shell.sh("\"$TARMILL\" cat wörk 日本/é.txt locale; \"$TARMILL\" cat wörk -- -dash"))
                .isEqualTo("C\n-dash\n");
        shell.sh("\"$TARMILL\" export wörk back --inputs && mv back/z%B1 back/$'z\\xb1' && diff -r in back");
        shell.tarmill("export wörk out").expect(0);
        assertThat(shell.read("out/new\nline/n")).isEqualTo("new\nline\n");
    }

    @Test
    void theStagesRunAloneAndASecondJobSharesTheInputs() throws Exception {
        shell.numberedArchive(12);
        shell.sh("cat in.tar | \"$TARMILL\" ingest - work && rm in.tar");
        assertThat(shell.status("work").get("pending").asInt()).isEqualTo(12);
        shell.tarmill("process work --stdout n -- cat").expect(0);
        shell.tarmill("aggregate work --reduce n=sum").expect(0);
        assertThat(shell.read(AGGREGATE)).isEqualTo("n\t78\n");

        shell.write("elsewhere/last.sh", "cat \"$@\" | tail -n 1");
        shell.sh("cd elsewhere && \"$TARMILL\" aggregate ../work --reduce 'n=command:sh last.sh'");
        shell.tarmill("aggregate work --reduce n=class:Absent").expect(2);
        shell.sh("rm " + AGGREGATE + " && \"$TARMILL\" aggregate work");
        assertThat(shell.read(AGGREGATE)).isEqualTo("n 12\n");

        shell.tarmill("process work --job other -- sh -c 'echo {#} > same'").expect(0);
        assertThat(shell.tarmill("export work out --job other --as-written")
                        .expect(2)
                        .err())
                .contains("same is written for both");
        assertThat(shell.folder.resolve("out")).doesNotExist();
        shell.tarmill("export work out --job other --as-written --only f0003").expect(0);
        assertThat(shell.read("out/same")).isEqualTo("3\n");
        Programs.require("zstd");
        shell.sh("for p in work/inputs/*/*.zst work/jobs/main/results/*/*.zst; do tar -tf $p; done > listed");
        assertThat(shell.lines("listed")).contains("f0012", "f0012/n").hasSize(24);
    }

    @Test
    void anotherProgramIsRefusedUnlessItRedoes() throws Exception {
        shell.numberedArchive(4);
        shell.tarmill("run in.tar work" + COPY).expect(0);
        String before = shell.sh("find work -type f | sort | xargs cksum");
        for (String change : List.of("--stdout n -- tac", "--stdout m -- cat", "--stdout n --stdin -- cat")) {
            assertThat(shell.tarmill("run in.tar work " + change).expect(2).err())
                    .contains("tarmill retry work", "--job", "--redo");
        }
        assertThat(shell.sh("find work -type f | sort | xargs cksum")).isEqualTo(before);

        shell.tarmill("run in.tar work --stdout n --redo --only 'f000[23]' -- sed s/n/N/")
                .expect(0);
        assertThat(shell.read(AGGREGATE)).isEqualTo("n 1\nN 2\nN 3\nn 4\n");

        // Losing the ledger's record of the redo does not bring the old results back.
        shell.sh("set -- work/jobs/main/ledger/*;"
                + " for f in \"${@:2}\"; do printf XY | dd of=$f bs=1 seek=30 conv=notrunc; done");
        shell.tarmill("verify work").expect(3);
        shell.tarmill("run in.tar work --keep-stale").expect(0);
        assertThat(shell.read(AGGREGATE)).isEqualTo("n 1\nN 2\nN 3\nn 4\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            rn in.tar work                                 | Did you mean run?
            run in.tar work --outputs a -- cat             | Did you mean --output?
            run in.tar work cat                            | The program goes after --
            run in.tar work                                | has no program yet
            run in.tar work -- no-such-program             | no-such-program
            run in.tar work --timeout soon -- cat          | a time such as 90s
            run in.tar work --output a=../x -- cat         | relative path
            run in.tar work --stdout a --reduce b=sum -- cat | b
            run in.tar work --stdout a --reduce a=add -- cat | concat
            run in.tar work --job ../x -- cat              | cannot name a job
            run in.tar work --pool auto --master yarn -- cat | do not go together
            run in.tar work --master yarn --conf spark.executor.cores=two -- cat | spark.executor.cores
            run in.tar in -- cat                           | neither a workspace nor an empty folder
            status work                                    | is not a workspace
            """)
    void wrongUsageChangesNothing(String line, String message) throws Exception {
        shell.numberedArchive(1);
        assertThat(shell.tarmill(line).expect(2).err()).contains(message);
        assertThat(shell.folder.resolve("work")).doesNotExist();
    }

    @Test
    void aCutArchiveIsExit3AndAWholeCopyGoesOn() throws Exception {
        shell.numberedArchive(20);
        shell.sh("head -c 10240 in.tar > part.tar");
        assertThat(shell.tarmill("run part.tar work" + COPY).expect(3).err()).contains("10,240", "f0010");
        assertThat(shell.status("work").get("ingestComplete").asBoolean()).isFalse();
        assertThat(shell.read(AGGREGATE)).isEqualTo(Shell.allNumbered(10));
        shell.tarmill("run in.tar work" + COPY).expect(0);
        assertThat(shell.read(AGGREGATE)).isEqualTo(Shell.allNumbered(20));
    }

    @Test
    void processingBeginsWhileTheSourceIsStillComing() throws Exception {
        shell.numberedArchive(20);
        shell.sh("{ head -c 10240 in.tar; until [ -s " + AGGREGATE + " ]; do sleep 0.2; done; tail -c +10241 in.tar; }"
                + " | \"$TARMILL\" run - work" + COPY);
        assertThat(shell.read(AGGREGATE)).isEqualTo(Shell.allNumbered(20));
    }

    @Test
    void failureLimitsHaltTheRun() throws Exception {
        shell.numberedArchive(2000);
        assertThat(shell.tarmill("run in.tar work --max-attempts 1 -- sh -c 'echo no libfoo >&2; exit 1'")
                        .expect(4)
                        .err())
                .contains("the first 50 files all failed", "no libfoo");
        assertThat(shell.status("work").get("pending").asInt()).isGreaterThan(1000);
        assertThat(shell.tarmill("process work --job b --max-failures 3 -- sh -c 'sleep 0.01; grep -v 0$ $0' {}")
                        .expect(4)
                        .err())
                .contains("--max-failures is 3");
        assertThat(shell.status("work --job b").get("failed").asInt()).isBetween(3, 100);

        // The same holds for a resumed job whose program has since been broken.
        shell.write("p.sh", "sleep 0.01; grep -v 0$ $1");
        shell.tarmill("process work --job c --max-failures 1 -- sh p.sh").expect(4);
        shell.write("p.sh", "exit 1");
        assertThat(shell.tarmill("process work --job c -- sh p.sh").expect(4).err())
                .contains("the first 50 files");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "inputs/*/*.zst",
                "jobs/main/results/*/*.zst",
                "jobs/main/ledger/*2.log",
                "catalog/*2.log",
                "jobs/main/aggregate/n"
            })
    void verifyNamesDamageAndTheNextRunMendsIt(String victim) throws Exception {
        shell.numberedArchive(20);
        shell.tarmill("run in.tar work" + COPY).expect(0);
        shell.tarmill("verify work").expect(0);
        String file = shell.sh("set -- work/" + victim + "; printf XY | dd of=$1 bs=1 seek=30 conv=notrunc; echo $1");

        assertThat(shell.tarmill("verify work").expect(3).out()).contains(file.strip());

        shell.tarmill("run in.tar work" + COPY).expect(0);
        shell.sh("\"$TARMILL\" verify work && \"$TARMILL\" export work back --inputs && diff -r in back");
        assertThat(shell.read(AGGREGATE)).isEqualTo(Shell.allNumbered(20));
    }

    @Test
    void aFailedFileWhoseLogsAreLostIsStillListed() throws Exception {
        shell.numberedArchive(1);
        shell.tarmill("run in.tar work --max-attempts 1 -- false").expect(1);
        shell.sh("rm work/jobs/main/results/*/*.zst");
        assertThat(shell.tarmill("ls work --json --stderr").expect(0).out()).contains("its logs are gone");
    }

    @Test
    void afterDamageToTheCatalogNoFileInheritsAnothersResult() throws Exception {
        shell.sh("mkdir parts; for n in a b; do echo $n > $n; tar -cf $n.tar $n; done; mv b.tar parts");
        shell.tarmill("run 'parts/*' work" + COPY).expect(0);
        shell.sh(
                "mv a.tar parts; for f in work/catalog/*.log; do printf XY | dd of=$f bs=1 seek=30 conv=notrunc; done");
        shell.tarmill("verify work").expect(3);

        shell.tarmill("run 'parts/*' work" + COPY).expect(0);

        assertThat(shell.read(AGGREGATE)).isEqualTo("a\nb\n");
    }

    @Test
    void damagedInputsAreMendedBeforeTheirFilesRun() throws Exception {
        shell.numberedArchive(20);
        shell.sh("\"$TARMILL\" ingest in.tar work && rm work/inputs/*/*.zst");
        shell.tarmill("verify work").expect(3);

        shell.sh("{ head -c 1024 in.tar; sleep 8; tail -c +1025 in.tar; } | \"$TARMILL\" run - work" + COPY);

        assertThat(shell.read(AGGREGATE)).isEqualTo(Shell.allNumbered(20));
    }

    @Test
    void aCredentialInEnvIsNotStored() throws Exception {
        shell.numberedArchive(2);
        String program = " -- sh -c 'test ${#API_TOKEN} = 9 && exit 1'";
        shell.tarmill("run in.tar work --env API_TOKEN=hush-hush" + program).expect(1);
        assertThat(shell.tarmill("logs work f0001").out() + shell.read("work/jobs/main/job.json"))
                .contains("API_TOKEN")
                .doesNotContain("hush-hush");
        assertThat(shell.tarmill("retry work").expect(2).err()).contains("--env API_TOKEN=");
    }

    @Test
    void tryShowsTheOptionsThatMatchAndKeepsNothing() throws Exception {
        shell.numberedArchive(50);
        shell.write("p.sh", "cp $1 $1.copy; wc -c $1 > size.txt; echo hello");
        assertThat(shell.tarmill("try in.tar --sample 5 --slots 90 --scratch tmp -- sh p.sh")
                        .expect(0)
                        .out())
                .contains("Tried 5 files: 5 done", "p.sh (", "--output 'copy={}.copy'", "--output size.txt=size.txt")
                .contains("--stdout stdout", "files    50", "on 90 slots", "not random");
        assertThat(shell.folder.resolve("tmp")).isEmptyDirectory();
    }

    @Test
    void decompressGivesTheBytesOrSaysWhereItBroke() throws Exception {
        Programs.require("bzip2");
        shell.sh("seq 300000 > n && bzip2 -1k n && \"$TARMILL\" decompress n.bz2 | cmp - n"
                + " && \"$TARMILL\" decompress --threads 1 < n.bz2 | cmp - n && head -c 200000 n.bz2 > cut.bz2");
        assertThat(shell.tarmill("decompress cut.bz2").expect(3).err()).contains("cut.bz2", "200,000");
    }
}
