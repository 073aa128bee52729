package io.tarmill.source.archive;

import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.PipedFile;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.ZipException;

/**
 * Opens the members that are archives, and shows theirs to a visitor as if they were the outer archive's own. What the
 * visitor makes of those is sent on at once, since an inner archive can have any length.
 */
public final class InnerArchives<T> implements Members.Visitor<T> {
    public static final int DEEPEST = 8;

    private final ArchiveFormats formats;
    private final Path scratch;
    private final Members.Visitor<T> visitor;
    private final Function<SourceNote, T> noted;
    private final Sender<T> sender;
    private long steps;
    private long alreadySent;

    /** Takes the items of one step, and how many steps have been made inside the outermost member. */
    public interface Sender<T> {
        void send(List<T> items, long steps) throws IOException;
    }

    /** The first {@code alreadySent} steps inside the first member are passed over. */
    public InnerArchives(
            ArchiveFormats formats,
            Path scratch,
            Members.Visitor<T> visitor,
            Function<SourceNote, T> noted,
            Sender<T> sender,
            long alreadySent) {
        this.noted = noted;
        this.formats = formats;
        this.scratch = scratch;
        this.visitor = visitor;
        this.sender = sender;
        this.alreadySent = alreadySent;
    }

    /** Takes a member of the outermost archive. */
    @Override
    public List<T> visit(Member member) throws IOException {
        try {
            return visit(member, 1);
        } finally {
            steps = 0;
            alreadySent = 0;
        }
    }

    private List<T> visit(Member member, int depth) throws IOException {
        String path = member.path();
        if (member.kind() != Member.Kind.FILE || !ArchiveFormats.isCalledLikeOne(path)) {
            return show(member);
        }
        try (InputStream bytes = member.open();
                BufferedFile file = new BufferedFile(new PipedFile("it", asDamage(bytes)), scratch)) {
            Optional<Archive> archive = formats.find(file, path);
            if (archive.isEmpty()) {
                return show(new Member(path, Member.Kind.FILE, member.size(), "", file.read(0, Storage.TO_END))
                        .with(member.attributes())
                        .at(member.span()));
            } else if (depth > DEEPEST) {
                return damaged(path, "it is nested deeper than the limit of " + DEEPEST + " archives");
            }
            send(show(Member.without(path, Member.Kind.INNER_ARCHIVE)));
            try (Members inner = archive.get().open(ReadPosition.UNMARKED)) {
                while (!inner.done()) {
                    send(inner.step(each -> visit(below(path, each), depth + 1), noted, false));
                }
            }
            return List.of();
        } catch (SourceDamage damage) {
            // If the outer archive is at fault, it fails again when it passes over this member.
            return damaged(path, "it " + damage.getMessage());
        } catch (SourceFailure failure) {
            if (failure.reason != SourceFailure.Reason.MALFORMED) {
                throw failure;
            }
            return damaged(path, String.valueOf(failure.getMessage()));
        }
    }

    private List<T> show(Member member) throws IOException {
        return steps < alreadySent ? List.of() : visitor.visit(member);
    }

    private void send(List<T> items) throws IOException {
        if (++steps > alreadySent) {
            sender.send(items, steps);
        }
    }

    private List<T> damaged(String path, String why) throws IOException {
        return show(new Member(path, Member.Kind.DAMAGED_ARCHIVE, 0, why, InputStream.nullInputStream()));
    }

    private static Member below(String archive, Member member) {
        String detail = member.kind() == Member.Kind.HARD_LINK ? archive + "/" + member.detail() : member.detail();
        return new Member(
                        archive + "/" + member.path(),
                        member.kind(),
                        member.size(),
                        detail,
                        member.body(),
                        member.encoding())
                .with(member.attributes());
    }

    /** A zip's member that fails its CRC is a damaged archive like any other. */
    private static InputStream asDamage(InputStream in) {
        return new BulkInputStream() {
            @Override
            protected int readSome(byte[] into, int at, int length) throws IOException {
                try {
                    return in.read(into, at, length);
                } catch (ZipException e) {
                    throw new SourceDamage(ExceptionText.of(e).replaceFirst("^it ", ""), e);
                }
            }
        };
    }
}
