package io.tarmill.process.plan;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The files that no slice has, in four lines: ordinary ones, those that need more memory, those that need a machine
 * alone, and those for last.
 */
final class WaitingLines {
    private final ResultLog log;
    private final LossSearch losses;
    private final Backlog ordinary = new Backlog();
    private final Backlog needOwnMachine = new Backlog();
    /** Files on which machines break down wait until the others are through. */
    private final Backlog last = new Backlog();

    /** By how many files of the usual size each stands for. */
    private final NavigableMap<Integer, Backlog> heavy = new TreeMap<>();

    /** The files that wait after an attempt or a loss. */
    private final BitSet cameBack = new BitSet();

    WaitingLines(ResultLog log, LossSearch losses) {
        this.log = log;
        this.losses = losses;
    }

    /** Queues a file, if it is pending. */
    void add(int unit, boolean tried) {
        if (!log.isPending(unit)) {
            return;
        }
        cameBack.set(unit, tried || cameBack.get(unit));
        if (log.holdsBack(unit)) {
            return;
        }
        int weight = log.weight(unit);
        if (weight > 1 && !losses.needsOwnMachine(unit)) {
            heavy.computeIfAbsent(weight, none -> new Backlog()).add(unit);
        } else {
            (losses.needsOwnMachine(unit) ? needOwnMachine : losses.breaksMachines(unit) ? last : ordinary).add(unit);
        }
    }

    int size() {
        return ordinary.size()
                + needOwnMachine.size()
                + last.size()
                + heavy.values().stream().mapToInt(Backlog::size).sum();
    }

    int ordinaryFiles() {
        return ordinary.size();
    }

    boolean anyNeedsOwnMachine() {
        return needOwnMachine.size() > 0;
    }

    /** Whether a file waits in the ordinary line, and so may leave it out of turn. */
    boolean isOrdinary(int unit) {
        return ordinary.has(unit) && log.isPending(unit);
    }

    /** The files of the next slice: at most so many, and perhaps none. */
    List<Integer> take(long most) {
        return ordinary.size() > 0 ? cut(ordinary, most) : cut(last, 1);
    }

    /** One file that needs a machine to itself, or none. */
    List<Integer> takeOneToRunAlone() {
        return cut(needOwnMachine, 1);
    }

    /** The weight of the heaviest file that waits and that a machine can hold; 0 if there is none. */
    int heaviestFor(Machine machine) {
        return heavy.descendingKeySet().stream()
                .filter(machine::canHold)
                .findFirst()
                .orElse(0);
    }

    /** The weight of the lightest of the heavy files, if no other files wait; else 0. */
    int onlyHeavy() {
        return heavy.isEmpty() || ordinary.size() + needOwnMachine.size() + last.size() > 0 ? 0 : heavy.firstKey();
    }

    /** One file of that weight, or none. */
    List<Integer> takeHeavy(int weight) {
        List<Integer> units = cut(heavy.getOrDefault(weight, new Backlog()), 1);
        heavy.values().removeIf(line -> line.size() == 0);
        return units;
    }

    /** Forgets a file that is pending no more. */
    void remove(int unit) {
        Stream.concat(Stream.of(ordinary, needOwnMachine, last), heavy.values().stream())
                .forEach(line -> line.remove(unit));
        heavy.values().removeIf(line -> line.size() == 0);
    }

    private List<Integer> cut(Backlog from, long size) {
        List<Integer> units = new ArrayList<>();
        while (from.size() > 0 && units.size() < size) {
            boolean alone = losses.needsOwnSlice(from.peek());
            // Files that have come back do not wait on a long slice of new ones for their verdict.
            boolean firstNew = !units.isEmpty() && cameBack.get(units.get(0)) && !cameBack.get(from.peek());
            if ((alone && !units.isEmpty()) || firstNew) {
                break;
            }
            int unit = from.take();
            // It may have been superseded meanwhile, or done by a slice that was thought lost.
            if (log.isPending(unit)) {
                units.add(unit);
                if (alone) {
                    break;
                }
            }
        }

        return units;
    }
}
