package io.tarmill.store.catalog;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values of {@code --param} that a job has had. With each change, all its units get new numbers, and those that
 * have run before find their results by their names and bytes. So the numbers' meaning must never change.
 *
 * @param grids the oldest first; the last is the job's now
 */
public record Sweep(List<Grid> grids) {
    /** The most that one grid may give, as a workspace has no more inputs. */
    public static final int MOST_UNITS = 20_000_000;

    /** One {@code --param}. */
    public record Axis(String name, List<String> values) {}

    /**
     * Every combination of some values. Without an axis there is one, which is empty.
     *
     * @param after the numbers up to this one belong to earlier grids. Then come all combinations of the first input or
     *     group, with the last axis changing fastest, then those of the second, and so on
     */
    public record Grid(int after, List<Axis> axes) {
        public int combinations() {
            return axes.stream().mapToInt(axis -> axis.values().size()).reduce(1, Math::multiplyExact);
        }

        Parameters combination(int index) {
            Map<String, String> values = new LinkedHashMap<>();
            int step = combinations();
            for (Axis axis : axes) {
                step /= axis.values().size();
                values.put(
                        axis.name(),
                        axis.values().get(index / step % axis.values().size()));
            }
            return new Parameters(values);
        }
    }

    /** The job's own now; none if it has no sweep. */
    public static List<Axis> axesOf(@Nullable Sweep sweep) {
        return sweep == null ? List.of() : sweep.current().axes();
    }

    /** What follows when a job has other axes from now on. It has given out the numbers up to {@code used}. */
    public static Sweep after(@Nullable Sweep before, int used, List<Axis> axes) {
        List<Grid> grids = new ArrayList<>(before == null ? List.of(new Grid(0, List.of())) : before.grids());
        grids.add(new Grid(used, axes));
        return new Sweep(grids);
    }

    public Grid current() {
        return grids.get(grids.size() - 1);
    }

    Grid gridOf(int unit) {
        int at = grids.size() - 1;
        while (unit <= grids.get(at).after()) {
            at--;
        }
        return grids.get(at);
    }
}
