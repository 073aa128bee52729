package io.tarmill.process.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarmill.process.plan.DelayedFiles;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.job.Pacing;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Programs that wait on a service. */
class PacingTest extends StageTestBase {
    private static final String TIMED = "date +%s%3N >>$T/starts; ";

    private List<Long> times(String file) throws IOException {
        return lines(file).stream().map(Long::valueOf).sorted().toList();
    }

    @Test
    void commandsRunSideBySideInOneSlot() throws IOException {
        runs.addInputs(12);
        runs.slots = 1;
        limit(1, 20_000, 0, new Pacing(6, 0, 0, 0));
        runs.run("echo {%} >>$T/slots; until [ $(wc -l <$T/slots) -ge 6 ]; do sleep 0.02; done; cat {}");
        assertThat(runs.printed()).isEqualTo(numbers(12));
        assertThat(Set.copyOf(lines("slots"))).hasSize(6);
    }

    @Test
    void theRateHoldsOverAllSlots() throws IOException {
        runs.addInputs(41);
        limit(1, 0, 0, new Pacing(4, 20, 0, 0));
        long before = System.currentTimeMillis();
        runs.run(TIMED + "cat {}");
        assertThat(runs.printed()).isEqualTo(numbers(41));
        List<Long> starts = times("starts");
        IntStream.range(0, 41)
                .forEach(call -> assertThat(starts.get(call) - before).isGreaterThanOrEqualTo(50L * call));
    }

    @Test
    void notNowIsNoAttemptAndHoldsNoSlot() throws IOException {
        runs.addInputs(5);
        runs.slots = 1;
        limit(1, 0, 0, Pacing.NONE);
        runs.run("echo {} >>$T/ran; [ {} != f1 -o -e $T/again ] || { touch $T/again; exit 75; }; cat {}");
        assertThat(runs.printed()).isEqualTo(numbers(5));
        assertThat(runs.attempts()).containsOnly(1);
        assertThat(lines("ran")).hasSize(6).elements(0, 1).containsExactly("f1", "f2");
    }

    @Test
    void afterAnHourWithNoSuccessThoseFilesFail() throws Exception {
        runs.addInputs(3);
        Future<Optional<String>> run = Threads.start(
                "run", () -> runs.run("[ {} != f2 ] || { echo >>$T/refused; echo busy >&2; exit 75; }; cat {}"));
        await().until(() -> lines("refused").size() == 2 && runs.job().counts().done() == 2);
        await().until(() -> {
            runs.skippedMillis += DelayedFiles.PATIENCE.toMillis();
            return run.isDone();
        });
        assertThat(Threads.result(run)).isEmpty();
        assertThat(failures()).containsExactly("f2 try-later");
        assertThat(runs.job().failures().findFirst().orElseThrow().detail()).endsWith(": busy");
    }

    @Test
    void backoffSpacesTheAttemptsAtAFile() throws IOException {
        runs.addInputs(1);
        limit(3, 0, 0, new Pacing(1, 0, 300, 60_000));
        runs.run(TIMED + "exit 1 # {}");
        List<Long> starts = times("starts");
        assertThat(starts).hasSize(3);
        assertThat(starts.get(1) - starts.get(0)).isGreaterThanOrEqualTo(300);
        assertThat(starts.get(2) - starts.get(1)).isGreaterThanOrEqualTo(600);
    }

    @Test
    void aStopDoesNotWaitForTurns() throws Exception {
        runs.addInputs(9);
        limit(1, 0, 0, new Pacing(1, 1.0 / 3600, 0, 0));
        Future<Optional<String>> run = Threads.start("run", () -> runs.run(TIMED + "cat {}"));
        await().until(() -> !lines("starts").isEmpty());
        runs.stage.stop("asked");
        assertThat(Threads.result(run)).contains("asked");
        assertThat(runs.job().counts().done()).isEqualTo(1);
    }
}
