package io.tarmill.exec.runner;

import io.tarmill.exec.attempt.Attempt;
import io.tarmill.exec.attempt.AttemptControl;
import io.tarmill.exec.attempt.StopReason;
import io.tarmill.exec.program.CallUnit;
import io.tarmill.store.fs.Threads;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Calls that each have a directory and a program of their own. If several run at once, each has a thread too. */
final class SeparateCalls implements Calls {
    private final Launcher launcher;
    private final int most;
    private final @Nullable ExecutorService threads;
    private final CompletionService<Ended> ended;
    private final Set<AttemptControl> running = new HashSet<>();

    SeparateCalls(Launcher launcher, int most) {
        this.launcher = launcher;
        this.most = most;
        threads = most == 1 ? null : Executors.newCachedThreadPool(Threads.named("call"));
        ended = new ExecutorCompletionService<>(threads == null ? Runnable::run : threads);
    }

    @Override
    public boolean hasRoom(boolean ahead) {
        return running.size() < most;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The completion service gives it again.
    public void begin(List<CallUnit> units, AttemptControl control) {
        running.add(control);
        ended.submit(() -> {
            try {
                return Ended.with(control, launcher.run(units, control));
            } catch (InterruptedException | IOException e) {
                return Ended.after(control, e);
            } finally {
                // An interrupt would break the pack.
                Thread.interrupted();
            }
        });
    }

    @Override
    public @Nullable Ended next(long millis) throws IOException {
        try {
            Future<Ended> first = ended.poll(millis, TimeUnit.MILLISECONDS);
            Ended call = first == null ? null : Threads.result(first);
            if (call != null) {
                running.remove(call.control());
            }
            return call;
        } catch (InterruptedException e) {
            throw Threads.interrupted();
        }
    }

    @Override
    public void close() {
        for (AttemptControl control : running) {
            control.stop(StopReason.LEAVING);
            control.hurry();
        }
        if (threads != null) {
            threads.shutdown();
        }
        try {
            while (threads != null && !running.isEmpty() && !threads.awaitTermination(1, TimeUnit.SECONDS)) {
                running.forEach(AttemptControl::hurry);
            }
            for (Ended call = next(0); call != null; call = next(0)) {
                Optional.ofNullable(call.attempt()).ifPresent(Attempt::close);
            }
        } catch (InterruptedException | IOException e) {
            // The launcher ends what is left when it is closed.
            Thread.currentThread().interrupt();
        }
    }
}
