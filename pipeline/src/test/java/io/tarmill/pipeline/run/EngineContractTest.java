package io.tarmill.pipeline.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.engine.Driver;
import io.tarmill.engine.Engine;
import io.tarmill.engine.Submitted;
import io.tarmill.pipeline.request.EngineRequest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.pipeline.request.Request;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.job.JobSpec;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What both engines must do. CrashIT kills them. */
class EngineContractTest {
    private static final long PATIENCE = 60_000;

    /** Tasks may be copied, so they meet here. */
    private static final Semaphore GATE = new Semaphore(0);

    private static final List<String> ORDER = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    private final List<String> heard = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"threads", "local[2]"})
    void tasksRunEndAndAreCancelledAlike(String master) throws Exception {
        ORDER.clear();
        Request request = Request.EMPTY.with(Flag.MASTER, master).with(Flag.SLOTS, "2");
        Storage storage = request.storage(folder.toString());
        try (Machines machines = new Machines(
                EngineRequest.of(request), storage, JobSpec.Limits.DEFAULT, Optional.empty(), note -> {})) {
            Engine engine = machines.engine();
            engine.connect(new Listening());
            assertThat(engine.isStarted()).isFalse();
            assertThat(engine.executors()).isEmpty();
            givesResultsAndFailures(engine);
            carriesMessages(engine);
            sharesTheSlotsBetweenLanes(engine);
            countsCopiesOneByOne(engine);
            interruptsAllButFiles(engine);
        }
    }

    private void givesResultsAndFailures(Engine engine) throws IOException {
        long task = ended(engine.submit(Engine.Lane.AGGREGATE, Engine.Site::task, List.of()))
                .result();
        await().untilAsserted(() -> assertThat(heard).containsExactly("driver joined with 2", task + " ended well"));
        Submitted<String> failing = engine.submit(
                Engine.Lane.FILES,
                site -> {
                    throw new NoSuchFileException("its own");
                },
                List.of());
        assertThatThrownBy(ended(failing)::result)
                .isInstanceOf(NoSuchFileException.class)
                .hasMessage("its own");
        await().untilAsserted(() -> assertThat(heard).last().asString().endsWith("ended suspiciously"));
    }

    /** The agent's first word is answered with nonsense, which comes back as the task's failure. */
    private void carriesMessages(Engine engine) throws IOException {
        Submitted<String> asking = engine.submit(
                Engine.Lane.FILES,
                site -> {
                    site.agent().work(site.task());
                    return "";
                },
                List.of());
        assertThatThrownBy(ended(asking)::result).hasMessageContaining("Cannot cast java.lang.String");
        assertThat(heard).contains("Hello[]");
    }

    private static void sharesTheSlotsBetweenLanes(Engine engine) throws IOException {
        List<Submitted<String>> tasks = new ArrayList<>();
        for (String name : List.of("a", "b", "c")) {
            tasks.add(held(engine, Engine.Lane.FILES, name));
        }
        await().until(() -> ORDER.size() == 2 && tasks.get(0).isRunning());
        tasks.add(held(engine, Engine.Lane.AGGREGATE, "fold"));
        await().during(Duration.ofMillis(300))
                .until(() -> !tasks.get(2).isRunning() && !tasks.get(3).isRunning());
        GATE.release();
        await().until(() -> ORDER.size() == 3);
        assertThat(ORDER).endsWith("fold");
        GATE.release(3);
        for (Submitted<String> task : tasks) {
            assertThat(ended(task).result()).isIn("a", "b", "c", "fold");
        }
    }

    private static void countsCopiesOneByOne(Engine engine) throws IOException {
        List<Submitted<?>> copies = engine.submitCopies(
                Engine.Lane.FILES,
                site -> {
                    GATE.acquireUninterruptibly();
                    return true;
                },
                5);
        for (int ended = 1; ended <= copies.size(); ended++) {
            GATE.release();
            long expected = ended;
            await().during(Duration.ofMillis(50))
                    .until(() -> copies.stream()
                                    .filter(copy -> Uncheck.get(() -> copy.await(0)))
                                    .count()
                            == expected);
        }
        for (Submitted<?> copy : copies) {
            assertThat(copy.result()).isEqualTo(true);
        }
    }

    private static void interruptsAllButFiles(Engine engine) {
        ORDER.clear();
        List<Submitted<String>> tasks =
                List.of(held(engine, Engine.Lane.FILES, "file"), held(engine, Engine.Lane.AGGREGATE, "fold"));
        await().until(() -> ORDER.size() == 2);
        tasks.forEach(Submitted::cancel);
        await().until(() -> ORDER.contains("fold interrupted"));
        GATE.release();
        await().until(() -> GATE.availablePermits() == 0);
        assertThat(ORDER).doesNotContain("file interrupted");
    }

    private static Submitted<String> held(Engine engine, Engine.Lane lane, String name) {
        return engine.submit(
                lane,
                site -> {
                    ORDER.add(name);
                    try {
                        GATE.acquire();
                    } catch (InterruptedException e) {
                        ORDER.add(name + " interrupted");
                    }
                    return name;
                },
                List.of());
    }

    private static <T> Submitted<T> ended(Submitted<T> task) throws IOException {
        assertThat(task.await(PATIENCE)).isTrue();
        return task;
    }

    private final class Listening implements Driver {
        @Override
        public Serializable answer(Serializable message) {
            heard.add(message.toString());
            return "nonsense";
        }

        @Override
        public void joined(String executor, int slots) {
            heard.add(executor + " joined with " + slots);
        }

        @Override
        public void left(String executor, String why) {
            heard.add(executor + " left");
        }

        @Override
        public void taskEnded(long task, boolean suspicious) {
            heard.add(task + (suspicious ? " ended suspiciously" : " ended well"));
        }
    }
}
