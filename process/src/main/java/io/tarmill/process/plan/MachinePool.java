package io.tarmill.process.plan;

import io.tarmill.process.protocol.SliceFault;
import io.tarmill.store.job.Outcome;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The machines of the moment, and the judging of which of them are at fault. */
final class MachinePool {
    private final Map<String, Machine> machines = new LinkedHashMap<>();
    private final Set<String> gone = new HashSet<>();
    private final int failuresBeforeDoubt;
    private int probeFile;
    private long probeFileMillis = Long.MAX_VALUE;

    MachinePool(int failuresBeforeDoubt) {
        this.failuresBeforeDoubt = failuresBeforeDoubt;
    }

    Machine get(String executor) {
        return machines.computeIfAbsent(executor, Machine::new);
    }

    void remove(String executor) {
        machines.remove(executor);
        gone.add(executor);
    }

    /** A message can arrive after the news that its sender has left. Spark never uses an executor's name again. */
    boolean isGone(String executor) {
        return gone.contains(executor);
    }

    /** Gives a machine the lowest number that no slot on its host has. */
    int newSlotNumber(String executor, String host) {
        Machine asking = isGone(executor) ? new Machine(executor) : get(executor);
        asking.host = host;
        BitSet taken = new BitSet();
        onHostOf(asking).forEach(machine -> taken.or(machine.slotNumbers));
        int number = taken.nextClearBit(1);
        asking.slotNumbers.set(number);
        return number;
    }

    Collection<Machine> machines() {
        return machines.values();
    }

    int allSlots() {
        return machines.values().stream().mapToInt(machine -> machine.slots).sum();
    }

    int usableSlots() {
        return machines.values().stream().mapToInt(Machine::usable).sum();
    }

    /**
     * Whether a file that takes so much must wait: the machine's memory or its host's is taken, or a file has the host
     * to itself.
     */
    boolean isFull(Machine asking, int weight) {
        return asking.busy >= asking.fit.units()
                || asking.load + weight > asking.fit.executor()
                || onHostOf(asking).mapToInt(machine -> machine.load).sum() + weight > asking.fit.host()
                || hostIsReserved(asking);
    }

    boolean hostIsReserved(Machine asking) {
        return onHostOf(asking).anyMatch(machine -> machine.exclusive);
    }

    int busyOnHostOf(Machine asking) {
        return onHostOf(asking).mapToInt(machine -> machine.busy).sum();
    }

    private Stream<Machine> onHostOf(Machine asking) {
        return machines.values().stream().filter(asking::sharesHostWith);
    }

    void saw(Machine machine, List<Outcome> outcomes) {
        machine.saw(outcomes);
        for (Outcome outcome : outcomes) {
            if (outcome.succeeded() && outcome.wallMillis() < probeFileMillis) {
                probeFile = outcome.unit();
                probeFileMillis = outcome.wallMillis();
            }
        }
    }

    /** The quickest file that has succeeded in this run, or 0. A machine on which it fails is at fault. */
    int probeFile() {
        return probeFile;
    }

    /** Whether the machine's latest failures may be its own fault. */
    boolean doubts(Machine machine) {
        boolean unproven = !machine.hasSucceeded() && machines.size() > 1;
        return machine.fault() == null && machine.failuresInARow() >= (unproven ? 1 : failuresBeforeDoubt);
    }

    /** Whether another machine is at work on its first file, which may yet give a file to probe with. */
    boolean awaitsFirstResult(Machine asking) {
        return machines.values().stream().anyMatch(other -> other != asking && other.busy > 0 && !other.hasReported());
    }

    /** What is wrong, if there are machines and every one is set aside. */
    Optional<SliceFault> commonFault() {
        return machines.values().stream().allMatch(machine -> machine.fault() != null)
                ? machines.values().stream().findFirst().map(Machine::fault)
                : Optional.empty();
    }
}
