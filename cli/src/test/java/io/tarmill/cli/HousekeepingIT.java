package io.tarmill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;

/** {@code jobs}, {@code drop}, {@code gc} and {@code export} to stdout. */
class HousekeepingIT extends ShellTestBase {
    private static final String COPY = " --stdout n --reduce n=concat -- cat";

    @Test
    void gcFreesWhatCountsNoMoreAndMayBeKilledAtAnyTime() throws Exception {
        shell.sh("mkdir in; for n in {100..399}; do head -c 30000 /dev/urandom >in/$n; done");
        shell.tarmill("run in work" + COPY).expect(0);
        shell.sh("rm in/??[0-3]; for f in in/??[4-6]; do echo $f >$f; done");
        shell.tarmill("run in work --prune" + COPY).expect(0);
        long before = size("work");
        assertThat(shell.tarmill("gc work --dry-run").expect(0).err()).contains("would free about");
        assertThat(size("work")).isCloseTo(before, Assertions.withinPercentage(1));

        for (String folder : List.of("jobs/main/results", "inputs")) {
            // Killed as soon as the first pack is being written again.
            shell.sh("touch mark; \"$TARMILL\" gc work & while kill -0 $! && [ -z \"$(find work/" + folder
                    + " -type f -newer mark)\" ]; do :; done; kill -9 $! || true");
            shell.tarmill("verify work").expect(0);
        }
        shell.tarmill("gc work").expect(0);
        assertThat(shell.tarmill("gc work").expect(0).err()).contains("nothing to free");
        assertThat(shell.sh("cat work/inputs/*/* work/jobs/main/results/*/* | wc -c")
                        .strip())
                .asLong()
                .isBetween(2 * 90 * 30_000L, 2 * 95 * 30_000L);
        shell.sh("""
                "$TARMILL" run in work --prune --stdout n --reduce n=concat -- cat
                "$TARMILL" ls work --json | grep -c '"attempts":1' | grep -x 180
                (cd in; "$TARMILL" ls ../work | xargs cat) | cmp - work/jobs/main/aggregate/n
                mkdir inputs outputs
                "$TARMILL" export work - --inputs | tar -xC inputs; diff -r in inputs
                "$TARMILL" export work - --output n | tar -xC outputs; cmp in/399 outputs/399/n
                """);
        assertThat(shell.tarmill("export work - --output m").expect(2).err()).contains("Choose among: n");
    }

    @Test
    void dropAsksRefusesALiveRunAndLeavesNoHalfOfAJob() throws Exception {
        shell.numberedArchive(3);
        shell.tarmill("run in.tar work" + COPY).expect(0);
        Shell.Started live = shell.start("process work --job slow --shell -- \"echo >>$PWD/began; sleep 100 # {}\"");
        shell.awaitLines("began", 1);
        assertThat(shell.tarmill("jobs work").expect(0).out()).containsPattern("main +done +3 .*\nslow +running +0 ");
        assertThat(shell.tarmill("gc work").expect(3).err()).contains("holds job slow");
        shell.tarmill("drop work --job slow --yes").expect(3);
        live.signal("KILL");
        live.end();
        shell.tarmill("drop work --yes").expect(2);
        assertThat(shell.tarmill("drop work --job slow").expect(2).err()).contains("nothing was deleted");
        shell.tarmill("drop work --job slow <<<y").expect(0);
        assertThat(shell.folder.resolve("work/jobs/slow")).doesNotExist();

        // These go after job.json and before the ledger, and take long enough for the kill to come in between.
        shell.sh("""
                (mkdir work/jobs/main/k; cd work/jobs/main/k; seq 20000 | xargs touch)
                "$TARMILL" drop work --job main --yes &
                while [ -e work/jobs/main/job.json ]; do :; done; kill -9 $!; wait $! || true
                ls work/jobs/main/ledger/*
                """);
        assertThat(shell.tarmill("jobs work --json").expect(0).out()).isEmpty();
        assertThat(shell.status("work").get("pending").asInt()).isEqualTo(3);
        shell.tarmill("run in.tar work --stdout n --reduce n=concat -- wc -l").expect(0);
        assertThat(shell.lines("work/jobs/main/aggregate/n")).containsExactly("1 f0001", "1 f0002", "1 f0003");
    }

    private long size(String folder) throws Exception {
        return Long.parseLong(shell.sh("du -sb " + folder + " | cut -f 1").strip());
    }

    @Test
    void aPackThatComesLateToADroppedJobIsNotTakenByTheNext() throws Exception {
        shell.numberedArchive(2);
        shell.tarmill("run in.tar work" + COPY).expect(0);
        // As if the run had been killed, and its pool's executors had gone on.
        shell.sh("""
                cp -r work/jobs/main/results late
                sed -i 's/"released" : true/"released" : false/' work/jobs/main/lease/*
                sed -i 's/"activity" : null/"activity" : {"pool": "a:1", "machines": []}/' work/jobs/main/lease/*
                "$TARMILL" drop work --job main --yes
                cp -r late work/jobs/main/results
                """);
        shell.tarmill("run in.tar work --stdout n --reduce n=concat -- wc -l").expect(0);
        assertThat(shell.lines("work/jobs/main/aggregate/n")).containsExactly("1 f0001", "1 f0002");
    }
}
