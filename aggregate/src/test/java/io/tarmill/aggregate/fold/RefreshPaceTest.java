package io.tarmill.aggregate.fold;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RefreshPaceTest {
    /** Plays an hour in which each refresh costs more than the last, and returns the seconds spent. */
    private static double spentInAnHour(int slots, double taskShare, double driverShare) {
        RefreshPace pace = new RefreshPace(0);
        double spent = 0;
        for (int second = 1; second <= 3600; second++) {
            pace.pass(1, slots);
            if (pace.isDue()) {
                pace.spend(taskShare * second, 0.1 + driverShare * second);
                spent += 0.1 + (taskShare + driverShare) * second;
            }
        }
        return spent;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 16, 90})
    void refreshingGoesOnAndStaysWellUnderATwentiethOfThePool(int slots) {
        assertThat(spentInAnHour(slots, 0.002 * slots, 0.001) / (3600 * slots)).isBetween(0.01, 0.025);
    }

    @Test
    void manySlotsDoNotKeepTheDriverBusy() {
        assertThat(spentInAnHour(1000, 0, 0.01) / 3600).isLessThan(0.12);
    }

    @Test
    void theFirstRefreshComesAfterASecondUnlessLargeAggregatesAreThereAlready() {
        RefreshPace fresh = new RefreshPace(0);
        RefreshPace large = new RefreshPace(1L << 30);
        assertThat(fresh.isDue()).isFalse();
        fresh.pass(1, 2);
        large.pass(1, 2);
        assertThat(fresh.isDue()).isTrue();
        assertThat(large.isDue()).isFalse();
    }
}
