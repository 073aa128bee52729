package io.tarmill.pipeline.query;

import static java.util.Objects.requireNonNull;

import io.tarmill.exec.workdir.Scratch;
import io.tarmill.pipeline.request.Observer;
import io.tarmill.pipeline.request.Request;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.InputReader;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.Spool;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.ShellWords;
import io.tarmill.text.Words;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The commands about single units, which the user names. */
public record UnitQueries(WorkspaceQueries of) {
    /** The bytes of an input or of the members of a group, or of one output. */
    public InputStream open(String name, @Nullable String output) throws IOException {
        Unit input = find(name, output == null);
        ResultReader reader = new ResultReader(of.workspace().storage());
        if (output == null) {
            List<Input> inputs = named(name, input);
            return inputs.stream()
                            .allMatch(each ->
                                    each.extent() != null && each.attributes().sheetRow() == null)
                    ? reader.members()
                            .openJoined(inputs.stream()
                                    .map(each -> requireNonNull(each.extent()))
                                    .toList())
                    : spooled(inputs);
        }
        String state = of.job().state(input.number()).label();
        Result result = reader.read(of.job()
                .outputs(input.number())
                .orElseThrow(() -> TarmillException.usage(name + " has no outputs, since it is " + state + ". See `"
                        + of.address().logs(name) + "`.")));
        Result.Stored part = result.output(output)
                .orElseThrow(() -> TarmillException.usage(name + " has no output " + output + ". It has: "
                        + result.outputs().stream()
                                .filter(each -> !each.isFolder())
                                .map(Result.Stored::name)
                                .collect(Collectors.joining(", "))
                        + "."));
        return reader.members().open(part.extent());
    }

    /** Writes the same. An input in place needs no room on a disk this way. */
    public void copy(String name, @Nullable String output, OutputStream out) throws IOException {
        if (output == null) {
            copy(named(name, find(name, true)), out);
            return;
        }
        try (InputStream in = open(name, output)) {
            in.transferTo(out);
        }
    }

    public void logs(String name, OutputStream out) throws IOException {
        new AttemptLogs(of.job(), of.address(), out).write(find(name));
    }

    /** See {@link LogFollower}. */
    public void follow(String name, OutputStream out) throws IOException {
        new LogFollower(of.job(), find(name), of.address(), out).follow();
    }

    /** Cancels all of these, or none if a name is unknown. */
    public void cancel(List<String> names, Observer observer) throws IOException {
        List<Unit> units = new ArrayList<>();
        for (String name : names) {
            units.add(find(name));
        }
        of.live().cancel(of.job(), units, observer);
    }

    /** A name that is a member's and not the group's stands for that member alone. */
    private static List<Input> named(String name, Unit unit) {
        List<Input> named = unit.members().stream()
                .filter(member -> !isCalled(name, unit.name()) && isCalled(name, member))
                .toList();
        List<Input> inputs = named.isEmpty() ? unit.members() : named;
        for (Input input : inputs) {
            if (!input.hasBytes()) {
                throw TarmillException.usage(input.name() + " could not be stored: " + input.problem());
            }
        }
        return inputs;
    }

    private void copy(List<Input> inputs, OutputStream out) throws IOException {
        try (InPlaceSources sources = of.sources();
                InputReader reader =
                        new InputReader(new PackReader(of.workspace().storage()), sources)) {
            for (Input input : inputs) {
                reader.copyOrRefuse(input, out);
            }
        }
    }

    private InputStream spooled(List<Input> inputs) throws IOException {
        Spool spool = Scratch.spoolIn(Request.orTemp(Optional.empty()));
        try {
            copy(inputs, spool);
            return new FilterInputStream(spool.open()) {
                @Override
                public void close() {
                    IOUtils.closeQuietly(in, spool);
                }
            };
        } catch (IOException | RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    /** By its name; or else as messages print it, as the archive spells it, or by one of its members. */
    public Unit find(String name) throws IOException {
        return find(name, false);
    }

    /** An input's name does not say which of a sweep's units is meant, which matters unless it is {@code ofInput}. */
    private static Unit unlessAmbiguous(String name, Unit unit, boolean ofInput) {
        if (!ofInput && !unit.parameters().isEmpty() && !isCalled(name, unit.name())) {
            throw TarmillException.usage(Words.printable(name)
                    + " runs once for each value of --param. Name one, such as " + ShellWords.quote(unit.name()) + ".");
        }
        return unit;
    }

    private Unit find(String name, boolean ofInput) throws IOException {
        Job read = of.job();
        Supplier<Stream<Unit>> units = () -> read.numbers().mapToObj(read.units()::get);
        return units.get()
                .filter(unit -> unit.name().equals(name))
                .findFirst()
                .or(() -> units.get()
                        .filter(unit -> isCalled(name, unit.name())
                                || unit.members().stream().anyMatch(member -> isCalled(name, member)))
                        .findFirst()
                        .map(unit -> unlessAmbiguous(name, unit, ofInput)))
                .orElseThrow(() -> TarmillException.usage(
                        "there is no " + (read.units().areGroups() ? "group or member" : "input") + " named "
                                + Words.printable(name) + ". `" + of.address().command("ls") + "` lists them."));
    }

    private static boolean isCalled(String typed, Input input) {
        return isCalled(typed, input.name()) || isCalled(typed, input.member());
    }

    private static boolean isCalled(String typed, String name) {
        return name.equals(typed)
                || Words.printable(name).equals(typed)
                || (typed.endsWith(name)
                        && typed.substring(0, typed.length() - name.length()).matches("(\\.?/)+"));
    }
}
