package io.tarmill.ingest.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.compare.Changes;
import io.tarmill.ingest.history.Holdings;
import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.history.SourceRecord;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.ingest.history.WhenGone;
import io.tarmill.ingest.write.MemberLoader;
import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.archive.ZipMembers;
import io.tarmill.source.cut.PieceNames;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a workspace's sources a source is, or that it is a further one, and refuses where the user has to
 * decide. It changes nothing.
 *
 * @param archive the source, unless it grows
 */
record SourceChoice(SourceReading reading, @Nullable Archive archive, Holdings held) {
    /** How much of a stored source was found in this one. */
    private enum Likeness {
        /** Every file, under its name. */
        ALL,
        MOST,
        LITTLE
    }

    /** {@code why} says what speaks against it. The plan is absent if the two cannot even be compared. */
    private record Match(@Nullable IngestPlan plan, Likeness likeness, String why) {}

    /** {@code begun} is a pipe that has been read from already. */
    public IngestPlan plan(@Nullable Members begun) throws IOException {
        requireSheetAlone();
        List<StoredSource> candidates = candidates();
        if (!candidates.isEmpty() && isHere(candidates.get(0))) {
            requireSettings(candidates.get(0));
            return taken(match(candidates.get(0), begun), true);
        } else if (!adds() && candidates.isEmpty() && !givenName().isEmpty()) {
            throw TarmillException.usage(held.storage().describe("") + " has no source called " + givenName()
                    + " that is " + source().kind().words + ". To put this one there under that name, give --add too.");
        } else if (adds() || held.history().sources().isEmpty()) {
            return added(candidates, begun);
        }
        String why = "it is " + source().kind().words + ", and that was "
                + held.history().sources().get(0).settings().kind();
        if (candidates.size() == 1) {
            requireSettings(candidates.get(0));
            return taken(match(candidates.get(0), begun), false);
        }
        for (StoredSource candidate : candidates) {
            Match match = match(candidate, begun);
            if (match.likeness() != Likeness.LITTLE) {
                requireSettings(candidate);
                return taken(match, false);
            }
            why = candidate.equals(candidates.get(0)) ? match.why() : why;
        }
        throw foreign(why, false);
    }

    /** Beside a sample sheet, a file would be both a unit and a row's. */
    private void requireSheetAlone() {
        for (StoredSource known : held.history().sources()) {
            if (source().isSheet() != (known.kind() == Source.Kind.SHEET)) {
                throw TarmillException.usage(
                        held.storage().describe("") + " was made of " + known.kind().words + ", and this is "
                                + source().kind().words
                                + ". A sample sheet is what --key, --file-columns or --group-by column:"
                                + " makes of a table, and it has a"
                                + " workspace to itself. Give the same again, or name a new workspace.");
            }
        }
    }

    /** What a pipe is taken for, before any of it is read. */
    public StoredSource presumed() throws IOException {
        List<StoredSource> candidates = candidates();
        if (candidates.isEmpty()) {
            return plan(null).stored();
        }
        requireSettings(candidates.get(0));
        return as(candidates.get(0));
    }

    /** Those that it may be, the likeliest first. A pipe can be compared with one alone. */
    private List<StoredSource> candidates() {
        return held.history().sources().stream()
                .filter(known -> known.kind() == source().kind())
                .filter(known -> givenName().isEmpty() || known.name().equals(givenName()))
                .filter(known -> !(source().isPipe() && adds() && known.scope().isEmpty()))
                .filter(known -> !adds() || isHere(known) || known.name().equals(name()))
                .sorted(Comparator.comparing((StoredSource known) -> !isHere(known))
                        .thenComparing(known -> !known.settings().equals(settings()))
                        .thenComparing(known -> !known.name().equals(name())))
                .limit(source().isPipe() ? 1 : Long.MAX_VALUE)
                .toList();
    }

    /** With {@code --add}, nothing that another source has stored is ever given up. */
    private IngestPlan added(List<StoredSource> namesakes, @Nullable Members begun) throws IOException {
        for (StoredSource known : namesakes) {
            Match match = match(known, begun);
            if (match.likeness() == Likeness.ALL) {
                requireSettings(known);
                return taken(match, false);
            }
            IOUtils.closeQuietly(match.plan());
        }
        for (StoredSource known : held.history().sources()) {
            if (known.name().equals(name())
                    && !(source().isPipe() && known.scope().isEmpty())) {
                throw TarmillException.usage(held.storage().describe("") + " has a source called " + name()
                        + " already, with other"
                        + " files than " + source().given() + ". Put this one beside it with --add --name NAME, or, if"
                        + " it is that one as it is now, leave out --add.");
            } else if (!source().isPipe() && repeats(known)) {
                throw TarmillException.usage(source().given() + " has the files of the source " + known.name() + " in "
                        + held.storage().describe("")
                        + ", and they would count twice. If it is that source at another address,"
                        + " leave out --add and --name. To keep the two apart, name a new workspace.");
            }
        }
        StoredSource fresh =
                as(new StoredSource(adds() ? MemberName.ADDED + name() : "", settings(), "", WhenGone.ASK));
        return archive == null
                ? new IngestPlan(fresh, null, SourceChanges.of(reading, held.parts(fresh), fresh))
                : new IngestPlan(fresh, ArchiveStep.of(archive, fresh.scope(), null, begun, reading), null);
    }

    private boolean repeats(StoredSource known) throws IOException {
        if (archive == null || known.kind().grows()) {
            return SourceChanges.repeats(reading, held.parts(known), known.scope());
        }
        // With other patterns, the same archive is meant to give other members.
        if (!known.settings().include().equals(settings().include())
                || !known.settings().exclude().equals(settings().exclude())) {
            return false;
        }
        Match match = match(known, null);
        IOUtils.closeQuietly(match.plan());
        return match.likeness() != Likeness.LITTLE;
    }

    private Match match(StoredSource known, @Nullable Members begun) throws IOException {
        StoredSource source = as(known);
        if (archive == null) {
            SourceChanges changes = SourceChanges.of(reading, held.parts(known), source);
            IngestPlan plan = new IngestPlan(source, null, changes);
            int found = changes.count(Changes.Kind::hasStoredBytes);
            int stored = changes.known.files().valued().cardinality();
            if (found == stored && changes.count(Changes.Kind.RENAMED::equals) == 0) {
                return new Match(plan, Likeness.ALL, "");
            } else if (source().kind() == Source.Kind.TABLE) {
                Likeness likeness = isHere(known) || sharesRow(changes.known) ? Likeness.MOST : Likeness.LITTLE;
                return new Match(plan, likeness, "it has none of the rows that are stored there");
            }
            int changed = changes.count(Changes.Kind.CHANGED::equals);
            found += changes.count(Changes.Kind.ALIKE::equals);
            return new Match(
                    plan,
                    found > changed || found == stored ? Likeness.MOST : Likeness.LITTLE,
                    changed > 0 ? "its content differs" : "it has none of the files that are stored there");
        }
        ReadPosition mark = held.history().marks(known.scope()).get(known.scope());
        try {
            ArchiveStep step = ArchiveStep.of(archive, known.scope(), mark, begun, reading);
            if (step.finding() == ArchiveStep.Finding.DIFFERS) {
                IngestPlan replacing = source().isPipe() ? null : new IngestPlan(source, step, null);
                return new Match(replacing, Likeness.LITTLE, "its content differs");
            }
            return new Match(
                    new IngestPlan(
                            source,
                            isOutdated(source, step) ? step.again(known.scope(), reading.options()) : step,
                            null),
                    isUnproven(step) ? Likeness.MOST : Likeness.ALL,
                    "");
        } catch (SourceDamage damage) {
            return new Match(null, Likeness.LITTLE, "it " + damage.getMessage() + ", where the stored one was whole");
        }
    }

    /** Whether only the headers of the two copies could be compared. */
    private static boolean isUnproven(ArchiveStep step) {
        return step.finding() == ArchiveStep.Finding.AGREES && step.from().headersOnly();
    }

    /**
     * A zip's digest is that of its directory, so a whole copy agrees with one whose members were damaged. Inputs in
     * place lie in one copy alone.
     */
    private boolean isOutdated(StoredSource source, ArchiveStep step) {
        BitSet suspects = held.catalog().counting();
        if (held.catalog().largest() <= reading.options().maxFileSize()) {
            suspects.and(held.catalog().bad());
            suspects.or(held.catalog().inPlace());
        }
        List<Input> outdated = suspects.stream()
                .mapToObj(held.catalog()::get)
                .filter(input -> MemberName.isIn(source.scope(), input.member()))
                .filter(input -> !MemberLoader.fits(input, reading.options())
                        || (step.finding() == ArchiveStep.Finding.AGREES
                                && (input.inPlace() != null || input.problem().startsWith(ZipMembers.DAMAGED))))
                .limit(1)
                .toList();
        if (!outdated.isEmpty() && source().isPipe() && !step.archive().hasDirectory()) {
            throw TarmillException.usage(outdated.get(0).name() + " was taken in with "
                    + (outdated.get(0).inPlace() == null ? "another --max-file-size" : "--no-copy")
                    + ", and a pipe cannot be read twice. Give the same again, or name a file.");
        }
        return !outdated.isEmpty() || isUnproven(step);
    }

    private boolean sharesRow(KnownParts known) throws IOException {
        LongTable rows = new LongTable();
        reading.readTable(row -> rows.put(Hashes.of(row.name()), 1));
        return known.inputs(0).anyMatch(row -> rows.get(Hashes.of(SlashPaths.base(row.name()))) != 0);
    }

    /** The plan, if the user's answers settle all that it raises. At its own address, a source may change at will. */
    private IngestPlan taken(Match match, boolean here) {
        IngestPlan plan = match.plan();
        if (plan == null) {
            throw foreign(match.why(), false);
        }
        WhenGone answer = plan.stored().whenGone();
        boolean replaced = match.likeness() == Likeness.LITTLE && (archive != null || !here);
        if (replaced && !(archive == null ? typed() != WhenGone.ASK : answer == WhenGone.PRUNE)) {
            throw foreign(match.why(), true);
        }
        SourceChanges changes = plan.changes();
        if (changes != null) {
            requireAnswer(changes, answer, here);
        }
        requireSalvage(plan);
        return plan;
    }

    private void requireAnswer(SourceChanges changes, WhenGone answer, boolean here) {
        BitSet gone = changes.goneInputs();
        if (!gone.isEmpty() && answer == WhenGone.ASK && source().kind() != Source.Kind.JOB && !source().isSheet()) {
            int count = gone.cardinality();
            throw TarmillException.usage(
                    Words.count(count, "input") + " in " + held.storage().describe("") + (count == 1 ? " has" : " have")
                            + " gone from " + source().given() + (count == 1 ? ": " : ", such as ")
                            + held.catalog().get(gone.nextSetBit(0)).name()
                            + ". Nothing was changed. Add --prune to take what has gone out"
                            + " of the results, or --keep-gone to go on counting it. The answer is remembered."
                            + (here ? "" : " If this is a further source, use --add."));
        }
        for (int part : changes.changes.gone().stream().toArray()) {
            ReadPosition mark = changes.known.mark(part);
            if (mark != null && !mark.done() && answer == WhenGone.KEEP) {
                throw TarmillException.usage(held.storage().describe("") + " holds a part of "
                        + MemberName.display(mark.copy().archive()) + ", which has gone from " + source().given()
                        + ". Put that archive back, or add --prune.");
            }
        }
    }

    /** Without {@code --salvage}, the same archive would stop a run in an empty workspace. */
    private void requireSalvage(IngestPlan plan) {
        SourceChanges changes = plan.changes();
        Stream<ReadPosition> kept =
                changes == null ? Stream.of(requireNonNull(plan.step()).from()) : changes.keptMarks();
        if (!reading.options().salvage() && kept.anyMatch(mark -> mark.done() && mark.damaged())) {
            plan.close();
            throw TarmillException.usage(
                    held.storage().describe("") + " holds what --salvage could read of a damaged archive in "
                            + source().given() + ". Give --salvage again, or fetch a whole copy.");
        }
    }

    private void requireSettings(StoredSource known) {
        SourceRecord.Settings before = known.settings();
        boolean onlyRecords = before.withLines().equals(settings().withLines());
        if (before.equals(settings())
                || (onlyRecords && held.catalog().inputs().noneMatch(SourceChoice::isCutBySuffix))) {
            return;
        }
        boolean lines = onlyRecords && before.equals(before.withLines());
        throw TarmillException.usage(
                held.storage().describe("") + " was made with " + (lines ? "--records lines " : "") + before.asOptions()
                        + ", which decides what its inputs are. Give the same again, or name a new workspace.");
    }

    private static boolean isCutBySuffix(Input input) {
        return Cutting.Split.dependsOnSuffix(input.name())
                && (PieceNames.whole(input.name()).isPresent() || !input.hasBytes());
    }

    /** A known source, as this run will record it. */
    private StoredSource as(StoredSource known) {
        WhenGone answer = typed() != WhenGone.ASK ? typed() : isHere(known) ? known.whenGone() : WhenGone.ASK;
        return new StoredSource(known.scope(), settings(), source().address(), answer);
    }

    private WhenGone typed() {
        return reading.has(SourceOptions.Switch.PRUNE)
                ? WhenGone.PRUNE
                : reading.has(SourceOptions.Switch.KEEP_GONE) ? WhenGone.KEEP : WhenGone.ASK;
    }

    private TarmillException foreign(String why, boolean mayReplace) {
        String next = "Put it beside that source with --add" + (adds() ? " --name NAME" : "");
        return TarmillException.usage(
                source().given() + " is not the source of " + held.storage().describe("") + ": " + why + ". "
                        + (source().isSheet() ? "Let it" : next + (mayReplace ? ", let it" : ""))
                        + (mayReplace ? " take that one's place with --prune" : "")
                        + (mayReplace && archive == null ? " or --keep-gone" : "") + ", or name a new workspace.");
    }

    private boolean isHere(StoredSource known) {
        return known.address().equals(source().address());
    }

    private SourceRecord.Settings settings() {
        return SourceRecord.Settings.of(source().kind(), reading.sourceOptions(), reading.options());
    }

    private String name() {
        return givenName().isEmpty() ? source().name() : givenName();
    }

    private String givenName() {
        return reading.sourceOptions().name();
    }

    private Source source() {
        return reading.source();
    }

    private boolean adds() {
        return reading.has(SourceOptions.Switch.ADD);
    }
}
