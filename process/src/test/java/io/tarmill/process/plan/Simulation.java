package io.tarmill.process.plan;

import io.tarmill.process.protocol.MachineFit;
import io.tarmill.process.protocol.Message;
import io.tarmill.process.protocol.SliceProgress;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * A pool in simulated time around the real {@link Planner}: Spark's queue of tasks, executors that check in and obey as
 * {@code SliceRun} does, and a ledger. Messages take time, and machines can die, go silent or be broken.
 */
final class Simulation implements ResultLog {
    static final int MAX_ATTEMPTS = 3;

    private static final long CHECK_IN = 400;
    private static final long TICK = 15;
    /** From a free slot to its slice, and from the last file to the stored pack. */
    private static final long OVERHEAD = 20;

    enum Nature {
        GOOD,
        FAILS,
        KILLS
    }

    record File(long millis, Nature nature) {}

    private record Event(long time, long order, Runnable action) {}

    final Planner planner = new Planner(this, () -> this.now, 3, 1);
    final State[] states;
    final int[] failures;
    final int[] successes;
    final List<Integer> convicted = new ArrayList<>();
    final List<Node> nodes = new ArrayList<>();
    long now;
    boolean knowsSizes;
    long busyMillis;
    long slices;
    long messages;

    private final List<File> units;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private long serial;
    private int queued;
    private int active;
    private int arrived;

    Simulation(List<File> units) {
        this.units = units;
        states = new State[units.size() + 1];
        Arrays.fill(states, State.PENDING);
        failures = new int[units.size() + 1];
        successes = new int[units.size() + 1];
    }

    void after(long millis, Runnable action) {
        events.add(new Event(now + millis, serial++, action));
    }

    /** Lets ingest deliver the files up to this number. */
    void arrive(int upTo) {
        while (arrived < upTo) {
            planner.add(arrived + 1, knowsSizes ? units.get(arrived).millis() : -1);
            arrived++;
        }
    }

    Node join(int slots, boolean broken) {
        Node node = new Node(slots, broken);
        nodes.add(node);
        planner.joined(node.name, slots);
        node.checkInForEver();
        return node;
    }

    /** Runs as the stage does, and says whether it ended before the deadline. */
    boolean run(long deadline) {
        while (arrived < units.size() || !planner.isIdle()) {
            if (now > deadline) {
                return false;
            }
            queued = Math.max(queued, planner.tasksWanted() - active);
            for (int i = 0; i < nodes.size(); i++) {
                // Spark shuffles its offers.
                nodes.get((int) ((i + now / TICK) % nodes.size())).fill();
            }
            long next = now + TICK;
            while (!events.isEmpty() && events.peek().time() <= next) {
                now = events.peek().time();
                events.remove().action().run();
            }
            now = next;
        }
        return true;
    }

    @Override
    public boolean isPending(int unit) {
        return states[unit] == State.PENDING;
    }

    @Override
    public void record(Origin origin, List<Outcome> outcomes) {
        for (Outcome outcome : outcomes) {
            int unit = outcome.unit();
            if (outcome.succeeded()) {
                successes[unit]++;
                states[unit] = State.DONE;
            } else if (states[unit] != State.DONE && ++failures[unit] >= MAX_ATTEMPTS) {
                states[unit] = State.FAILED;
            }
        }
    }

    @Override
    public void pardon(List<Integer> pardoned) {
        for (int unit : pardoned) {
            failures[unit] = Math.max(failures[unit] - 1, 0);
            states[unit] = states[unit] == State.DONE ? State.DONE : State.PENDING;
        }
    }

    @Override
    public void convict(int unit, String host) {
        convicted.add(unit);
        states[unit] = states[unit] == State.DONE ? State.DONE : State.FAILED;
    }

    /** One executor. */
    final class Node {
        final String name = "e" + serial++;
        final int slots;
        final boolean broken;
        private final Set<Task> tasks = new LinkedHashSet<>();
        /** Whether the driver counts on it. A silent one goes on working, and its results arrive late. */
        private boolean known = true;

        private boolean alive = true;

        Node(int slots, boolean broken) {
            this.slots = slots;
            this.broken = broken;
        }

        /** The executor dies, and another takes its place. */
        void crash() {
            giveUp();
            alive = false;
        }

        /** Its whole worker goes, or is preempted. */
        void preempt() {
            giveUp(false);
            alive = false;
        }

        /** The driver takes it for dead, and another takes its place. */
        void giveUp() {
            giveUp(true);
        }

        private void giveUp(boolean suspicious) {
            if (known) {
                known = false;
                nodes.remove(this);
                List<Task> lost = List.copyOf(tasks);
                active -= lost.size();
                after(200, () -> {
                    // Spark tells of the two in either order.
                    if (now % 2 == 0) {
                        planner.left(name);
                    }
                    lost.forEach(task -> planner.taskEnded(task.id, suspicious));
                    planner.left(name);
                });
                after(4000, () -> join(slots, broken));
            }
        }

        private void fill() {
            while (known && queued > 0 && tasks.size() < slots) {
                queued--;
                active++;
                Task task = new Task();
                tasks.add(task);
                later(OVERHEAD, task::ask);
            }
        }

        private void later(long millis, Runnable action) {
            after(millis, () -> {
                if (alive) {
                    action.run();
                }
            });
        }

        private void checkInForEver() {
            later(CHECK_IN, () -> {
                messages++;
                tasks.forEach(Task::checkIn);
                if (known || !tasks.isEmpty()) {
                    checkInForEver();
                }
            });
        }

        private final class Task {
            final long id = serial++;
            private final List<Outcome> outcomes = new ArrayList<>();
            private PlannerOrder.Run run;
            private int begun;
            private int kept;

            void ask() {
                messages++;
                obey(known ? planner.ask(name, name, MachineFit.ANY, id) : new PlannerOrder.Leave());
            }

            void checkIn() {
                if (run != null) {
                    int keep = Math.max(
                            planner.checkIn(List.of(new SliceProgress(
                                            run.slice(), Math.max(begun - 1, 0), begun, kept, List.of())))
                                    .get(0),
                            begun);
                    if (keep < kept) {
                        kept = keep;
                        checkIn();
                    }
                }
            }

            private void obey(PlannerOrder order) {
                run = null;
                if (order instanceof PlannerOrder.Run slice) {
                    run = slice;
                    begun = 0;
                    kept = slice.units().size();
                    outcomes.clear();
                    slices++;
                    next();
                } else if (order instanceof PlannerOrder.Wait) {
                    later(CHECK_IN, this::ask);
                } else {
                    tasks.remove(this);
                    active -= known ? 1 : 0;
                    planner.taskEnded(id, false);
                    fill();
                }
            }

            private void next() {
                if (begun == kept) {
                    later(OVERHEAD, this::finish);
                    return;
                }
                int number = run.units().get(begun++);
                if (run.watched()) {
                    checkIn();
                }
                File unit = units.get(number - 1);
                long start = now;
                long millis = broken ? 5 : unit.millis();
                later(millis, () -> {
                    busyMillis += millis;
                    if (unit.nature() == Nature.KILLS && !broken) {
                        crash();
                        return;
                    }
                    Cause cause = broken || unit.nature() == Nature.FAILS ? Cause.EXIT : null;
                    outcomes.add(new Outcome(number, cause, 0, "", start, millis, -1, -1));
                    next();
                });
            }

            private void finish() {
                messages++;
                Origin origin = run.probe() ? null : new Origin("pack", 1, name, "v");
                obey(planner.finished(new Message.Finished(run.slice(), origin, List.copyOf(outcomes), null)));
            }
        }
    }
}
