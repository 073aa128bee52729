package io.tarmill.pipeline.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.Globs;
import io.tarmill.store.job.Cause;
import io.tarmill.store.job.Consequence;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.SavedCheckpoint;
import io.tarmill.store.job.State;
import io.tarmill.store.pack.DamagedException;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.JobAddress;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes out every attempt at one file, for {@code logs}. */
public final class AttemptLogs {
    private final Job job;
    private final @Nullable JobAddress address;
    private final OutputStream out;
    private final ResultReader reader;
    private final Set<String> kept;
    private final Map<String, Integer> checkpoints = new HashMap<>();

    /** Without an address, as for a workspace that is about to go, no line to repeat the attempt is given. */
    public AttemptLogs(Job job, @Nullable JobAddress address, OutputStream out) {
        this.job = job;
        this.address = address;
        this.out = out;
        kept = job.checkpoints().keySet();
        reader = new ResultReader(job.folder().storage());
    }

    /** What the attempt that decided a unit's state has written there, as far as that is kept. */
    static String stderr(Job job, Unit unit, ResultReader reader) throws IOException {
        Ledger.Entry entry = job.ledger().deciding(unit.number()).orElse(null);
        if (entry == null
                || entry.origin().pack().isEmpty()
                || entry.outcome().wallMillis() < 0
                || job.state(unit.number()) == State.PENDING) {
            return "";
        }
        try {
            for (Result.Stored log : reader.read(entry.ref(unit.name())).logs()) {
                if (log.name().equals("stderr")) {
                    return new String(reader.members().bytes(log.extent()), UTF_8);
                }
            }
        } catch (DamagedException e) {
            return "[tarmill: its logs are gone: " + e.finding() + "]\n";
        }
        return "";
    }

    public void write(Unit unit) throws IOException {
        Optional<Job.Failure> failure = job.failure(unit.number());
        line(Words.printable(unit.name()) + ": " + job.state(unit.number()).label()
                + failure.map(why -> " (" + why.cause().label() + ") " + Words.printable(why.detail()))
                        .orElse(""));
        if (job.units().areGroups()) {
            line("members: "
                    + Words.printable(unit.members().stream().map(Input::name).collect(Collectors.joining(", "))));
        }
        List<Ledger.Entry> history = job.ledger().history(unit.number());
        String command = "";
        for (int i = 0; i < history.size(); i++) {
            line("");
            line("attempt " + (i + 1) + " of " + history.size() + ": "
                    + verdict(history.get(i).outcome()));
            command = attempt(unit, history.get(i)).orElse(command);
        }
        if (address != null && failure.isPresent() && !command.isEmpty()) {
            line("");
            line("To repeat it by hand, in a new folder of its own:");
            String export =
                    address.command("export", "--inputs", "--shipped", "--only", "./" + Globs.quote(unit.name()));
            line("  (d=$(mktemp -d) && d=$(" + export + " \"$d\") && cd \"$d\" && " + command + ")");
        }
    }

    /** Returns the attempt's command line, if its pack is still there. */
    private Optional<String> attempt(Unit unit, Ledger.Entry entry) throws IOException {
        Outcome outcome = entry.outcome();
        Origin origin = entry.origin();
        line("  host     " + origin.machine());
        line("  started  " + Instant.ofEpochMilli(outcome.startMillis()));
        line("  version  " + origin.version());
        chain(outcome.consequence());
        if (origin.pack().isEmpty() || outcome.wallMillis() < 0) {
            return Optional.empty();
        }
        line("  time     " + Words.duration(outcome.wallMillis())
                + (outcome.cpuMillis() < 0 ? "" : ", CPU " + Words.duration(outcome.cpuMillis()))
                + (outcome.peakBytes() < 0 ? "" : ", peak memory " + Words.size(outcome.peakBytes())));
        boolean withdrawn = outcome.succeeded() && !origin.equals(job.ledger().outputsOf(unit.number()));
        if (job.ledger().wasFreed(entry)
                || (withdrawn && job.folder().storage().stat(origin.pack()).isEmpty())) {
            line("  gc has freed its outputs and logs");
            return Optional.empty();
        }
        try {
            Result result = reader.read(entry.ref(unit.name()));
            line("  command  " + result.command());
            for (Result.Stored output : result.outputs()) {
                line("  output   " + Words.printable(output.name()) + " ("
                        + Words.size(output.extent().size()) + ")");
            }
            for (Result.Stored log : result.logs()) {
                line("--- " + log.name() + " ---");
                byte[] bytes = reader.members().bytes(log.extent());
                out.write(bytes);
                if (bytes[bytes.length - 1] != '\n') {
                    out.write('\n');
                }
            }
            return Optional.of(result.command());
        } catch (DamagedException e) {
            line("  its logs are gone: " + e.finding());
            return Optional.empty();
        }
    }

    /** Checkpoints are numbered in the order in which they were saved. */
    private void chain(Consequence consequence) throws IOException {
        if (!consequence.resumedFrom().isEmpty()) {
            line("  resumed  from checkpoint "
                    + checkpoints.computeIfAbsent(consequence.resumedFrom(), pack -> checkpoints.size() + 1));
        }
        SavedCheckpoint saved = consequence.saved();
        if (saved != null) {
            line("  saved    checkpoint " + checkpoints.computeIfAbsent(saved.pack(), pack -> checkpoints.size() + 1)
                    + " (" + Words.size(saved.size()) + (kept.contains(saved.pack()) ? ", kept)" : ")"));
        }
    }

    private static String verdict(Outcome outcome) {
        Cause cause = outcome.cause();
        if (cause == null) {
            return "succeeded (exit 0)";
        } else if (!outcome.consequence().isCounted()) {
            return "not counted: " + Words.printable(outcome.detail())
                    + (outcome.consequence().effect() == Consequence.Effect.RAISES_LIMIT
                            ? "; the limit was raised"
                            : "");
        }
        String status = cause == Cause.EXIT || cause == Cause.SIGNAL ? " " + outcome.status() : "";
        return "failed (" + cause.label() + status + ") " + Words.printable(outcome.detail());
    }

    private void line(String text) throws IOException {
        out.write((text.stripTrailing() + "\n").getBytes(UTF_8));
    }
}
