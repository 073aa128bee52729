package io.tarmill.pipeline.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarmill.pipeline.pool.PoolWorker;
import io.tarmill.store.workspace.LaunchedWorkers;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.stream.IntStream;

/** One {@code --launch}: its workers, and how well it works. Times are in milliseconds. For one thread at a time. */
final class Launch {
    private static final long QUEUE_POLL = 5000;
    private static final long FIRST_PAUSE = 2000;
    private static final long LONGEST_PAUSE = 600_000;

    /** A worker that has been in the pool this long shows that the launch works. */
    private static final long PROVEN = 20_000;

    private static final int FAILURES_AT_FIRST = 4;
    private static final int FAILURES_ONCE_PROVEN = 8;
    private static final int LINES_SHOWN = 3;
    private static final int LOG_READ = 1 << 20;

    private static final class Worker {
        LaunchMethod.Standing standing = LaunchMethod.Standing.QUEUED;
        int cores;
        long joined;
        boolean cancelled;
    }

    final LaunchMethod method;
    private final String program;
    private final Consumer<String> notes;
    private final Map<String, Worker> workers = new LinkedHashMap<>();
    private long lastPoll = -QUEUE_POLL;
    private long pausedUntil;
    private int failures;
    private boolean proven;
    private boolean queueIsKnown;
    private String complaint = "";
    private int ended;
    private double coreHours;

    /** Messages name only the {@code program}, since its other words may hold secrets. */
    Launch(String program, LaunchMethod method, Consumer<String> notes) {
        this.program = program;
        this.method = method;
        this.notes = notes;
    }

    /**
     * Looks at its workers, if it is time to. A scheduler is asked only now and then, unless that is {@code urgent}.
     */
    void poll(long now, boolean urgent) {
        boolean idle = queueIsKnown && workers.isEmpty();
        if (idle
                || (!urgent
                        && method instanceof BatchQueue
                        && (now - lastPoll < QUEUE_POLL || (!queueIsKnown && now < pausedUntil)))) {
            return;
        }
        coreHours += cores().sum() * (now - lastPoll) / 3.6e6;
        lastPoll = now;
        Map<String, LaunchMethod.Standing> live;
        try {
            live = method.poll(why -> failed(why, now));
            queueIsKnown = true;
        } catch (IOException e) {
            queueIsKnown = false;
            failed(String.valueOf(e.getMessage()), now);
            return;
        }
        live.forEach((id, standing) -> workers.computeIfAbsent(id, adopted -> new Worker()).standing = standing);
        for (String id : List.copyOf(workers.keySet())) {
            look(id, requireNonNull(workers.get(id)), live.containsKey(id), now);
        }
    }

    /** After a failure it tries one worker at a time. */
    boolean canStart(long now) {
        return queueIsKnown && now >= pausedUntil && workers.size() < (failures > 0 ? 1 : method.most());
    }

    void start(long now) {
        lastPoll = workers.isEmpty() ? now : lastPoll;
        try {
            workers.put(method.start(), new Worker());
        } catch (IOException e) {
            // The scheduler may have taken the job all the same.
            queueIsKnown = false;
            failed(String.valueOf(e.getMessage()), now);
        }
    }

    /** Cancels up to so many of those that are queued, the latest first, and returns how many. */
    int cancelQueued(int most) {
        List<String> queued = ids(LaunchMethod.Standing.QUEUED);
        return cancel(queued.subList(Math.max(queued.size() - most, 0), queued.size()));
    }

    void cancelAll() {
        cancel(List.copyOf(workers.keySet()));
    }

    /** Those that have not ended, whether or not they were told to. */
    int live() {
        return workers.size();
    }

    /** The cores of each worker that is in the pool. */
    IntStream cores() {
        return workers.values().stream().mapToInt(worker -> worker.cores).filter(cores -> cores > 0);
    }

    LaunchedWorkers.Counts counts() {
        int queued = ids(LaunchMethod.Standing.QUEUED).size();
        int running = ids(LaunchMethod.Standing.RUNNING).size();
        return new LaunchedWorkers.Counts(queued, running, ended + workers.size() - queued - running, coreHours);
    }

    /** What goes wrong, once it has gone wrong so often that waiting is pointless. */
    Optional<String> hopeless() {
        boolean tried = failures >= (proven ? FAILURES_ONCE_PROVEN : FAILURES_AT_FIRST);
        return tried && workers.isEmpty() ? Optional.of(complaint) : Optional.empty();
    }

    private void look(String id, Worker worker, boolean live, long now) {
        String log = worker.cores == 0 || !live ? startAndEnd(method.log(id)) : "";
        Matcher joined = PoolWorker.JOINED.matcher(log);
        if (worker.cores == 0 && joined.find()) {
            worker.cores = Integer.parseInt(joined.group(1).replace(",", ""));
            worker.joined = now;
        }
        boolean served = worker.cores > 0 && now - worker.joined >= PROVEN;
        proven |= served;
        // Not for each old worker, which says nothing of the launches since.
        failures = served && (!live || workers.size() == 1) ? 0 : failures;
        if (live) {
            return;
        }
        workers.remove(id);
        ended++;
        OptionalInt code = method.exitCode(id);
        if (!served && !worker.cancelled) {
            List<String> lines = log.lines().filter(line -> !line.isBlank()).toList();
            String said = String.join("\n", lines.subList(Math.max(lines.size() - LINES_SHOWN, 0), lines.size()));
            failed(
                    "a worker ended early" + (code.isPresent() ? " with exit code " + code.getAsInt() : "")
                            + (said.isEmpty() ? ", and " + method.log(id) + " has nothing" : ": " + said),
                    now);
        }
    }

    /** All of a log, unless it is huge. Empty if it is not there yet. */
    private static String startAndEnd(Path log) {
        try (InputStream in = Files.newInputStream(log)) {
            String start = new String(in.readNBytes(LOG_READ), UTF_8);
            in.skipNBytes(Math.max(Files.size(log) - 2L * LOG_READ, 0));
            return start + new String(in.readNBytes(LOG_READ), UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    private void failed(String why, long now) {
        if (now >= pausedUntil) {
            long pause = Math.min(FIRST_PAUSE << Math.min(failures++, Integer.SIZE), LONGEST_PAUSE);
            pausedUntil = now + pause;
            complaint = "--launch " + program + " failed: " + why.replaceFirst("\\.$", "");
            notes.accept(complaint + ". Trying again in " + Words.duration(pause));
        }
    }

    private int cancel(List<String> ids) {
        try {
            if (!ids.isEmpty()) {
                method.cancel(ids);
            }
        } catch (IOException e) {
            // One may have just ended. Any that has not leaves when it is idle.
        }
        ids.forEach(id -> requireNonNull(workers.get(id)).cancelled = true);
        return ids.size();
    }

    private List<String> ids(LaunchMethod.Standing standing) {
        return workers.entrySet().stream()
                .filter(entry -> entry.getValue().standing == standing && !entry.getValue().cancelled)
                .map(Map.Entry::getKey)
                .toList();
    }
}
