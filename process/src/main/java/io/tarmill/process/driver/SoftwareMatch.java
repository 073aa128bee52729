package io.tarmill.process.driver;

import io.tarmill.process.protocol.Message;
import io.tarmill.store.job.Software;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Holds each executor to the software of the run. */
final class SoftwareMatch {
    private static final int MOST_NAMED = 3;

    private @Nullable Map<String, String> wanted;

    /** See {@link Assignment#software}. */
    SoftwareMatch(@Nullable Map<String, String> wanted) {
        this.wanted = wanted;
    }

    /** Why that machine takes no file, or empty. One that has found nothing is going to fail with a better reason. */
    synchronized String objection(Message.Installed machine) {
        Map<String, String> own = machine.software();
        if (wanted == null || own.isEmpty()) {
            return "";
        }
        Map<String, String> run = wanted.isEmpty() ? own : wanted;
        wanted = run;
        String differences = Software.differing(own, run).stream()
                .limit(MOST_NAMED)
                .map(name -> name + " is " + own.getOrDefault(name, "missing") + " there, and "
                        + run.getOrDefault(name, "missing") + " for this run")
                .collect(Collectors.joining("; "));
        return differences.isEmpty()
                ? ""
                : machine.host() + " takes no file: " + differences
                        + ". Give all machines the same, as with --container, or add --any-software";
    }
}
