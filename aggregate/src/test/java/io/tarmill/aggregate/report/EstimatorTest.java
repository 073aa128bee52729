package io.tarmill.aggregate.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EstimatorTest {
    private static final int FILES = 5000;
    private static final int SAMPLED = 100;

    @ParameterizedTest
    @CsvSource({"0.5, true", "0.5, false", "1.5, true", "1.5, false"})
    void theIntervalsHoldTheTruthWhereSizesHaveALongTail(double sigma, boolean sizesKnown) {
        Random random = new Random(1);
        List<long[]> files = new ArrayList<>();
        for (int file = 0; file < FILES; file++) {
            long size = (long) (1000 * Math.exp(sigma * random.nextGaussian()));
            files.add(new long[] {size, (long) (size * random.nextDouble()), random.nextInt(50) == 0 ? 1 : 0});
        }
        int[] held = new int[2];
        for (int seed = 0; seed < 200; seed++) {
            Collections.shuffle(files, random);
            long[] sizes =
                    files.stream().mapToLong(file -> sizesKnown ? file[0] : -1).toArray();
            Estimator estimator =
                    new Estimator(Arrays.copyOf(sizes, SAMPLED), Arrays.copyOfRange(sizes, SAMPLED, FILES));
            List<long[]> sample = files.subList(0, SAMPLED);
            List<Interval> found = List.of(
                    estimator.total(sample.stream().mapToDouble(file -> file[1]).toArray()), estimator.count((int)
                            sample.stream().filter(file -> file[2] == 1).count()));
            for (int at = 0; at < held.length; at++) {
                int column = at + 1;
                long truth = files.stream().mapToLong(file -> file[column]).sum();
                Interval interval = found.get(at);
                held[at] += interval.low() != null && interval.low() <= truth && truth <= interval.high() ? 1 : 0;
            }
        }
        assertThat(Arrays.stream(held)).allMatch(times -> times >= 185);
    }

    @Test
    void sizesGiveTheExactTotalOfWhatFollowsThem() {
        long[] sizes = LongStream.rangeClosed(1, 20).map(n -> n * n).toArray();
        Interval total = new Estimator(sizes, new long[] {9999, 99})
                .total(Arrays.stream(sizes).mapToDouble(size -> size + 1.0).toArray());
        assertThat(List.of(total.low(), total.high()))
                .allSatisfy(end -> assertThat(end).isCloseTo(12_990, within(1e-3)));
    }

    @Test
    void filesWithoutTheKeyCountAsZeros() {
        Estimator estimator = new Estimator(new long[30], new long[300]);
        double[] values =
                IntStream.range(0, 30).mapToDouble(at -> at < 12 ? at + 1 : 0).toArray();
        assertThat(estimator.total(IntStream.range(0, 12).toArray(), values, 12).high())
                .isCloseTo(estimator.total(values).high(), within(1e-6));
    }

    @Test
    void fewValuesOrOneThatOutweighsAllGiveNoInterval() {
        Estimator estimator = new Estimator(new long[50], new long[500]);
        double[] values = new double[50];
        Arrays.fill(values, 0, 9, 1);
        assertThat(estimator.total(values)).isEqualTo(new Interval(99, null, null, Interval.TOO_SMALL));
        Arrays.fill(values, 1);
        values[7] = 1e6;
        assertThat(estimator.total(values).doubt()).isEqualTo(Interval.TOO_SKEWED);
    }
}
