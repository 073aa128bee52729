package io.tarmill.aggregate.report;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.store.catalog.Selection;
import io.tarmill.store.job.FileCounts;
import io.tarmill.store.workspace.Sample;
import io.tarmill.text.Words;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the sample of a job's last run stands; its JSON has these fields.
 *
 * @param size the value of {@code --sample}, or empty
 * @param inputs the units that it has
 * @param of the units that they were drawn from
 * @param aggregates those in {@code sample/}; absent where they are not known to be this sample's
 * @param forecast absent until it is finished, and from {@code status}
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SampleStatus(
        String size,
        long seed,
        List<String> only,
        int inputs,
        int of,
        int done,
        int failed,
        int pending,
        int stale,
        @Nullable Map<String, Summary.Aggregate> aggregates,
        @Nullable JobForecast forecast) {
    static SampleStatus of(Sample sample, String version) {
        Selection selection = sample.selection();
        FileCounts counts = sample.job().counts();
        return new SampleStatus(
                selection.size(),
                selection.seed(),
                selection.only(),
                counts.inputs(),
                sample.population().cardinality(),
                counts.done(),
                counts.failed(),
                counts.pending(),
                sample.job().stale(version).cardinality(),
                null,
                null);
    }

    SampleStatus with(@Nullable Map<String, Summary.Aggregate> made, @Nullable JobForecast found) {
        return new SampleStatus(size, seed, only, inputs, of, done, failed, pending, stale, made, found);
    }

    /** Such as "20 of 400 files (--sample 5%)". */
    public String inWords(String unit) {
        return Words.number(inputs)
                + (size.isEmpty() ? " " + unit + (inputs == 1 ? "" : "s") : " of " + Words.count(of, unit)) + " ("
                + new Selection(size, seed, only).asOptions() + ")";
    }
}
