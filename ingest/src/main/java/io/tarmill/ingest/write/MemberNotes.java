package io.tarmill.ingest.write;

import io.tarmill.store.catalog.IngestState;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Counts what was no plain input, with the first few examples of each kind. */
public final class MemberNotes {
    public static final int EXAMPLES = 5;

    private static final int LOSSES_LISTED = 100;

    public enum Kind {
        HARD_LINK("hard links"),
        SYMBOLIC_LINK("symbolic links skipped"),
        SPECIAL("links, devices or pipes skipped"),
        COMPANION("macOS ._ companions skipped"),

        LEFT_OUT("files left out by --include or --exclude"),
        DUPLICATE("duplicate paths, of which the later counts"),
        CHANGED("changed files, whose new version counts"),
        GONE("inputs kept although their file has gone (--prune withdraws them)"),
        UPSTREAM("incomplete jobs among the sources"),
        RENAMED("files renamed because their name was taken"),
        TRAILER("archives with other bytes after their end"),
        MEMBER_TRAILER("compressed files with other bytes after their end, which were ignored"),

        LONG_RECORD("records larger than --split, each in a part of its own"),
        LEFT_WHOLE("files left whole, since they are no text that can be split"),

        COPIED("files copied in spite of --no-copy"),
        LOST("damaged stretches skipped");

        private final String phrase;

        Kind(String phrase) {
            this.phrase = phrase;
        }
    }

    private final Map<String, IngestState.Noted> noted;

    public MemberNotes(Map<String, IngestState.Noted> soFar) {
        noted = new TreeMap<>(soFar);
    }

    public void add(IngestItem.Note note) {
        IngestState.Noted before = noted.getOrDefault(note.kind().phrase, new IngestState.Noted(0, List.of()));
        List<String> examples = before.examples();
        if (examples.size() < (note.kind() == Kind.LOST ? LOSSES_LISTED : EXAMPLES)) {
            examples =
                    Stream.concat(examples.stream(), Stream.of(note.example())).toList();
        }
        noted.put(note.kind().phrase, new IngestState.Noted(before.count() + 1, examples));
    }

    /** For what each pass over a source counts anew. {@code source} is the name of an added one, or empty. */
    public void replace(Kind kind, String source, long count, List<String> examples) {
        String phrase = kind.phrase + (source.isEmpty() ? "" : ", in " + source);
        noted.compute(phrase, (same, before) -> count == 0 ? null : new IngestState.Noted(count, examples));
    }

    public void forget(Kind kind) {
        noted.remove(kind.phrase);
    }

    public Map<String, IngestState.Noted> snapshot() {
        return new TreeMap<>(noted);
    }
}
