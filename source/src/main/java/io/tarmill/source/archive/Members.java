package io.tarmill.source.archive;

import io.tarmill.bzip2.Bzip2Position;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Walks an archive member by member, and knows after each how far it has come. */
public abstract class Members implements Closeable {
    private final ReadPosition.Copy copy;
    final boolean headersOnly;
    private boolean done;
    private boolean damaged;

    /** Set by {@link #finish}. */
    public ReadPosition.Reach reach;

    private int lastCrc;
    private int lastHeaderCrc;

    /** Does something with a member while its body can be read. */
    public interface Visitor<T> {
        List<T> visit(Member member) throws IOException;
    }

    public Members(ReadPosition from) {
        copy = from.copy();
        headersOnly = from.headersOnly();
        reach = from.reach();
        damaged = from.damaged();
    }

    /** The next member, or null at the end. */
    public abstract @Nullable Member next() throws IOException;

    /** Passes over what is left of the member, and moves {@link #reach} past it. */
    public abstract void finish(Member member) throws IOException;

    /** Moves {@link #reach} past a member. */
    protected final void pass(String shownPath, long end, int crc, int headerCrc, @Nullable Bzip2Position block) {
        reach = reach.after(shownPath, end, crc, headerCrc, block);
        lastCrc = crc;
        lastHeaderCrc = headerCrc;
    }

    /** What the latest member added to the digest. */
    public final int lastCrc() {
        return lastCrc;
    }

    public final int lastHeaderCrc() {
        return lastHeaderCrc;
    }

    /** See {@link ParallelBzip2InputStream#uncheckedEnd}. */
    public Optional<Bzip2Position> uncheckedEnd() {
        return Optional.empty();
    }

    /** Moves on to the next member that can be found, and says what was lost. */
    public SourceNote recover(SourceDamage damage, @Nullable Member member) throws IOException {
        throw damage;
    }

    /** What there is to report about the member that was just visited. */
    protected List<SourceNote> memberNotes() {
        return List.of();
    }

    /** What there is to report about the end. */
    public List<SourceNote> closingNotes() {
        return List.of();
    }

    /**
     * Goes one step: over a member, over a damaged stretch, or to the end. What the visitor made of a member is
     * returned only if all of the member was there.
     */
    public final <T> List<T> step(Visitor<T> visitor, Function<SourceNote, T> noted, boolean salvage)
            throws IOException {
        Member member = null;
        try {
            member = next();
            if (member == null) {
                done = true;
                return closingNotes().stream().map(noted).toList();
            }
            List<T> items = visitor.visit(member);
            List<SourceNote> notes = memberNotes();
            finish(member);
            return notes.isEmpty()
                    ? items
                    : Stream.concat(items.stream(), notes.stream().map(noted)).toList();
        } catch (SourceDamage damage) {
            damaged = true;
            if (!salvage) {
                throw damage;
            }
            return List.of(noted.apply(recover(damage, member)));
        }
    }

    /** Goes one step, and only moves {@link #reach}. */
    public final void skip(boolean salvage) throws IOException {
        step(member -> List.of(), note -> note, salvage);
    }

    public final ReadPosition mark() {
        return new ReadPosition(copy, reach, done, damaged, 0, "", headersOnly);
    }

    public final boolean done() {
        return done;
    }
}
