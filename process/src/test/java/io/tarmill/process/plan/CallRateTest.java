package io.tarmill.process.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.process.protocol.Message;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers that could make 1,000 calls a second, and services in simulated time. */
class CallRateTest {
    private final Random random = new Random(1);
    private long now;
    private int served;
    private int refused;

    /** Counts anew. */
    private void run(CallRate rate, int seconds, LongPredicate service) {
        served = 0;
        refused = 0;
        for (long end = now + 1000L * seconds; now < end; now++) {
            Message.Turn turn = rate.isPaced(now) ? rate.turn(now) : new Message.Turn(true, 0, false);
            now += turn.waitMillis();
            if (turn.granted() && service.test(now)) {
                served++;
            } else if (turn.granted()) {
                refused++;
                rate.refused(now);
            }
        }
    }

    /** It counts the calls that it has served within the last second. */
    private static LongPredicate allowing(int perSecond) {
        Deque<Long> recent = new ArrayDeque<>();
        return time -> {
            recent.removeIf(earlier -> earlier <= time - 1000);
            return recent.size() < perSecond && recent.add(time);
        };
    }

    @Test
    void aGivenRateIsNeverPassedAndNearlyReached() {
        run(new CallRate(50), 60, allowing(50));
        assertThat(refused).isZero();
        assertThat(served).isBetween(2900, 3000);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 50, 400})
    void refusalsFindTheServicesRateAndItRecoversWhenTheyEnd(int allowed) {
        CallRate rate = new CallRate(0);
        LongPredicate service = allowing(allowed);
        run(rate, 10, service);
        run(rate, 600, service);
        assertThat(served).isGreaterThan(600 * allowed * 8 / 10);
        assertThat(refused).isLessThan(served / 4);
        run(rate, 60, time -> true);
        assertThat(rate.isPaced(now)).isFalse();
    }

    @Test
    void anOutageIsHardlyCalledAndLeavesNoTrace() {
        CallRate rate = new CallRate(0);
        run(rate, 60, time -> false);
        run(rate, 600, time -> false);
        assertThat(refused).isLessThan(620);
        run(rate, 60, time -> true);
        run(rate, 10, time -> true);
        assertThat(served).isEqualTo(10_000);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.02, 0.3, 0.5, 0.8})
    void refusalsThatSlowingDoesNotHelpDoNotStallTheJob(double share) {
        run(new CallRate(0), 600, time -> random.nextDouble() > share);
        assertThat(served + refused).isGreaterThan(600 * 500);
    }
}
