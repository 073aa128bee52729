package io.tarmill.process.driver;

import io.tarmill.engine.Engine;
import io.tarmill.engine.Submitted;
import io.tarmill.store.TarmillException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Keeps an engine supplied with tasks. They are all alike and hold no files, so it may queue and drop them at will. */
final class SliceTasks {
    /** An executor that is going down fails tasks as fast as they come, for some seconds. */
    private static final long PAUSE_MILLIS = 250;

    private static final long HOPELESS_MILLIS = 60_000;

    /** However large the pool, its tasks are submitted in about so many parts. A spare task finds no work, and ends. */
    private static final int PARTS = 64;

    private final Engine engine;
    private List<Submitted<?>> outstanding = new ArrayList<>();
    private long failingSince = -1;
    private long pausedUntil;

    SliceTasks(Engine engine) {
        this.engine = engine;
    }

    /** {@code anyAtWork} says whether some slice is running, which shows that tasks can. */
    void topUp(int wanted, boolean anyAtWork, long now) throws IOException {
        failingSince = anyAtWork ? -1 : failingSince;
        List<Submitted<?>> left = new ArrayList<>();
        for (Submitted<?> task : outstanding) {
            if (task.await(0)) {
                check(task, now);
            } else {
                left.add(task);
            }
        }
        outstanding = left;
        while (outstanding.size() < wanted && now >= pausedUntil) {
            outstanding.addAll(engine.submitCopies(Engine.Lane.FILES, SliceTasks::work, 1 + wanted / PARTS));
        }
    }

    void cancel() {
        outstanding.forEach(Submitted::cancel);
    }

    private static boolean work(Engine.Site site) throws IOException {
        site.agent().work(site.task());
        return true;
    }

    private void check(Submitted<?> task, long now) {
        try {
            task.result();
            failingSince = -1;
        } catch (Submitted.Lost onlyExecutors) {
            // The planner has heard of those.
        } catch (IOException e) {
            // A pause of a minute since the last failure means that this is other trouble.
            failingSince = failingSince < 0 || now - pausedUntil > HOPELESS_MILLIS ? now : failingSince;
            pausedUntil = now + PAUSE_MILLIS;
            if (now - failingSince > HOPELESS_MILLIS) {
                throw TarmillException.storage("no task can run: " + e.getMessage() + ".", e);
            }
        }
    }
}
