package io.tarmill.ingest.run;

import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.TarmillException;
import io.tarmill.store.Upstream;
import io.tarmill.store.catalog.IngestState;
import io.tarmill.text.Words;
import java.util.List;
import java.util.Map;

/** The refusal of a source that gives no input at all. */
final class EmptySource {
    private static final int NAMES_SHOWN = 3;

    private EmptySource() {}

    /** Refuses a source whose listing already shows it. A job that is not done may yet have outputs. */
    public static void requireAny(SourceReading reading) {
        List<Part> parts = reading.source().parts();
        if (reading.source().kind().grows()
                && reading.source().upstream() == Upstream.DONE
                && parts.stream()
                        .noneMatch(part -> reading.wants(part, reading.name(part, ""))
                                || (!part.special() && reading.mayOpen(part)))) {
            throw refusal(
                    reading,
                    parts.size(),
                    parts.stream()
                            .limit(NAMES_SHOWN)
                            .map(part -> MemberName.shown(part.name()))
                            .toList());
        }
    }

    /** After reading it, given what was noted of its members. */
    public static TarmillException refusal(SourceReading reading, Map<String, IngestState.Noted> noted) {
        return refusal(
                reading,
                noted.values().stream().mapToLong(IngestState.Noted::count).sum(),
                noted.values().stream()
                        .flatMap(kind -> kind.examples().stream())
                        .limit(NAMES_SHOWN)
                        .toList());
    }

    private static TarmillException refusal(SourceReading reading, long leftOut, List<String> names) {
        ReadingOptions options = reading.options();
        boolean filters = !options.include().isEmpty() || !options.exclude().isEmpty();
        return TarmillException.usage(reading.source().given() + " gives no input: "
                + (leftOut == 0
                        ? "it holds no " + (options.cutting() instanceof Cutting.Rows ? "rows" : "files")
                        : "all that it holds was left out (" + Words.number(leftOut) + "), such as "
                                + String.join(", ", names))
                + (filters && leftOut > 0
                        ? ". Check --include and --exclude against those names."
                        : ". Check the source."));
    }
}
