package io.tarmill.process.plan;

import java.util.List;

/** What the planner tells a task that asks for work. */
public sealed interface PlannerOrder {
    /** Hold the slot and ask again shortly, so that Spark gives it no other task. */
    record Wait() implements PlannerOrder {}

    /** There is nothing to do; the task ends. */
    record Leave() implements PlannerOrder {}

    /**
     * Run these files.
     *
     * @param watched whether to check in before each file, so that a crash can be put down to one
     * @param probe whether this is a done file, run only to test the machine; nothing of it is stored
     * @param alone whether no other file runs on its host
     */
    record Run(long slice, List<Integer> units, boolean watched, boolean probe, boolean alone)
            implements PlannerOrder {}
}
