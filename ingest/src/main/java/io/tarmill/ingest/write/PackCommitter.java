package io.tarmill.ingest.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.ingest.history.SourceRecord;
import io.tarmill.ingest.history.StoredSource;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.pack.PackWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches to packs, and commits each pack with its source record to the catalog. The first commits come quickly,
 * so
 * that processing can begin. A commit runs beside the writing of the next pack, since forcing to disk takes a while.
 */
public final class PackCommitter implements Closeable {
    static final long LARGEST_PACK = 256L << 20;

    private static final long FIRST_WAIT = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LONGEST_WAIT = TimeUnit.SECONDS.toNanos(8);

    private static final int MOST_INPUTS = 100_000;

    private final IngestContext context;
    private final MemberNotes memberNotes;
    private final int sizeBefore;
    private final boolean known;
    private final Function<Input, List<Input>> recorded;
    private final Map<Integer, Input> inputs = new LinkedHashMap<>();
    private final Map<String, ReadPosition> marks = new LinkedHashMap<>();
    private final List<IngestItem.FileSeen> files = new ArrayList<>();
    private final List<IngestItem.FileNamed> names = new ArrayList<>();
    private final List<String> packs = new ArrayList<>();
    private final List<IngestItem.Moved> moves = new ArrayList<>();
    private @Nullable PackWriter pack;
    private @Nullable Future<?> committing;
    private int highest;
    private long wait = FIRST_WAIT;
    private long due;
    private boolean dirty;
    private boolean written;

    /** Has the catalog record, for each member that is stored, the inputs that {@code recorded} gives. */
    public PackCommitter(IngestContext context, MemberNotes memberNotes, Function<Input, List<Input>> recorded) {
        this.context = context;
        this.memberNotes = memberNotes;
        this.recorded = recorded;
        highest = context.catalog().size();
        sizeBefore = highest;
        known = context.history().sources().stream()
                .anyMatch(source -> source.scope().equals(context.stored().scope()));
    }

    public void write(List<IngestItem> items, @Nullable ReadPosition mark) throws IOException {
        written = true;
        if (!dirty) {
            dirty = true;
            due = System.nanoTime() + wait;
        }
        for (IngestItem item : items) {
            item.place(this::pack, this::take);
        }
        if (mark != null) {
            marks.put(mark.copy().archive(), mark);
        }
    }

    public boolean hasWritten() {
        return written;
    }

    /** Whether the source is new and has given no input. Until it has, nothing commits the workspace to its options. */
    public boolean isBlank() {
        return highest == sizeBefore && !known;
    }

    public void commitIfDue() throws IOException {
        if (committing != null && committing.isDone()) {
            awaitCommit();
        }
        boolean full =
                Math.max(inputs.size(), files.size()) >= MOST_INPUTS || (pack != null && pack.size() >= LARGEST_PACK);
        if (dirty && !isBlank() && (full || System.nanoTime() - due >= 0)) {
            wait = Math.min(2 * wait, LONGEST_WAIT);
            beginCommit(false, "");
        }
    }

    /** Commits all that has been written, and waits for that. {@code complete} is about this source alone. */
    public void commit(boolean complete, String error) throws IOException {
        beginCommit(complete, error);
        awaitCommit();
    }

    /** Returns when the catalog has every input that has been written. */
    public void commitInputs() throws IOException {
        if (!inputs.isEmpty() || !moves.isEmpty()) {
            beginCommit(false, "");
        }
        awaitCommit();
    }

    /** Discards what has not been committed. */
    @Override
    public void close() throws IOException {
        try {
            awaitCommit();
        } finally {
            IOUtils.close(pack);
        }
    }

    private void take(IngestItem item) throws IOException {
        if (item instanceof IngestItem.Placed member) {
            record(member.draft().at(member.extent()));
            noteTrailer(member.draft(), member.trailer());
        } else if (item instanceof IngestItem.Left member) {
            record(member.draft().at(member.place()));
        } else if (item instanceof IngestItem.Failed member) {
            record(member.draft().failed(member.problem()));
        } else if (item instanceof IngestItem.Link link) {
            record(linked(link.draft(), input(link.target().number())));
        } else if (item instanceof IngestItem.Withdrawn withdrawn) {
            withdraw(input(withdrawn.number()));
        } else if (item instanceof IngestItem.Touched touched) {
            record(input(touched.number()).with(touched.attributes()));
        } else if (item instanceof IngestItem.FileSeen file) {
            files.add(file);
        } else if (item instanceof IngestItem.FileNamed file) {
            names.add(file);
        } else if (item instanceof IngestItem.Moved move) {
            moves.add(move);
        } else {
            note((IngestItem.Note) item);
        }
    }

    private static Input linked(DraftInput link, Input target) {
        if (target.inPlace() != null) {
            return link.at(target.inPlace());
        }
        return target.extent() == null
                ? link.failed("it is a hard link to " + target.name() + ", and " + target.problem())
                : link.at(target.extent());
    }

    private void note(IngestItem.Note note) {
        memberNotes.add(note);
        if (note.kind() == MemberNotes.Kind.LOST || note.kind() == MemberNotes.Kind.TRAILER) {
            context.notes().accept(note.example());
        }
    }

    private void noteTrailer(DraftInput draft, boolean trailer) {
        if (trailer) {
            memberNotes.add(new IngestItem.Note(MemberNotes.Kind.MEMBER_TRAILER, MemberName.display(draft.member())));
        }
    }

    private void withdraw(Input input) throws IOException {
        if (input.supersedes() != 0 && input.supersedes() != input.number() && inputs.containsKey(input.number())) {
            // Its record, which is about to be replaced, is the only one that withdraws its predecessor.
            withdraw(input(input.supersedes()));
        }
        record(input.withdrawn());
    }

    private void record(Input stored) {
        for (Input input : recorded.apply(stored)) {
            inputs.put(input.number(), input);
            // A batch's moves come after its inputs, so those that follow a move have to move too.
            if (input.number() > highest && !moves.isEmpty()) {
                moves.add(new IngestItem.Moved(new int[] {input.number()}));
            }
            highest = Math.max(highest, input.number());
        }
    }

    private Input input(int number) throws IOException {
        Input input = inputs.get(number);
        if (input == null && number > context.catalog().size()) {
            awaitCommit();
        }
        return input == null ? context.catalog().get(number) : input;
    }

    private PackWriter pack() throws IOException {
        if (pack == null) {
            String name = context.packNames().next();
            pack = new PackWriter(context.workspace().storage(), name);
            packs.add(name);
        }
        return pack;
    }

    private void beginCommit(boolean complete, String error) throws IOException {
        awaitCommit();
        context.lease().check();
        StoredSource source = context.stored();
        List<String> unfinished = new ArrayList<>(context.othersUnfinished());
        if (!complete) {
            unfinished.add(source.scope());
        }
        String sourceRecord = Json.line(new SourceRecord(
                source.settings(),
                source.address(),
                highest,
                List.copyOf(marks.values()),
                source.scope(),
                SourceRecord.encode(
                        files.stream().flatMapToLong(file -> LongStream.of(file.key(), file.stamp(), file.content()))),
                unfinished,
                SourceRecord.encode(names.stream().flatMapToLong(file -> LongStream.of(file.key(), file.name()))),
                source.whenGone()));
        Catalog.Batch batch = new Catalog.Batch(
                List.copyOf(packs),
                List.copyOf(inputs.values()),
                new IngestState(
                        unfinished.isEmpty(),
                        error,
                        memberNotes.snapshot(),
                        context.upstreams(),
                        context.reading().source().isSheet()),
                sourceRecord);
        int[] toEnd = moves.stream()
                .flatMapToInt(move -> Arrays.stream(move.numbers()))
                .toArray();
        moves.clear();
        names.clear();
        PackWriter finished = pack;
        pack = null;
        packs.clear();
        inputs.clear();
        marks.clear();
        files.clear();
        dirty = false;
        committing = Threads.start("commit", () -> {
            if (finished != null) {
                try (finished) {
                    finished.commit(sourceRecord.getBytes(UTF_8));
                }
            }
            context.catalog().append(batch, toEnd, context.lease());
            return null;
        });
    }

    private void awaitCommit() throws IOException {
        Future<?> running = committing;
        committing = null;
        if (running != null) {
            Threads.result(running);
        }
    }
}
