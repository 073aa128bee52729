package io.tarmill.store.job;

import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.FormatVersions;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an attempt means for the next one at its file.
 *
 * @param resumedFrom the pack of the checkpoint that it began with, or empty
 * @param saved the new checkpoint that it left
 */
public record Consequence(
        Effect effect, String resumedFrom, @Nullable SavedCheckpoint saved) implements Serializable {
    /** That of nearly every attempt. */
    public static final Consequence PLAIN = new Consequence(Effect.COUNTED, "", null);

    /** Stored as its ordinal, so new ones go at the end. */
    public enum Effect {
        COUNTED,
        /** Counted, and the file gets no further attempt. */
        FINAL,
        UNCOUNTED,
        /** Uncounted, and the limit that it passed is doubled. */
        RAISES_LIMIT,
        /** Uncounted: the checkpoint to begin with could not be read, and is given up. */
        DROPS_CHECKPOINT
    }

    private static final List<Effect> EFFECTS = List.of(Effect.values());

    /** Whether it equals {@link #PLAIN}. Asked for each attempt, and several times cheaper than a record's equals. */
    boolean isPlain() {
        return effect == Effect.COUNTED && resumedFrom.isEmpty() && saved == null;
    }

    public boolean isCounted() {
        return effect == Effect.COUNTED || effect == Effect.FINAL;
    }

    void writeTo(Encoder out) {
        out.number(EFFECTS.indexOf(effect)).text(resumedFrom).text(saved == null ? "" : saved.pack());
        if (saved != null) {
            out.number(saved.size()).number(saved.digest());
        }
    }

    static Consequence read(Decoder in) {
        int effect = in.integer();
        if (effect >= EFFECTS.size()) {
            throw FormatVersions.tooNew("the record of an attempt");
        }
        String resumedFrom = in.text();
        String pack = in.text();
        return new Consequence(
                EFFECTS.get(effect),
                resumedFrom,
                pack.isEmpty() ? null : new SavedCheckpoint(pack, in.number(), in.number()));
    }
}
