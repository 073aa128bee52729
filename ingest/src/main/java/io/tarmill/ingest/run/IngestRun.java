package io.tarmill.ingest.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.ingest.history.WhenGone;
import io.tarmill.ingest.share.Scans;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.IngestItem;
import io.tarmill.ingest.write.MemberIntake;
import io.tarmill.ingest.write.MemberNotes;
import io.tarmill.ingest.write.OrderedBatchQueue;
import io.tarmill.ingest.write.PackCommitter;
import io.tarmill.source.archive.ExceptionText;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import io.tarmill.store.Upstream;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Carries out a plan: reads what is left of the source, and records how that ended. */
final class IngestRun {
    private final IngestContext context;
    private final SourceReading reading;
    private final IngestPlan plan;
    private final Supplier<KnownParts> known;
    private final boolean wasEmpty;
    private final ReadProgress progress;
    private final int maxInputs;
    private final Scans scans;
    private final IngestState before;
    private final MemberNotes memberNotes;
    private volatile PartsOutcome outcome = new PartsOutcome();
    private volatile boolean holdsDamage = true;

    IngestRun(
            IngestContext context,
            IngestPlan plan,
            Supplier<KnownParts> known,
            ReadProgress progress,
            int maxInputs,
            Scans scans) {
        this.scans = scans;
        this.context = context;
        this.plan = plan;
        this.known = known;
        wasEmpty = context.catalog().size() == 0;
        this.progress = progress;
        this.maxInputs = maxInputs;
        reading = context.reading();
        before = context.catalog().state();
        boolean afresh = plan.step() != null && plan.step().startsOver() && isOnlySource();
        memberNotes = new MemberNotes(afresh ? Map.of() : before.noted());
    }

    void run() throws IOException {
        try (PackCommitter committer = new PackCommitter(context, memberNotes, List::of)) {
            SourcePass.End end = SourcePass.run(context, committer, this::read);
            Exception failure = end.failure();
            if (failure instanceof SourceFailure source && source.reason == SourceFailure.Reason.DAMAGED) {
                committer.commit(false, source.getMessage() + ".");
                throw TarmillException.storage(
                        source.getMessage() + ".\n" + kept() + " Fetch the archive again and run the same command to"
                                + " go on, or add --salvage to take what can be read.",
                        failure);
            } else if (failure != null) {
                RuntimeException explained = ExceptionText.explained(failure);
                if (!(committer.isBlank() && explained instanceof TarmillException known && known.isUsage())) {
                    committer.commit(false, ExceptionText.of(explained));
                }
                throw explained;
            } else if (end.finished()) {
                finish(committer);
            } else {
                committer.commit(false, "");
            }
        }
    }

    private void read(OrderedBatchQueue queue) throws IOException {
        MemberIntake intake = new MemberIntake(context, maxInputs, queue);
        ArchiveReader archives;
        if (plan.changes() != null) {
            PartsReader parts = new PartsReader(context, plan.changes(), intake, progress, scans);
            archives = parts.archives();
            outcome = parts.read();
        } else {
            archives = new ArchiveReader(context, known, intake, scans);
            archives.read(reading.source().onlyPart().in(context.stored().scope()), requireNonNull(plan.step()));
            progress.pass(-1);
        }
        holdsDamage = archives.holdsDamage();
    }

    private void finish(PackCommitter committer) throws IOException {
        if (committer.isBlank() && outcome.error().isEmpty() && reading.source().upstream() == Upstream.DONE) {
            throw EmptySource.refusal(reading, wasEmpty ? memberNotes.snapshot() : Map.of());
        }
        if (!holdsDamage && !othersHoldDamage()) {
            memberNotes.forget(MemberNotes.Kind.LOST);
        }
        noteWhatIsMissing();
        putInOrder(committer);
        String error = outcome.error().isEmpty() ? othersUnfinished() : outcome.error();
        boolean complete = outcome.error().isEmpty();
        boolean asBefore = before.equals(new IngestState(
                        true,
                        error,
                        memberNotes.snapshot(),
                        context.upstreams(),
                        reading.source().isSheet()))
                && context.history().sources().contains(context.stored());
        if (committer.hasWritten() || !asBefore) {
            committer.commit(complete, error);
        }
        if (!error.isEmpty()) {
            throw TarmillException.storage(complete ? error : error + "\n" + outcome.nextStep());
        }
    }

    /** The order is committed with the word that the source is read, so that no run ends on another. */
    private void putInOrder(PackCommitter committer) throws IOException {
        if (!wasEmpty) {
            committer.commitInputs();
            int[] moves =
                    SourceOrder.moves(plan, context.catalog(), context.history().sources());
            if (moves.length > 0) {
                committer.write(List.of(new IngestItem.Moved(moves)), null);
            }
        }
    }

    private void noteWhatIsMissing() {
        String name = context.stored().prefix();
        SourceChanges changes = plan.changes();
        BitSet gone = changes == null ? new BitSet() : changes.goneInputs();
        List<String> examples = gone.stream()
                .limit(MemberNotes.EXAMPLES)
                .mapToObj(number -> context.catalog().get(number).name())
                .toList();
        if (changes != null && !gone.isEmpty() && !changes.keepsGone()) {
            context.notes()
                    .accept("dropped " + Words.count(gone.cardinality(), "input")
                            + " that the source no longer has, such as " + examples.get(0));
        }
        boolean chosen = context.stored().whenGone() == WhenGone.KEEP;
        memberNotes.replace(MemberNotes.Kind.GONE, name, chosen ? gone.cardinality() : 0, examples);
        String caveat =
                reading.source().kind() == Source.Kind.JOB ? reading.source().caveat() : "";
        memberNotes.replace(MemberNotes.Kind.UPSTREAM, name, caveat.isEmpty() ? 0 : 1, List.of(caveat));
    }

    private String othersUnfinished() {
        return context.history().sources().stream()
                .filter(other -> context.othersUnfinished().contains(other.scope()))
                .findFirst()
                .map(other ->
                        "another source of this workspace, " + (other.prefix().isEmpty() ? "its first" : other.prefix())
                                + ", has not been read to its end. Run the command with that source again.")
                .orElse("");
    }

    private boolean othersHoldDamage() {
        return others().flatMap(other -> context.history().marks(other.scope()).values().stream())
                .anyMatch(ReadPosition::damaged);
    }

    private boolean isOnlySource() {
        return others().findAny().isEmpty();
    }

    private Stream<StoredSource> others() {
        return context.history().sources().stream()
                .filter(other -> !other.scope().equals(context.stored().scope()));
    }

    private String kept() {
        long count = context.catalog().counting().cardinality();
        if (count < 2) {
            return count == 0 ? "No file comes before that." : "The 1 file before that is kept.";
        }
        return "The " + Words.number(count) + " files before that are kept.";
    }
}
