package io.tarmill.store.workspace;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.Json;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The workers that a job's runs have started themselves: the content of {@code workers.json}.
 *
 * @param queues where some may still wait, if the last run was killed
 */
public record LaunchedWorkers(Counts counts, List<Queue> queues) {
    private static final String FILE = "workers.json";

    /** {@code ended} and {@code coreHours} are those of all runs. */
    public record Counts(int queued, int running, int ended, double coreHours) {
        /** As they stand once the run is over. */
        public Counts afterTheRun() {
            return new Counts(0, 0, ended + queued + running, coreHours);
        }
    }

    /** The jobs of one name, the scheduler's program that submitted them, and its options that chose a cluster. */
    public record Queue(String program, String name, List<String> cluster) {
        public Queue {
            cluster = requireNonNullElse(cluster, List.of());
        }
    }

    public static Optional<LaunchedWorkers> read(JobFolder job) throws IOException {
        return Json.read(job.storage(), job.path(FILE), LaunchedWorkers.class);
    }

    public void write(JobFolder job) throws IOException {
        job.storage().replace(job.path(FILE), Json.pretty(this));
    }
}
