package io.tarmill.ingest.run;

import io.tarmill.ingest.write.IngestItem;
import io.tarmill.ingest.write.MemberIntake;
import io.tarmill.source.archive.Member;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.listing.SourceReading;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes in the members of an open archive, and sends what comes of them with the marks that then hold. */
final class MarkedWalk {
    private final Members members;
    private final MemberIntake intake;
    private final Function<String, MemberName> names;
    private final Members.Visitor<IngestItem> visitor;

    // The current member, and the steps that have been made inside it.
    private String path = "";
    private long steps;

    /** The mark that was last sent from inside that member. */
    private @Nullable ReadPosition inside;

    MarkedWalk(
            Members members,
            ReadPosition from,
            SourceReading reading,
            MemberIntake intake,
            Function<String, MemberName> names) {
        this.members = members;
        this.intake = intake;
        this.names = names;
        steps = from.inner();
        inside = from.partlyInNext() ? from : null;
        visitor = reading.opening(
                intake.visitor(names, this::sendFromInside),
                IngestItem.Note::of,
                (items, made) -> {
                    steps = made;
                    sendFromInside(items);
                },
                from.inner());
    }

    void toEnd(boolean salvage) throws IOException {
        while (!members.done()) {
            List<IngestItem> items = members.step(this::visit, IngestItem.Note::of, salvage);
            intake.send(items, members.mark());
            steps = 0;
            inside = null;
        }
    }

    /** How far it has come. It names the current member if inputs of that may be stored. */
    ReadPosition mark() {
        return inside == null ? members.mark() : members.mark().inside(inside.within(), 0);
    }

    private List<IngestItem> visit(Member member) throws IOException {
        path = member.path();
        return visitor.visit(member);
    }

    private void sendFromInside(List<IngestItem> items) throws IOException {
        inside = members.mark().inside(names.apply(path).member(), steps);
        intake.send(items, inside);
    }
}
