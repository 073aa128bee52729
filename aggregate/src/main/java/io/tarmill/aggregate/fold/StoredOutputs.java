package io.tarmill.aggregate.fold;

import io.tarmill.store.fs.Place;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** A share of the stored outputs of a job, which any machine can read. */
public final class StoredOutputs implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final Place place;
    private final ResultRun run;

    private StoredOutputs(Place place, ResultRun run) {
        this.place = place;
        this.run = run;
    }

    /** Those of the files that are done now, in the source's order, in enough shares for so many slots. */
    public static List<StoredOutputs> of(Job job, int slots) {
        int length = Math.max(1, Math.min(4 * ResultRun.LENGTH, job.units().size() / (2 * slots)));
        Place place = job.folder().storage().place();
        return ResultRun.cut(job, length, () -> {}).stream()
                .map(placed -> new StoredOutputs(place, placed.run()))
                .toList();
    }

    /** One output of each file, by the input's name. A file without that output is left out. */
    public Stream<Map.Entry<String, byte[]>> read(String output) throws IOException {
        ResultReader reader = new ResultReader(place.storage());
        return run.results().stream()
                .map(result -> Uncheck.get(() -> pair(reader, result, output)))
                .flatMap(Optional::stream);
    }

    private static Optional<Map.Entry<String, byte[]>> pair(ResultReader reader, ResultRef result, String output)
            throws IOException {
        Result.Stored part = reader.read(result).output(output).orElse(null);
        if (part == null) {
            return Optional.empty();
        } else if (part.extent().size() > LARGEST_ARRAY) {
            throw new IOException("output " + output + " of " + result.name() + " has "
                    + Words.size(part.extent().size()) + ", too much for a byte array. Use `tarmill export`");
        }
        return Optional.of(Map.entry(result.name(), reader.members().bytes(part.extent())));
    }
}
