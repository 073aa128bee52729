package io.tarmill.pipeline.request;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * Where a command runs: on this machine, in a pool of its own, or on a cluster. Reading it loads no class of Spark's.
 * @param master Spark's, or {@link #THREADS}; empty with a pool
 */
public record EngineRequest(
        String job,
        Map<String, String> conf,
        String master,
        Optional<String> pool,
        Optional<Integer> slots,
        Optional<Integer> minExecutors,
        Optional<Integer> maxExecutors,
        Optional<Path> secretFile,
        Optional<Path> scratch,
        Optional<String> gpus,
        Launches launches) {
    /** The master that stands for no Spark at all. */
    public static final String THREADS = "threads";

    private static final String LOCAL = THREADS + "|local(\\[.*])?";

    public static EngineRequest of(Request request) throws IOException {
        request.atMostOne(Flag.POOL, Flag.MASTER);
        request.atMostOne(Flag.LAUNCH, Flag.MASTER);
        Optional<String> address =
                request.text(Flag.POOL).or(() -> request.text(Flag.LAUNCH).map(words -> "auto"));
        boolean pool = address.isPresent();
        String master = pool ? "" : master(request);
        Request cluster = pool || master.matches(LOCAL) ? Request.EMPTY : request;
        Optional<Integer> least = cluster.count(Flag.MIN_EXECUTORS, 0);
        return new EngineRequest(
                request.job(),
                request.conf(),
                master,
                address,
                request.count(Flag.SLOTS, pool ? 0 : 1),
                least,
                cluster.count(Flag.MAX_EXECUTORS, Math.max(least.orElse(1), 1)),
                request.text(Flag.SECRET_FILE).map(Path::of),
                request.scratch(),
                request.gpus(),
                Launches.of(request));
    }

    public boolean isAlone() {
        return master.matches(LOCAL);
    }

    public boolean usesThreads() {
        return master.equals(THREADS);
    }

    /** By the same order of precedence as any other key. */
    private static String master(Request request) throws IOException {
        boolean tuned = request.all(Flag.CONF).stream().anyMatch(pair -> pair.startsWith("spark."));
        String site = Installation.sparkDefaults().getOrDefault("spark.master", tuned ? "local[*]" : THREADS);
        return request.text(Flag.MASTER)
                .orElse(request.conf().getOrDefault("spark.master", System.getProperty("spark.master", site)));
    }
}
