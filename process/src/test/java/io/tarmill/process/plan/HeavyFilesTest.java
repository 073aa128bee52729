package io.tarmill.process.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.process.protocol.MachineFit;
import io.tarmill.process.protocol.Message;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Files whose memory has been raised. */
class HeavyFilesTest implements ResultLog {
    private static final MachineFit SMALL = new MachineFit(2, 2);
    private static final MachineFit LARGE = new MachineFit(4, 4);

    private final Planner planner = new Planner(this, () -> 0, 3, 1);
    private final Set<Integer> done = new HashSet<>();
    private long tasks;

    @Override
    public boolean isPending(int unit) {
        return !done.contains(unit);
    }

    @Override
    public int weight(int unit) {
        return unit == 9 ? 4 : 1;
    }

    @Override
    public void record(Origin origin, List<Outcome> outcomes) {
        outcomes.forEach(outcome -> done.add(outcome.unit()));
    }

    @Override
    public void pardon(List<Integer> units) {
        assertThat(units).isEmpty();
    }

    @Override
    public void convict(int unit, String host) {
        throw new AssertionError(unit);
    }

    private PlannerOrder ask(String machine, MachineFit fit) {
        return planner.ask(machine, machine, fit, ++tasks);
    }

    private void finish(PlannerOrder order) {
        PlannerOrder.Run run = (PlannerOrder.Run) order;
        List<Outcome> outcomes = run.units().stream()
                .map(unit -> new Outcome(unit, null, 0, "", 0, 1, 1, 1))
                .toList();
        planner.finished(new Message.Finished(run.slice(), new Origin("pack", 1, "", ""), outcomes, null));
    }

    @Test
    void oneWaitsForAMachineThatHasTheMemoryAndTakesItsShareOfIt() {
        planner.add(9);
        assertThat(ask("small", SMALL)).isInstanceOf(PlannerOrder.Wait.class);
        assertThat(planner.weightWanted()).isEqualTo(4);

        planner.add(1);
        PlannerOrder heavy = ask("large", LARGE);
        assertThat(((PlannerOrder.Run) heavy).units()).containsExactly(9);
        assertThat(ask("large", LARGE)).isInstanceOf(PlannerOrder.Wait.class);
        finish(heavy);
        assertThat(((PlannerOrder.Run) ask("large", LARGE)).units()).containsExactly(1);
    }

    @Test
    void smallFilesDoNotKeepItOutForEver() {
        planner.add(1);
        PlannerOrder first = ask("large", LARGE);
        List.of(2, 3, 9).forEach(planner::add);
        assertThat(ask("large", LARGE)).isInstanceOf(PlannerOrder.Wait.class);
        assertThat(((PlannerOrder.Run) ask("small", SMALL)).units()).containsExactly(2);
        finish(first);
        assertThat(((PlannerOrder.Run) ask("large", LARGE)).units()).containsExactly(9);
    }
}
