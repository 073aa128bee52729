package io.tarmill.source.listing;

import io.tarmill.source.file.RetryTimes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the words of a source mean, and how its files are reached.
 *
 * @param from {@code JOB} or {@code JOB:OUTPUT} if the source is a workspace, and else empty
 * @param name what the source is called in the workspace, or empty if its address is to tell
 * @param conf Hadoop keys
 * @param headers for web servers, each as {@code NAME: VALUE}
 * @param connections how many files are fetched at once; 0 for what suits the kind of source
 * @param mostNamed of how many addresses without a file name the server is asked for one
 * @param sampler present if only a sample of the files is going to run
 * @param sheet present if the source is a sample sheet
 * @param env where the proxy variables and the home folder are looked up
 */
public record SourceOptions(
        Set<Switch> switches,
        String from,
        String name,
        Map<String, String> conf,
        List<String> headers,
        int connections,
        Map<String, String> env,
        RetryTimes retryTimes,
        int mostNamed,
        @Nullable Sampler sampler,
        @Nullable SheetOptions sheet) {
    public static final int MOST_CONNECTIONS = 256;

    private static final int AT_ONCE = 4;
    private static final int NAMED_FOR_EACH = 10;

    /** Most files of a folder are small, and on a remote storage each one is mostly waiting. */
    private static final int AT_ONCE_IF_LISTED = 32;

    /** Each is the option of the same name. */
    public enum Switch {
        LIST,
        AS_FILES,
        NESTED,
        ADD,
        PRUNE,
        KEEP_GONE
    }

    /** Tells, from the names of all inputs, those that a sample needs. */
    public interface Sampler {
        Predicate<String> among(Stream<String> names);
    }

    public static SourceOptions of(Switch... switches) {
        return new SourceOptions(
                Set.of(switches),
                "",
                "",
                Map.of(),
                List.of(),
                0,
                Map.of(),
                RetryTimes.USUAL,
                Integer.MAX_VALUE,
                null,
                null);
    }

    /** For reading files by their addresses, on this machine. */
    public static SourceOptions reaching(Map<String, String> conf, List<String> headers) {
        return new SourceOptions(Set.of(), "", "", conf, headers, 0, System.getenv(), RetryTimes.USUAL, 0, null, null);
    }

    public SourceOptions sampledBy(Sampler other) {
        return new SourceOptions(
                switches, from, name, conf, headers, connections, env, retryTimes, mostNamed, other, sheet);
    }

    /**
     * For a look at so many units from the start of a source. Asking for the name of every address would take longer.
     */
    public SourceOptions forFirst(int units) {
        return new SourceOptions(
                switches,
                from,
                name,
                conf,
                headers,
                connections,
                env,
                retryTimes,
                NAMED_FOR_EACH * units,
                sampler,
                sheet == null ? null : sheet.first(units));
    }

    public boolean has(Switch option) {
        return switches.contains(option);
    }

    /** How many files are fetched at once. */
    public int atOnce(boolean listed) {
        return connections > 0 ? connections : listed ? AT_ONCE_IF_LISTED : AT_ONCE;
    }

    /** Its headers and keys may be secrets. */
    @Override
    public String toString() {
        return switches.toString();
    }
}
