package io.tarmill.process.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.process.plan.Simulation.File;
import io.tarmill.process.plan.Simulation.Nature;
import io.tarmill.process.protocol.MachineFit;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.SliceFault;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlannerTest {
    private static final long DAY = 86_400_000;

    @Property(seed = "1", tries = 3000, shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void underAnyScheduleEachFileEndsAsItsNatureDemands(@ForAll long seed) {
        Random random = new Random(seed);
        boolean killers = random.nextInt(3) == 0;
        List<File> units = new ArrayList<>();
        for (int i = random.nextInt(150); i >= 0; i--) {
            int dice = random.nextInt(40);
            Nature nature = dice < 4 ? Nature.FAILS : dice == 4 && killers ? Nature.KILLS : Nature.GOOD;
            units.add(new File(1 + random.nextInt(random.nextInt(30) == 0 ? 20_000 : 400), nature));
        }
        Simulation pool = new Simulation(units);
        pool.after(random.nextInt(500), () -> pool.arrive(random.nextInt(units.size())));
        pool.after(500 + random.nextInt(5000), () -> pool.arrive(units.size()));
        for (int i = random.nextInt(3); i >= 0; i--) {
            pool.after(random.nextInt(8000), () -> pool.join(1 + random.nextInt(8), false));
        }
        // Fewer than it takes to convict, since a file that is running at every one of them looks like a killer.
        int accidents = killers ? 0 : random.nextInt(4);
        boolean late = random.nextBoolean();
        for (int i = 0; i < accidents; i++) {
            pool.after(random.nextInt(20_000), () -> {
                if (!pool.nodes.isEmpty()) {
                    Simulation.Node node = pool.nodes.get(random.nextInt(pool.nodes.size()));
                    (late ? (Runnable) node::giveUp : (Runnable) node::crash).run();
                }
            });
        }

        assertThat(pool.run(DAY / 24)).as("ends").isTrue();

        for (int number = 1; number <= units.size(); number++) {
            Nature nature = units.get(number - 1).nature();
            assertThat(pool.states[number]).isEqualTo(nature == Nature.GOOD ? State.DONE : State.FAILED);
            assertThat(pool.convicted.contains(number)).isEqualTo(nature == Nature.KILLS);
            if (!late || accidents == 0) {
                assertThat(pool.successes[number]).isEqualTo(nature == Nature.GOOD ? 1 : 0);
                assertThat(pool.failures[number]).isEqualTo(nature == Nature.FAILS ? Simulation.MAX_ATTEMPTS : 0);
            }
        }
    }

    @Property(seed = "2", tries = 1000, shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void aBrokenMachineCostsNoFileAnAttempt(@ForAll long seed) {
        Random random = new Random(seed);
        int count = 30 + random.nextInt(200);
        Simulation pool = new Simulation(Collections.nCopies(count, new File(50 + random.nextInt(3000), Nature.GOOD)));
        pool.arrive(count);
        pool.join(1 + random.nextInt(8), false);
        pool.after(random.nextInt(3) * 500L, () -> pool.join(1 + random.nextInt(8), true));

        assertThat(pool.run(DAY / 24)).isTrue();

        assertThat(Arrays.stream(pool.states).skip(1)).containsOnly(State.DONE);
        assertThat(pool.failures).containsOnly(0);
    }

    @Test
    void theReferenceJobEndsWithinOnePercentOfTheIdeal() {
        Simulation pool = evenPool(Collections.nCopies(200_000, new File(8000, Nature.GOOD)), 3, 30);
        assertThat(pool.run(DAY)).isTrue();
        assertThat(pool.now).isLessThan((long) (1.01 * 200_000 * 8000 / 90));
    }

    @Test
    void filesBehindASlowOneGoToOtherSlots() {
        List<File> units = new ArrayList<>(Collections.nCopies(40_000, new File(10, Nature.GOOD)));
        for (int i = 0; i < 6; i++) {
            units.set(30_000 + i, new File(600_000, Nature.GOOD));
        }
        Simulation pool = evenPool(units, 2, 4);
        assertThat(pool.run(DAY)).isTrue();
        assertThat(pool.now).as("the six slow files run side by side").isLessThan(600_000 + 70_000);
    }

    @Test
    void aMachineThatJoinsLateGetsItsShareByItsSize() {
        Simulation pool = evenPool(Collections.nCopies(20_000, new File(8000, Nature.GOOD)), 1, 16);
        pool.after(3_600_000, () -> pool.join(8, false));
        assertThat(pool.run(DAY)).isTrue();
        long ideal = 3_600_000 + (20_000L * 8000 - 16 * 3_600_000) / 24;
        assertThat(pool.now).isBetween(ideal, ideal + 60_000);
    }

    @Test
    void drainingEndsEverySliceAfterItsRunningFile() {
        Simulation pool = evenPool(Collections.nCopies(5000, new File(2000, Nature.GOOD)), 1, 4);
        pool.after(300_000, pool.planner::drain);
        assertThat(pool.run(DAY)).isTrue();
        assertThat(pool.now).isBetween(300_000L, 303_000L);
        assertThat(Arrays.stream(pool.successes).sum()).isEqualTo(pool.busyMillis / 2000);
    }

    @Test
    void aFileThatBreaksEveryMachineGoesLastAndThenEndsTheRun() {
        Simulation pool = evenPool(Collections.nCopies(2, new File(1, Nature.GOOD)), 4, 1);
        List<Integer> given = new ArrayList<>();
        for (int task = 0; task < 5; task++) {
            assertThat(pool.planner.hopeless()).isEmpty();
            String machine = pool.nodes.get(task < 3 ? task : task - 1).name;
            PlannerOrder.Run run = (PlannerOrder.Run) pool.planner.ask(machine, machine, MachineFit.ANY, task);
            given.addAll(run.units());
            if (run.units().contains(1)) {
                pool.planner.finished(
                        new Message.Finished(run.slice(), null, List.of(), new SliceFault("broken", false)));
            } else {
                pool.planner.finished(new Message.Finished(
                        run.slice(),
                        new Origin("p", 1, machine, "v"),
                        List.of(new Outcome(2, null, 0, "", 0, 1, -1, -1)),
                        null));
            }
        }
        assertThat(given).containsExactly(1, 1, 2, 1, 1);
        assertThat(pool.planner.hopeless()).isPresent();
    }

    @Test
    void theLossOfWholeWorkersNeverCountsAgainstAFile() {
        Simulation pool = evenPool(List.of(new File(100_000, Nature.GOOD)), 1, 1);
        for (int i = 1; i <= 20; i++) {
            pool.after(i * 30_000L, () -> pool.nodes.get(0).preempt());
        }
        assertThat(pool.run(DAY)).isTrue();
        assertThat(pool.convicted).isEmpty();
        assertThat(pool.states[1]).isEqualTo(State.DONE);
    }

    @Test
    void aFileThatTwiceMeetsAFullDiskWaitsForTheWholeHost() {
        Planner planner = waitingFiles(3);
        PlannerOrder.Run neighbour = (PlannerOrder.Run) planner.ask("a", "host", MachineFit.ANY, 1);
        for (int task = 2; task <= 3; task++) {
            PlannerOrder.Run run = (PlannerOrder.Run) planner.ask("b", "host", MachineFit.ANY, task);
            assertThat(run)
                    .extracting(PlannerOrder.Run::units, PlannerOrder.Run::alone)
                    .containsExactly(List.of(2), false);
            planner.finished(new Message.Finished(run.slice(), null, List.of(), 0, null, true));
        }
        assertThat(planner.ask("b", "host", MachineFit.ANY, 4)).isEqualTo(new PlannerOrder.Wait());
        planner.taskEnded(1, false);
        assertThat((PlannerOrder.Run) planner.ask("b", "host", MachineFit.ANY, 4))
                .extracting(PlannerOrder.Run::units, PlannerOrder.Run::alone)
                .containsExactly(List.of(2), true);
        assertThat(planner.ask("a", "host", MachineFit.ANY, 5)).isEqualTo(new PlannerOrder.Wait());
        assertThat(((PlannerOrder.Run) planner.ask("c", "other", MachineFit.ANY, 6)).units())
                .isEqualTo(neighbour.units());
    }

    @Test
    void eachWorkerHasItsOwnMemoryWithinItsHosts() {
        Planner planner = waitingFiles(9);
        MachineFit fit = new MachineFit(1, 2);
        assertThat(planner.ask("a", "host", fit, 1)).isInstanceOf(PlannerOrder.Run.class);
        assertThat(planner.ask("a", "host", fit, 2)).isEqualTo(new PlannerOrder.Wait());
        assertThat(planner.ask("b", "host", fit, 3)).isInstanceOf(PlannerOrder.Run.class);
        assertThat(planner.ask("c", "host", fit, 4)).isEqualTo(new PlannerOrder.Wait());
    }

    @Test
    void slotNumbersAreUniqueOnAHostAndComeFreeWithTheirExecutor() {
        Planner planner = waitingFiles(1);
        assertThat(Stream.of("a", "b", "a").map(executor -> planner.newSlotNumber(executor, "host")))
                .containsExactly(1, 2, 3);
        assertThat(planner.newSlotNumber("c", "other")).isEqualTo(1);
        planner.left("a");
        assertThat(Stream.of("d", "d", "d").map(executor -> planner.newSlotNumber(executor, "host")))
                .containsExactly(1, 3, 4);
    }

    @Test
    void aLateMessageBringsNoMachineBack() {
        Planner planner = waitingFiles(1);
        planner.joined("a", 1);
        planner.left("a");
        assertThat(planner.ask("a", "host", MachineFit.ANY, 1)).isEqualTo(new PlannerOrder.Leave());
        planner.newSlotNumber("a", "host");
        assertThat(planner.machines(machine -> machine.executor, executor -> 0)).isEmpty();
        assertThat(planner.waiting()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3000})
    void aLargeFileAtTheEndStartsFirstAlsoIfItArrivesLate(int arrival) {
        List<File> files = new ArrayList<>(Collections.nCopies(400, new File(100, Nature.GOOD)));
        files.add(new File(40_000, Nature.GOOD));
        Simulation pool = new Simulation(files);
        pool.knowsSizes = true;
        pool.arrive(400);
        pool.after(arrival, () -> pool.arrive(401));
        pool.join(2, false);
        assertThat(pool.run(DAY)).isTrue();
        assertThat(pool.now).isLessThan(41_000L + arrival);
    }

    @Test
    void aFileThatABrokenMachineHasGivenUpIsPardonedAndQueuedAgain() {
        Simulation pool = evenPool(Collections.nCopies(2, new File(1, Nature.GOOD)), 0, 0);
        finish(pool.planner, pool.planner.ask("good", "good", MachineFit.ANY, 1), null);
        pool.failures[2] = Simulation.MAX_ATTEMPTS - 1;
        PlannerOrder probe = finish(pool.planner, pool.planner.ask("bad", "bad", MachineFit.ANY, 2), Cause.EXIT);
        assertThat(List.of(pool.states[2], pool.planner.isJudging())).containsExactly(State.FAILED, true);
        finish(pool.planner, probe, Cause.EXIT);
        assertThat(List.of(pool.states[2], pool.planner.waiting())).containsExactly(State.PENDING, 1);
        assertThat(pool.planner.ask("bad", "bad", MachineFit.ANY, 3)).isEqualTo(new PlannerOrder.Wait());
    }

    @Test
    void onlyTheSlicesOfAnExecutorThatHasLeftAreGivenUpSoon() {
        Simulation pool = evenPool(Collections.nCopies(2, new File(1, Nature.GOOD)), 0, 0);
        pool.planner.ask("a", "a", MachineFit.ANY, 1);
        pool.planner.ask("b", "b", MachineFit.ANY, 2);
        pool.planner.left("b");
        pool.now = 9000;
        pool.planner.expire();
        assertThat(pool.planner.waiting()).isZero();
        pool.now = 11_000;
        pool.planner.expire();
        assertThat(((PlannerOrder.Run) pool.planner.ask("c", "c", MachineFit.ANY, 3)).units())
                .containsExactly(2);
    }

    @Test
    void aFailureThatIsStoredEarlyIsQueuedOnce() {
        Simulation pool = evenPool(List.of(new File(1, Nature.GOOD)), 0, 0);
        PlannerOrder.Run run = (PlannerOrder.Run) pool.planner.ask("a", "a", MachineFit.ANY, 1);
        pool.planner.stored(new Message.Stored(
                run.slice(),
                new Origin("p", 1, "a", "v"),
                List.of(new Outcome(1, Cause.EXIT, 1, "", 0, 1, -1, -1)),
                1));
        assertThat(((PlannerOrder.Run) pool.planner.ask("a", "a", MachineFit.ANY, 2)).units())
                .containsExactly(1);
        pool.planner.finished(new Message.Finished(run.slice(), null, List.of(), 1, null, false));
        assertThat(List.of(pool.failures[1], pool.planner.waiting())).containsExactly(1, 0);
    }

    private static PlannerOrder finish(Planner planner, PlannerOrder order, Cause cause) {
        PlannerOrder.Run run = (PlannerOrder.Run) order;
        return planner.finished(new Message.Finished(
                run.slice(),
                run.probe() ? null : new Origin("p", 1, "", "v"),
                List.of(new Outcome(run.units().get(0), cause, 0, "", 0, 1, -1, -1)),
                null));
    }

    private static Planner waitingFiles(int count) {
        return evenPool(Collections.nCopies(count, new File(1, Nature.GOOD)), 0, 0).planner;
    }

    static Simulation evenPool(List<File> units, int machines, int slots) {
        Simulation pool = new Simulation(units);
        pool.arrive(units.size());
        for (int i = 0; i < machines; i++) {
            pool.join(slots, false);
        }
        return pool;
    }
}
