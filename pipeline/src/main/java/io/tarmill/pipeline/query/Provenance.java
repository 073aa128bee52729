package io.tarmill.pipeline.query;

import static java.util.Objects.requireNonNull;

import io.tarmill.aggregate.report.ProgramFacts;
import io.tarmill.ingest.history.SourceHistory;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.ingest.run.Ingest;
import io.tarmill.pipeline.request.Flag;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.listing.Source;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.InputReader;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.job.JobSpec;
import io.tarmill.store.job.Ledger;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.job.ResultRef;
import io.tarmill.store.job.State;
import io.tarmill.store.pack.PackNames;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.result.Result;
import io.tarmill.store.result.ResultReader;
import io.tarmill.store.workspace.Job;
import io.tarmill.text.Secrets;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.lang3.StringUtils;

/** What made a job's results, or one unit's, as {@code provenance} shows it. It follows a chain upstream. */
public final class Provenance {
    private final WorkspaceQueries of;

    /** The jobs further down the chain, which could lead back to themselves. */
    private final Set<String> downstream;

    private final Map<String, Provenance> upstream = new HashMap<>();

    public Provenance(WorkspaceQueries of) {
        this(of, Set.of());
    }

    private Provenance(WorkspaceQueries of, Set<String> downstream) {
        this.of = of;
        this.downstream = downstream;
    }

    public Map<String, Object> ofJob() throws IOException {
        Job job = of.job();
        JobSpec spec = of.spec();
        Set<String> machines = new TreeSet<>();
        LongSummaryStatistics times = new LongSummaryStatistics();
        job.numbers().mapToObj(job.ledger()::deciding).flatMap(Optional::stream).forEach(entry -> {
            machines.add(entry.origin().machine());
            times.accept(entry.outcome().startMillis());
            times.accept(endOf(entry.outcome()));
        });
        List<Map<String, Object>> sources = new ArrayList<>();
        for (StoredSource source : sources()) {
            Map<String, Object> facts = describe(source);
            follow(source, facts, Provenance::ofJob);
            sources.add(facts);
        }
        Map<String, Object> facts = head();
        facts.put("sources", sources);
        facts.put("versions", ProgramFacts.ofJob(job, spec));
        facts.put("machines", List.copyOf(machines));
        facts.put("started", times.getCount() == 0 ? "" : time(times.getMin()));
        facts.put("ended", times.getCount() == 0 ? "" : time(times.getMax()));
        return facts;
    }

    public Map<String, Object> ofUnit(String name) throws IOException {
        return ofUnit(new UnitQueries(of).find(name));
    }

    private Map<String, Object> ofUnit(Unit unit) throws IOException {
        Job job = of.job();
        Map<String, Object> facts = head();
        facts.put("name", unit.name());
        facts.put("state", job.state(unit.number()).label());
        List<StoredSource> sources = sources();
        List<Map<String, Object>> inputs = new ArrayList<>();
        for (Input input : unit.members()) {
            inputs.add(describe(input, sources));
        }
        facts.put("inputs", inputs);
        Ledger.Entry entry = job.ledger()
                .deciding(unit.number())
                .filter(any -> job.state(unit.number()) != State.PENDING
                        && unit.problem().isEmpty())
                .orElse(null);
        if (entry != null) {
            boolean stored = entry.outcome().wallMillis() >= 0
                    && !entry.origin().pack().isEmpty()
                    && !job.ledger().wasFreed(entry);
            facts.put(
                    "command",
                    stored
                            ? Secrets.struck(new ResultReader(job.folder().storage())
                                    .read(entry.ref(unit.name()))
                                    .command())
                            : "");
            facts.put("machine", entry.origin().machine());
            facts.put("started", time(entry.outcome().startMillis()));
            facts.put("ended", time(endOf(entry.outcome())));
            facts.put("stale", job.isStale(unit.number(), of.spec().shipping().version()));
            facts.put(
                    "version",
                    ProgramFacts.of(
                            job.folder(),
                            entry.origin().version(),
                            PackNames.epochOf(entry.origin().pack())));
        }
        return facts;
    }

    private Map<String, Object> head() {
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("workspace", Ingest.shown(of.workspace().storage().describe("")));
        facts.put("job", of.address().job());
        return facts;
    }

    private List<StoredSource> sources() throws IOException {
        return SourceHistory.of(of.job().catalog()).sources();
    }

    private static Map<String, Object> describe(StoredSource source) {
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("kind", source.kind().name().toLowerCase(Locale.ROOT));
        facts.put("address", source.absoluteAddress());
        return facts;
    }

    private Map<String, Object> describe(Input input, List<StoredSource> sources) throws IOException {
        Input read = withChecksum(input);
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("name", input.name());
        if (read.crc() >= 0) {
            facts.put("size", read.size());
            facts.put("crc32c", HexFormat.of().toHexDigits((int) read.crc()));
        }
        facts.put("problem", input.problem());
        for (StoredSource source : sources) {
            if (MemberName.isIn(source.scope(), input.member())) {
                facts.put("source", describe(source));
                String name = input.name()
                        .substring(
                                source.prefix().isEmpty() ? 0 : source.prefix().length() + 1);
                follow(source, facts, job -> job.ofOutput(name, read));
            }
        }
        return facts;
    }

    /** An input in place may have none until it is read. It is read only if its file is still as it was. */
    private Input withChecksum(Input input) throws IOException {
        if (input.crc() >= 0 || !input.hasBytes() || input.isUnfetched()) {
            return input;
        }
        try (InPlaceSources sources = of.sources();
                InputReader reader =
                        new InputReader(new PackReader(of.workspace().storage()), sources)) {
            return reader.copy(input, OutputStream.nullOutputStream());
        } catch (InPlaceFailure gone) {
            return input;
        }
    }

    /** An input of the next job is called UNIT/OUTPUT. */
    private Map<String, Object> ofOutput(String path, Input taken) throws IOException {
        Job job = of.job();
        ResultReader reader = new ResultReader(job.folder().storage());
        for (ResultRef ref : job.results()
                .filter(result -> path.startsWith(result.name() + "/"))
                .toList()) {
            String output = path.substring(ref.name().length() + 1);
            // A folder, a piece or what was decompressed has other bytes than the output.
            Optional<Result.Stored> whole = reader.read(ref).output(output);
            if (whole.isEmpty() || Integer.toUnsignedLong(whole.get().extent().crc()) == taken.crc()) {
                return ofUnit(job.units().get(ref.unit()));
            }
        }
        return Map.of("problem", "that job no longer has this output as it was taken. Run this job again");
    }

    /** Adds what the job says whose outputs are a source, or why it cannot be asked. */
    private void follow(
            StoredSource source, Map<String, Object> facts, IOFunction<Provenance, Map<String, Object>> asking) {
        String address = source.absoluteAddress();
        if (source.kind() != Source.Kind.JOB || downstream.contains(address)) {
            return;
        }
        try {
            if (!upstream.containsKey(address)) {
                String job = StringUtils.substringBefore(StringUtils.substringAfterLast(address, "#"), ":");
                Set<String> longer = new HashSet<>(downstream);
                longer.add(address);
                upstream.put(
                        address,
                        new Provenance(
                                new WorkspaceQueries(
                                        StringUtils.substringBeforeLast(address, "#"),
                                        of.request().without(Flag.JOB).with(Flag.JOB, job)),
                                longer));
            }
            facts.put("upstream", asking.apply(requireNonNull(upstream.get(address))));
        } catch (IOException | TarmillException e) {
            facts.put("upstream", Map.of("problem", String.valueOf(e.getMessage())));
        }
    }

    private static long endOf(Outcome outcome) {
        return outcome.startMillis() + Math.max(outcome.wallMillis(), 0);
    }

    private static String time(long millis) {
        return Instant.ofEpochMilli(millis).toString();
    }
}
