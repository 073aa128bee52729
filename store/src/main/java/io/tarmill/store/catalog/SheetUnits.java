package io.tarmill.store.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.SheetRow;
import io.tarmill.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a sample sheet, or groups of them, each with the files that it names. Nothing is stored: the catalog's
 * batches are replayed in order. A unit ceases to count when one of its inputs does, and the next with its name gets a
 * number when an ingest ends.
 */
final class SheetUnits implements Units {
    private final Catalog catalog;
    private final @Nullable Grouping grouping;
    private final UnaryOperator<String> keys;
    private final ColumnUse use;

    /** By its member, the file that counts. */
    private final Map<String, Integer> files = new HashMap<>();

    /** By the member of a file, the names of the units that have had it. */
    private final Map<String, List<String>> users = new HashMap<>();

    private final Map<String, List<Integer>> rowsByName = new HashMap<>();
    private final Map<String, Integer> countingByName = new HashMap<>();

    /** The names whose inputs have changed since they last had a unit. */
    private final Set<String> changed = new LinkedHashSet<>();

    private final List<Made> units = new ArrayList<>();
    private final BitSet taken = new BitSet();
    private final BitSet counting = new BitSet();
    private final BitSet bad = new BitSet();
    private final BitSet leftOut = new BitSet();
    private int inputs;
    private int batches;

    /** Its inputs are so many {@code rows}, and then their files. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Made(String name, int position, int rows, int[] inputs, String problem) {}

    SheetUnits(Catalog catalog, @Nullable Grouping grouping, ColumnUse use) {
        this.catalog = catalog;
        this.grouping = grouping;
        this.use = use;
        keys = grouping == null ? UnaryOperator.identity() : grouping.keys();
    }

    @Override
    public synchronized int size() {
        catchUp();
        return units.size();
    }

    @Override
    public Unit get(int number) {
        Made made = made(number);
        List<Input> members = new ArrayList<>(
                Arrays.stream(made.inputs()).mapToObj(catalog::get).toList());
        Map<String, Input> byMember = new HashMap<>();
        members.forEach(input -> byMember.put(input.member(), input));
        members.subList(0, made.rows())
                .replaceAll(
                        row -> row.with(InputAttributes.of(SheetCells.of(row).forProgram(use, areGroups(), byMember))));
        return new Unit(number, made.name(), members, made.problem());
    }

    @Override
    public String name(int number) {
        return made(number).name();
    }

    @Override
    public String row(int number) {
        Map<String, String> cells =
                SheetCells.of(catalog.get(made(number).inputs()[0])).cells();
        return Json.object(
                grouping == null
                        ? cells
                        : grouping.column()
                                .map(column -> Map.of(column, cells.getOrDefault(column, "null")))
                                .orElse(Map.of()));
    }

    @Override
    public synchronized boolean counts(int number) {
        catchUp();
        return counting.get(number);
    }

    @Override
    public synchronized boolean isBad(int number) {
        catchUp();
        return bad.get(number);
    }

    @Override
    public synchronized BitSet counting() {
        catchUp();
        return (BitSet) counting.clone();
    }

    @Override
    public synchronized BitSet bad() {
        catchUp();
        return (BitSet) bad.clone();
    }

    @Override
    public synchronized int[] order() {
        return counting().stream()
                .mapToLong(unit -> (long) units.get(unit - 1).position() << 32 | unit)
                .sorted()
                .mapToInt(key -> (int) key)
                .toArray();
    }

    @Override
    public synchronized BitSet containing(BitSet wanted) {
        BitSet found = new BitSet();
        counting().stream()
                .filter(unit -> Arrays.stream(units.get(unit - 1).inputs()).anyMatch(wanted::get))
                .forEach(found::set);
        return found;
    }

    @Override
    public int ready() {
        return size();
    }

    @Override
    public int readyAfter(int others) {
        return others + 1;
    }

    @Override
    public boolean areGroups() {
        return grouping != null;
    }

    @Override
    public boolean areInputs() {
        return false;
    }

    @Override
    public synchronized BitSet leftOut() {
        catchUp();
        return (BitSet) leftOut.clone();
    }

    private synchronized Made made(int number) {
        catchUp();
        return units.get(number - 1);
    }

    private void catchUp() {
        while (batches < catalog.batches()) {
            Catalog.Batch batch = catalog.batch(batches++);
            for (Input input : batch.inputs()) {
                if (taken.get(input.supersedes())) {
                    change(catalog.get(input.supersedes()), false);
                }
                // An input whose bytes were only stored again changes nothing.
                if (input.number() > inputs && input.number() != input.supersedes()) {
                    change(input, true);
                }
                inputs = Math.max(inputs, input.number());
            }
            // Where some file could not be had, the rows that have all of theirs still run.
            if (batch.state().complete() || (!batch.state().error().isEmpty() && grouping == null)) {
                changed.removeIf(name -> makeUnit(name, batch.state().complete()));
            }
        }
    }

    private void change(Input input, boolean comes) {
        taken.set(input.number(), comes);
        if (!input.member().startsWith(SheetRow.MEMBER)) {
            files.compute(input.member(), (member, before) -> comes ? input.number() : null);
            requireNonNullElse(users.remove(input.member()), List.<String>of()).forEach(this::withdraw);
            return;
        }
        String name = nameOf(input);
        if (name.isEmpty()) {
            leftOut.set(input.number(), comes);
            return;
        }
        List<Integer> rows = rowsByName.computeIfAbsent(name, none -> new ArrayList<>(1));
        if (comes) {
            rows.add(input.number());
        } else {
            rows.remove((Integer) input.number());
        }
        withdraw(name);
    }

    private void withdraw(String name) {
        counting.clear(requireNonNullElse(countingByName.remove(name), 0));
        changed.add(name);
    }

    /** That of its unit; empty if it belongs to none. A row that is to fail is never left out. */
    private String nameOf(Input row) {
        String own = row.member().substring(SheetRow.MEMBER.length());
        if (grouping == null || !row.problem().isEmpty()) {
            return own;
        }
        return grouping.column()
                .map(column -> SheetCells.of(row).text(column))
                .map(value -> value.isEmpty() ? own : SheetRow.nameOf(value))
                .orElseGet(() -> keys.apply(own));
    }

    /** Returns false if that has to wait for a file. */
    private boolean makeUnit(String name, boolean complete) {
        Map<Integer, SheetCells> cells = new HashMap<>();
        List<Integer> members = new ArrayList<>(requireNonNull(rowsByName.get(name)));
        members.forEach(row -> cells.put(row, SheetCells.of(catalog.get(row))));
        members.sort(
                Comparator.comparingInt(row -> requireNonNull(cells.get(row)).position()));
        List<SheetCells> rows = members.stream().map(cells::get).toList();
        List<String> named = rows.stream()
                .flatMap(row -> row.files().values().stream())
                .distinct()
                .toList();
        boolean whole = files.keySet().containsAll(named);
        if (rows.isEmpty() || !(whole || complete)) {
            return rows.isEmpty();
        }
        named.forEach(member ->
                users.computeIfAbsent(member, none -> new ArrayList<>(1)).add(name));
        named.stream().filter(files::containsKey).map(files::get).forEach(members::add);
        String problem = whole ? problem(members, rows) : "a file that it names could not be taken in";
        units.add(new Made(
                name,
                rows.get(0).position(),
                rows.size(),
                members.stream().mapToInt(Integer::intValue).toArray(),
                problem));
        countingByName.put(name, units.size());
        counting.set(units.size());
        bad.set(units.size(), !problem.isEmpty());
        return true;
    }

    private String problem(List<Integer> members, List<SheetCells> rows) {
        return members.stream()
                .filter(catalog::isBad)
                .findFirst()
                .map(catalog::get)
                .map(input -> input.name() + ": " + input.problem())
                .orElseGet(() -> grouping == null ? "" : problemAsGroup(grouping, rows));
    }

    /** A spreadsheet saves merged cells as one value and then empty ones. */
    private static String problemAsGroup(Grouping grouping, List<SheetCells> rows) {
        return grouping.column()
                .filter(column -> rows.stream().anyMatch(row -> row.text(column).isEmpty()))
                .map(column -> "its column " + column + " is empty. Fill it in, or delete the row")
                .orElse(
                        grouping.size() > 0 && grouping.size() != rows.size()
                                ? "--group-size is " + grouping.size() + ", and it has "
                                        + Words.count(rows.size(), "row")
                                : "");
    }
}
