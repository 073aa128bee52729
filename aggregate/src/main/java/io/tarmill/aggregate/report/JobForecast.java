package io.tarmill.aggregate.report;

import io.tarmill.store.job.ResultRef;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.store.workspace.Sample;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a finished sample says of all the files that it was drawn from.
 *
 * @param seconds the time of the program on so many {@code slots}, without that of reading the source
 * @param outputBytes before packs compress them
 * @param inputBytes those of the inputs that are not fetched yet, likewise; absent if there are none
 */
public record JobForecast(
        int slots,
        Interval failures,
        Interval seconds,
        Interval outputBytes,
        @Nullable Interval inputBytes) {
    /** What tarmill itself spends on a file, outside the time of its attempt. */
    public static final double OWN_MILLIS = 0.5;

    static JobForecast of(Sample sample, int slots) throws IOException {
        Job job = sample.job();
        int[] units = sample.chosen().stream().toArray();
        Estimator estimator = Estimator.of(sample);
        double[] millis =
                Arrays.stream(units).mapToDouble(unit -> millisOf(job, unit)).toArray();
        double[] outputs = new double[units.length];
        ResultReader reader = new ResultReader(job.folder().storage());
        for (int at = 0; at < units.length; at++) {
            Optional<ResultRef> result = job.outputs(units[at]);
            if (result.isPresent()) {
                outputs[at] = reader.read(result.get()).outputs().stream()
                        .mapToLong(output -> output.extent().size())
                        .sum();
            }
        }
        BitSet unfetched = sample.whole().units().containing(job.catalog().unfetched());
        unfetched.and(sample.population());
        double[] inputs = Arrays.stream(units)
                .mapToDouble(unit -> job.units().get(unit).size())
                .toArray();
        boolean inPacks = job.units().containing(job.catalog().inPlace()).isEmpty();
        return new JobForecast(
                slots,
                estimator.count(job.counts().failed()),
                estimator
                        .total(millis)
                        .scaled(0.001 / slots, Arrays.stream(millis).max().orElse(0) / 1000),
                estimator.total(outputs),
                unfetched.isEmpty() || !inPacks
                        ? null
                        : estimator
                                .total(inputs)
                                .scaled(
                                        (double) unfetched.cardinality()
                                                / sample.population().cardinality(),
                                        0));
    }

    /** For a person to read. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add("failures  " + failures.inWords(Words::number));
        lines.add(
                "time      " + seconds.scaled(1000, 0).inWords(Words::duration) + " on " + Words.count(slots, "slot"));
        lines.add("space     " + outputBytes.inWords(Words::size) + " of outputs"
                + (inputBytes == null ? "" : " and " + inputBytes.inWords(Words::size) + " of inputs yet to be fetched")
                + ", before they are compressed");
        return lines;
    }

    private static double millisOf(Job job, int unit) {
        return job.units().isBad(unit) ? 0 : OWN_MILLIS + job.ledger().latestMillis(unit);
    }
}
