package io.tarmill.process.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.Pacing;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DelayedFilesTest {
    private static Outcome outcome(int unit, boolean succeeded) {
        return new Outcome(unit, succeeded ? null : Cause.EXIT, 0, "", 0, 0, 0, 0);
    }

    @ParameterizedTest
    @CsvSource({"1, 1000, 1500", "3, 4000, 6000", "30, 40000, 60000"})
    void theBackoffDoublesUpToItsEndAndIsSpread(int failures, long least, long most) {
        DelayedFiles files = new DelayedFiles(new Pacing(1, 0, 1000, 60_000), new Random(1));
        for (int unit = 1; unit <= 100; unit++) {
            files.ended(outcome(unit, false), failures, 0);
            assertThat(files.holdsBack(unit, 0)).isTrue();
        }
        assertThat(files.due(least - 1)).isEmpty();
        assertThat(files.due((least + most) / 2)).hasSizeBetween(30, 70);
        files.due(most);
        assertThat(files.size()).isZero();
    }

    @Test
    void aNamedTimeIsKeptAndEachSuccessRenewsThePatience() {
        long hour = DelayedFiles.PATIENCE.toMillis();
        DelayedFiles files = new DelayedFiles(Pacing.NONE, new Random(1));
        files.refused(1, 7000, "busy", 0);
        assertThat(files.holdsBack(1, 10)).isTrue();
        assertThat(files.due(6999)).isEmpty();
        assertThat(files.due(7000)).containsExactly(1);
        assertThat(files.holdsBack(1, 7000)).isFalse();
        files.ended(outcome(2, true), 0, 8000);
        files.refused(1, 0, "still busy", 9000);
        assertThat(files.hopeless(hour + 8999)).isEmpty();
        assertThat(files.hopeless(hour + 9000)).isEqualTo(Map.of(1, "still busy"));
    }
}
