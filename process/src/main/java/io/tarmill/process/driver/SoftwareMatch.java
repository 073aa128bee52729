package io.tarmill.process.driver;

import io.tarmill.process.protocol.Message;
import io.tarmill.store.job.Software;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Holds each executor to the software of the run. */
final class SoftwareMatch {
    private static final int MOST_NAMED = 3;

    private final Function<Map<String, String>, String> first;
    private final Consumer<String> halter;
    private @Nullable Map<String, String> wanted;
    private String whyHalted = "";

    /** See {@link Assignment#software} and {@link ProcessStage.Setting}. */
    SoftwareMatch(
            @Nullable Map<String, String> wanted,
            Function<Map<String, String>, String> first,
            Consumer<String> halter) {
        this.first = first;
        this.halter = halter;
        this.wanted = wanted;
    }

    /** Why that machine takes no file, or empty. One that has found nothing is going to fail with a better reason. */
    synchronized String objection(Message.Installed machine) {
        Map<String, String> own = machine.software();
        if (wanted == null || own.isEmpty()) {
            return "";
        }
        if (wanted.isEmpty()) {
            // In this order, so that no machine runs a file if the record cannot be stored.
            whyHalted = first.apply(own);
            wanted = own;
        }
        if (!whyHalted.isEmpty()) {
            halter.accept(whyHalted);
            return machine.host() + " takes no file in this run";
        }
        return differences(machine, wanted);
    }

    private static String differences(Message.Installed machine, Map<String, String> run) {
        Map<String, String> own = machine.software();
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
