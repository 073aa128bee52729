package io.tarmill.aggregate.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.tarmill.store.fs.Json;
import io.tarmill.store.workspace.JobFolder;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code summary.json}.
 *
 * @param state that of {@code status}; but stale results that the user has not chosen to keep are not {@code done}
 * @param covered the number of files in the aggregates
 * @param outputsRead of how many files this run had to read the outputs
 * @param warnings always empty, since a doubt fails its file
 * @param current whether the aggregates are those of a finished run in an empty workspace
 * @param aggregateError why the aggregates are out of date, or empty
 * @param content stands for the reducers and the results that the aggregates were made of
 * @param catalog stands for the inputs that this summary speaks of
 * @param sample absent unless the job's last run took one; all other fields are about the whole job
 */
public record Summary(
        String job,
        String state,
        boolean ingestComplete,
        int inputs,
        int done,
        int failed,
        int pending,
        int stale,
        int covered,
        long outputsRead,
        String updated,
        List<FailureGroup> failures,
        List<RemarkGroup> remarks,
        Map<String, Aggregate> aggregates,
        List<String> warnings,
        boolean current,
        String aggregateError,
        String content,
        String catalog,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable SampleStatus sample) {
    static final String FILE = "summary.json";

    public record Aggregate(String reducer, long size, String crc32c) {}

    /** The part that a change of the inputs can make untrue. */
    record Claim(
            String state,
            String aggregateError,
            int inputs,
            int done,
            @Nullable String catalog) {
        static Claim of(String summary) throws IOException {
            return Published.of(summary).isEmpty()
                    ? new Claim("running", "", 0, 0, null)
                    : Json.parse(summary, Claim.class);
        }

        /** Whether the aggregates held exactly the job's results, when it was written. */
        boolean isExact() {
            return !"running".equals(state) && "".equals(aggregateError);
        }
    }

    /** The part that tells of the aggregates. */
    public record Published(int covered, Map<String, Aggregate> aggregates, String content) {
        static final Published NOTHING = new Published(0, Map.of(), "");

        /** Empty if the text is not a summary. */
        static Optional<Published> of(String summary) throws IOException {
            try {
                return Optional.ofNullable(Json.parse(summary, Published.class))
                        .filter(stored -> stored.aggregates() != null && stored.content() != null);
            } catch (JsonProcessingException spoilt) {
                return Optional.empty();
            }
        }
    }

    /** The stored text, or nothing. */
    static String read(JobFolder folder) throws IOException {
        try {
            return new String(folder.storage().readAll(folder.path(FILE)), UTF_8);
        } catch (NoSuchFileException e) {
            return "";
        }
    }

    /** A stored summary, of whichever release, that no longer claims to be the last word. */
    static byte[] withdrawn(String summary, String state, String why) throws IOException {
        Map<Object, Object> fields = new LinkedHashMap<>((Map<?, ?>) Json.parse(summary, Map.class));
        fields.put("state", state);
        fields.put("current", false);
        fields.remove("sample");
        fields.put("aggregateError", why);
        return Json.pretty(fields);
    }

    static Summary of(JobStatus status, Published published, long outputsRead, String aggregateError, String catalog) {
        return new Summary(
                status.job(),
                status.state().equals("done") && !status.isFinal() ? "incomplete" : status.state(),
                status.ingestComplete(),
                status.inputs(),
                status.done(),
                status.failed(),
                status.pending(),
                status.stale(),
                published.covered(),
                outputsRead,
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                status.failures(),
                status.remarks(),
                published.aggregates(),
                List.of(),
                aggregateError.isEmpty() && status.isFinal(),
                aggregateError,
                published.content(),
                catalog,
                status.sample());
    }
}
