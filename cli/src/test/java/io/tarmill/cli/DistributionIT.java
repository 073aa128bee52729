package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The tar.gz and the launcher, as people install them. */
class DistributionIT extends ShellTestBase {
    static final Path ARCHIVE = Shell.TARGET.resolve(Shell.HOME.getFileName() + ".tar.gz");

    @Test
    void runsForAnOrdinaryUserFromAReadOnlyFolderWithSpacesThroughLinks() throws Exception {
        FiveOutputs.copyTo(shell);
        shell.sh("mkdir 'my tools' links && tar -xzf '" + ARCHIVE + "' -C 'my tools' --strip-components=1"
                + " && chmod -R a-w 'my tools' && ln -s '../my tools/bin/tarmill' links/first"
                + " && ln -s \"$PWD/links/first\" links/tarmill");

        Shell.Ended run = asOrdinaryUser("links/tarmill run sample.tar.bz2 work" + FiveOutputs.JOB);

        assertThat(run.expect(0).err()).doesNotContainIgnoringCase("warn").doesNotContain("denied");
        assertThat(shell.sh("find .home/.cache/tarmill -name '*.jsa' -size +1M"))
                .hasLineCount(1);
        FiveOutputs.assertSameAsLocal(shell, "work");
    }

    @Test
    @Slow
    void runsAloneAndInAPoolForAUserIdWithoutAName() throws Exception {
        Programs.requireThat("root's rights and setpriv", "setpriv --reuid=54321 true");
        FiveOutputs.copyTo(shell);
        shell.sh("chmod 777 . .home; mkdir tools && tar -xzf '" + ARCHIVE + "' -C tools --strip-components=1");
        String run = "setpriv --reuid=54321 --regid=0 --clear-groups env -i HOME=/ PATH=/usr/bin:/bin JAVA_HOME="
                + System.getProperty("java.home") + " tools/bin/tarmill run sample.tar.bz2 ";
        for (String work : List.of("alone --master 'local[2]'", "pooled --pool 127.0.0.1 --secret-file secret")) {
            assertThat(shell.startScript(run + work + FiveOutputs.JOB)
                            .end()
                            .expect(0)
                            .err())
                    .doesNotContainIgnoringCase("exception", "warn", "denied");
        }
        FiveOutputs.assertSameAsLocal(shell, "pooled");
    }

    @Test
    void aCommandOnS3UsesThePlainClassArchiveUntilItsOwnIsMade() throws Exception {
        // Prints its arguments, and leaves a file where it is asked for a class archive.
        shell.write("jdk/bin/java", """
                #!/bin/sh
                echo "$@"
                for word; do case $word in -XX:ArchiveClassesAtExit=*) echo x >"${word#*=}" ;; esac; done
                """).toFile().setExecutable(true);
        shell.env.put("JAVA_HOME", shell.folder.resolve("jdk").toString());
        shell.env.put("XDG_CACHE_HOME", shell.folder.resolve("cache").toString());
        String plain = "SharedArchiveFile=\\S*classes-\\d+\\.jsa";

        assertThat(shell.tarmill("run in.tar work").out()).containsPattern(plain);
        assertThat(shell.tarmill("status s3://bucket/work").out()).containsPattern(plain);
        shell.tarmill("run in.tar s3://bucket/work");
        assertThat(shell.tarmill("status s3://bucket/work").out()).contains("s3.jsa");
    }

    @Test
    void aCheckoutThatMavenHasBuiltRunsReadOnlyAndSaysSoWhenItIsStale() throws Exception {
        shell.sh("mkdir -p clone/cli/{target,src/main} && cd clone && cp -r '" + Checkout.root()
                + "'/{bin,conf,pom.xml} . && touch cli/pom.xml && cp -r '" + Shell.TARGET
                + "'/{dist,built} cli/target && touch cli/target/built && chmod -R a-w .");

        assertThat(asOrdinaryUser("clone/bin/tarmill --version").expect(0).err())
                .isEmpty();

        shell.sh("touch -d tomorrow clone/pom.xml");
        assertThat(asOrdinaryUser("clone/bin/tarmill --version").expect(3).err())
                .contains("has to be built");
    }

    @Test
    void runsOnJava25WithoutWarnings() throws Exception {
        FiveOutputs.copyTo(shell);
        shell.env.put("JAVA_HOME", java25().toString());

        Shell.Ended run = shell.tarmill("run sample.tar.bz2 work" + FiveOutputs.JOB);

        assertThat(run.expect(0).err()).doesNotContainIgnoringCase("warn");
        assertThat(shell.tarmill("status work").expect(0).err()).isEmpty();
        shell.env.remove("JAVA_HOME");
        FiveOutputs.assertSameAsLocal(shell, "work");
    }

    @Test
    void aJavaThatIsMissingOrTooOldIsNamed() throws Exception {
        shell.env.put("JAVA_HOME", shell.folder.resolve("jdk").toString());
        assertThat(shell.tarmill("--version").expect(3).err()).contains("Java was not found");

        shell.write("jdk/bin/java", "#!/bin/sh\necho 'openjdk version \"1.8.0_402\"' >&2\n")
                .toFile()
                .setExecutable(true);
        assertThat(shell.tarmill("--version").expect(3).err()).contains("older than Java 17");
    }

    @Test
    void isSmallAndCarriesItsVersionLicenceAndNotices() throws Exception {
        assertThat(Files.size(ARCHIVE)).isLessThan(200_000_000);
        assertThat(shell.tarmill("--version").expect(0).out()).contains(System.getProperty("tarmill.version"));
        assertThat(Shell.HOME.resolve("LICENSE")).content().contains("Apache License");
        assertThat(Shell.HOME.resolve("NOTICE")).content().contains("THIRD-PARTY.txt");
        assertThat(Shell.HOME.resolve("THIRD-PARTY.txt"))
                .content()
                .contains("spark-core", "zstd-jni", "picocli")
                .doesNotContain("Unknown license", "junit");
    }

    @Test
    void aJvmThatWasToldOfNoLogFileLogsToARegularFile() throws Exception {
        shell.write("Warn.java", """
                class Warn {
                    public static void main(String[] args) {
                        org.slf4j.LoggerFactory.getLogger("test").warn("a warning");
                    }
                }
                """);

        shell.sh("java -Duser.home=\"$HOME\" -Dlog4j2.configurationFile=tarmill-log4j2.properties -cp '" + Shell.HOME
                + "/jars/*' Warn.java");

        assertThat(shell.read(".home/.tarmill/logs/pool.log")).contains("a warning");
    }

    @Test
    void bashCompletesCommandsOptionsAndValues() throws Exception {
        String completed = shell.sh("""
                eval "$("$TARMILL" --completion)"
                tab() { COMP_WORDS=(tarmill "$@"); COMP_CWORD=$#; _tarmill; echo "${COMPREPLY[*]}"; }
                tab ret; tab run --max-e; tab ls work --state f
                """);

        assertThat(completed).isEqualTo("retry\n--max-executors\nfailed\n");
    }

    /** Root would not notice that a folder is read-only. */
    private Shell.Ended asOrdinaryUser(String line) throws Exception {
        shell.sh("chmod 777 . .home");
        String user = shell.sh("id -u").strip().equals("0")
                ? Programs.require("setpriv") + " --reuid=65534 --regid=65534 --clear-groups"
                        + " env PATH=/usr/bin:/bin JAVA_HOME=" + System.getProperty("java.home") + " "
                : "";
        return shell.startScript("unset XDG_CACHE_HOME; " + user + line).end();
    }

    private static Path java25() throws IOException {
        String named = System.getenv("TARMILL_TEST_JAVA25");
        if (named != null) {
            return Path.of(named);
        }
        Path beside = Path.of(System.getProperty("java.home")).getParent();
        try (Stream<Path> homes = Files.list(beside)) {
            return homes.filter(home -> home.getFileName().toString().matches(".*\\D25(\\D.*)?"))
                    .filter(home -> Files.isExecutable(home.resolve("bin/java")))
                    .findFirst()
                    .orElseThrow(() -> Programs.missing("there is no Java 25 in " + beside));
        }
    }
}
