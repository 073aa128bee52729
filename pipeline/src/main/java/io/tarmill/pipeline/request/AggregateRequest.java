package io.tarmill.pipeline.request;

import io.tarmill.aggregate.reducer.Reducers;
import io.tarmill.store.TarmillException;
import io.tarmill.store.job.JobSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How outputs are folded. {@code process} stores this too, for a later {@code aggregate}. */
public record AggregateRequest(Map<String, String> reducers, Optional<Long> timeoutMillis, Path scratch) {
    public static AggregateRequest of(Request request) {
        return new AggregateRequest(
                request.pairs(Flag.REDUCE), request.millis(Flag.REDUCE_TIMEOUT), Request.orTemp(request.scratch()));
    }

    /** Reducers that are given replace the stored ones; otherwise those stay, as far as their outputs do. */
    public JobSpec applyTo(JobSpec spec, @Nullable JobSpec stored) {
        List<String> outputs = new ArrayList<>(spec.recipe().possibleOutputNames());
        (stored == null || !reducers.isEmpty() ? reducers : stored.reducers())
                .keySet().stream().filter(spec.recipe()::hasInFolder).forEach(outputs::add);
        for (String name : reducers.keySet()) {
            if (spec.recipe().hasInFolder(name + "/x") && !spec.recipe().hasInFolder(name)) {
                throw TarmillException.usage("--reduce " + name + " names a folder. Name a file in it, as in --reduce "
                        + name + "/summary.txt=csv.");
            }
        }
        if (stored == null || !reducers.isEmpty()) {
            Reducers.check(reducers, outputs);
            return spec.withReducers(reducers, Request.here(), timeoutMillis.orElse(0L));
        }
        Map<String, String> kept = new LinkedHashMap<>(stored.reducers());
        kept.keySet().removeIf(output -> !outputs.isEmpty() && !outputs.contains(output));
        Reducers.check(kept, outputs);
        return spec.withReducers(kept, stored.reducersDirectory(), timeoutMillis.orElse(stored.reduceTimeoutMillis()));
    }
}
