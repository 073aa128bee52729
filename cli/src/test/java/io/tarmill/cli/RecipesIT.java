package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Nginx;
import io.tarmill.testkit.Programs;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Runs the lines of docs/recipes.md. A process on this machine stands in for Slurm's job. */
class RecipesIT extends ShellTestBase {
    @Test
    void eachRecipeGivesItsAggregate() throws Exception {
        Programs.require("bzip2");
        Programs.require("fastp");
        Programs.requireThat("Environment Modules", "bash -lc 'module --version'");
        shell.sh("""
                mkdir www; echo One Two >a; echo Three >b
                tar -cjf notes.tar.bz2 a b; cp notes.tar.bz2 www; tar -cf models.tar a b
                printf 'h - - d z GET / HTTP %s 1\\n' 200 404 200 | gzip >access.log.gz
                printf 'alpha,seed\\n2,3\\n4,5\\n' >sweep.csv
                printf '#!/bin/sh\\necho score; echo $(($1 * $2))' >simulate
                printf '#!/bin/sh\\n[ -e state ] || { cp $1 state; exit 85; }; cat state' >solve
                chmod +x simulate solve
                for s in A B; do for r in 1 2; do
                  printf '@r\\nACGTTGCAACGTTGCAACGT\\n+\\nIIIIIIIIIIIIIIIIIIII\\n' | gzip >$s$r.fq.gz
                done; done
                printf 'sample,r1,r2\\nA,A1.fq.gz,A2.fq.gz\\nB,B1.fq.gz,B2.fq.gz\\n' >samples.csv
                mkdir -p modules/counter opt; printf '#!/bin/sh\\nwc -l <$1' >opt/count-lines; chmod +x opt/*
                printf '#%%Module\\nprepend-path PATH %s\\n' "$PWD/opt" >modules/counter/1.0
                """);
        String page = Files.readString(Checkout.root().resolve("docs/recipes.md"));
        try (Nginx nginx = new Nginx(shell.folder.resolve("www"), shell.folder.resolve("nginx"))) {
            for (String line : page.replace("\\\n", "")
                    .lines()
                    .filter(text -> text.startsWith("    tarmill "))
                    .toList()) {
                shell.tarmill(line.replaceFirst(" *tarmill ", "")
                                .replace("https://example.org/", nginx.url(""))
                                .replaceFirst("'sbatch .*?'", "env --pool 127.0.0.1"))
                        .expect(0);
            }
        }
        assertThat(shell.sh("cat {web,hits,long,counts,widths,loaded}/jobs/main/aggregate/*; echo; cut"
                        + " -d, -f2- sweep/jobs/main/aggregate/*"))
                .isEqualTo("""
                \t3
                200\t2
                404\t1
                One Two
                Three
                \t3
                OnOne ThThre1
                1

                alpha,seed,score
                2,3,6
                4,5,20
                """);
        assertThat(shell.read("trimmed/jobs/main/aggregate/qc/fastp.json").lines())
                .hasSize(2)
                .allMatch(line -> line.replace(" ", "").contains("\"total_reads\":2"));
        assertThat(shell.sh("$TARMILL export trimmed out; ls out/B/qc"))
                .isEqualTo("1.fq.gz\n2.fq.gz\nfastp.html\nfastp.json\n");
    }
}
