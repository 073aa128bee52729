package io.tarmill.store.catalog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.store.Upstream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * How far the source has been read, as of the catalog's latest batch.
 *
 * @param error why the last ingest ended early, or empty
 * @param noted all so far that is no plain input, by a plural phrase such as "symbolic links skipped"
 * @param upstreams for each source that is a job and was not done when it was read, how it stood
 * @param sheet whether the source is a sample sheet, so that the inputs are its rows and their files
 */
public record IngestState(
        boolean complete,
        String error,
        Map<String, Noted> noted,
        Map<String, Upstream> upstreams,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean sheet) {
    public static final IngestState NOT_STARTED = new IngestState(false, "", Map.of());

    /** How many there were, and the first few. */
    public record Noted(long count, List<String> examples) {}

    public IngestState {
        upstreams = requireNonNullElse(upstreams, Map.of());
    }

    public IngestState(boolean complete, String error, Map<String, Noted> noted) {
        this(complete, error, noted, Map.of(), false);
    }

    /** The worst of all sources. */
    public Upstream upstream() {
        return upstreams.values().stream().max(Comparator.naturalOrder()).orElse(Upstream.DONE);
    }
}
