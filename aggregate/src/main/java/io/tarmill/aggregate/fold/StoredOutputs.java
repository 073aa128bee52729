package io.tarmill.aggregate.fold;

import io.tarmill.store.fs.Place;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/** The stored outputs of a job, for Spark code. */
public final class StoredOutputs {
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    private StoredOutputs() {}

    /**
     * One output of each file that is done now, as the input's name and the bytes, in the source's order. A file
     * without that output is left out.
     */
    public static JavaPairRDD<String, byte[]> rdd(JavaSparkContext spark, Job job, String output) {
        int length = Math.max(1, Math.min(4 * ResultRun.LENGTH, job.units().size() / (2 * spark.defaultParallelism())));
        List<ResultRun> runs = ResultRun.cut(job, length, () -> {}).stream()
                .map(ResultRun.Placed::run)
                .toList();
        Place place = job.folder().storage().place();
        return spark.parallelize(runs, Math.max(runs.size(), 1)).flatMapToPair(run -> {
            ResultReader reader = new ResultReader(place.storage());
            return run.results().stream()
                    .map(result -> Uncheck.get(() -> pair(reader, result, output)))
                    .flatMap(Optional::stream)
                    .iterator();
        });
    }

    private static Optional<Tuple2<String, byte[]>> pair(ResultReader reader, ResultRef result, String output)
            throws IOException {
        Result.Part part = reader.read(result).output(output).orElse(null);
        if (part == null) {
            return Optional.empty();
        } else if (part.extent().size() > LARGEST_ARRAY) {
            throw new IOException("output " + output + " of " + result.name() + " has "
                    + Words.size(part.extent().size()) + ", too much for a byte array. Use `tarmill export`");
        }
        return Optional.of(new Tuple2<>(result.name(), reader.members().bytes(part.extent())));
    }
}
