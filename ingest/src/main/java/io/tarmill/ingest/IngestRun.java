package io.tarmill.ingest;

import io.tarmill.ingest.file.SourceFailure;
import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.ingest.member.ExceptionText;
import io.tarmill.ingest.member.MemberNotes;
import io.tarmill.ingest.member.ReadPosition;
import io.tarmill.ingest.read.ArchiveReader;
import io.tarmill.ingest.read.ArchiveStep;
import io.tarmill.ingest.read.PartsOutcome;
import io.tarmill.ingest.read.PartsReader;
import io.tarmill.ingest.read.ReadProgress;
import io.tarmill.ingest.share.Scans;
import io.tarmill.ingest.source.Source;
import io.tarmill.ingest.source.SourceReading;
import io.tarmill.ingest.write.IngestContext;
import io.tarmill.ingest.write.MemberIntake;
import io.tarmill.ingest.write.OrderedBatchQueue;
import io.tarmill.ingest.write.PackCommitter;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.text.Words;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out a plan: reads what is left of the source, and records how that ended. */
final class IngestRun {
    private final IngestContext context;
    private final SourceReading reading;
    private final @Nullable ArchiveStep step;
    private final ReadProgress progress;
    private final int maxInputs;
    private final Scans scans;
    private final IngestState before;
    private final MemberNotes memberNotes;
    private volatile PartsOutcome outcome = new PartsOutcome();
    private volatile boolean holdsDamage = true;

    IngestRun(IngestContext context, @Nullable ArchiveStep step, ReadProgress progress, int maxInputs, Scans scans) {
        this.scans = scans;
        this.context = context;
        this.step = step;
        this.progress = progress;
        this.maxInputs = maxInputs;
        reading = context.reading();
        before = context.catalog().state();
        boolean afresh = step != null && step.finding() == ArchiveStep.Finding.MENDS && isOnlySource();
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
                committer.commit(false, ExceptionText.of(explained));
                throw explained;
            } else if (end.finished()) {
                finish(committer);
            } else {
                committer.commit(false, "");
            }
        }
    }

    private void read(OrderedBatchQueue queue) throws IOException {
        KnownParts known = context.knownParts();
        MemberIntake intake = new MemberIntake(context, maxInputs, queue);
        ArchiveReader archives = new ArchiveReader(context, known, intake, scans);
        if (step == null) {
            outcome = new PartsReader(context, known, intake, archives, progress, scans).read();
        } else {
            archives.read(reading.source().onlyPart().in(context.stored().scope()), step);
            progress.pass(-1);
        }
        holdsDamage = archives.holdsDamage();
    }

    private void finish(PackCommitter committer) throws IOException {
        if (!holdsDamage && !othersHoldDamage()) {
            memberNotes.forget(MemberNotes.Kind.LOST);
        }
        noteWhatIsMissing();
        String error = outcome.error().isEmpty() ? othersUnfinished() : outcome.error();
        boolean complete = outcome.error().isEmpty();
        boolean asBefore = before.equals(new IngestState(true, error, memberNotes.snapshot()))
                && context.history().sources().contains(context.stored());
        if (committer.hasWritten() || !asBefore) {
            committer.commit(complete, error);
        }
        if (!error.isEmpty()) {
            throw TarmillException.storage(complete ? error : error + "\n" + outcome.nextStep());
        }
    }

    private void noteWhatIsMissing() {
        String name = context.stored().name();
        IngestState.Noted gone = outcome.gone();
        if (gone.count() > 0 && reading.prunes()) {
            context.notes()
                    .accept("withdrew " + Words.count(gone.count(), "input") + " that "
                            + reading.source().given() + " no longer has, such as "
                            + gone.examples().get(0));
        }
        memberNotes.replace(MemberNotes.Kind.GONE, name, reading.prunes() ? 0 : gone.count(), gone.examples());
        String caveat =
                reading.source().kind() == Source.Kind.JOB ? reading.source().caveat() : "";
        memberNotes.replace(MemberNotes.Kind.UPSTREAM, name, caveat.isEmpty() ? 0 : 1, List.of(caveat));
    }

    private String othersUnfinished() {
        return context.history().sources().stream()
                .filter(other -> context.othersUnfinished().contains(other.scope()))
                .findFirst()
                .map(other ->
                        "another source of this workspace, " + (other.name().isEmpty() ? "its first" : other.name())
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
