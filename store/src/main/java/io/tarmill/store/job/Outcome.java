package io.tarmill.store.job;

import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.FormatVersions;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one attempt at one input ended. Figures that the system did not give are -1.
 *
 * @param cause absent if it succeeded
 * @param status the exit code, or the signal's number
 * @param detail for a failure, one line that says what went wrong; for a success, its {@link Remark}s
 * @param identity if the attempt has read inputs in place, the unit's identity by what they held; else 0
 */
public record Outcome(
        int unit,
        @Nullable Cause cause,
        int status,
        String detail,
        long startMillis,
        long wallMillis,
        long cpuMillis,
        long peakBytes,
        Consequence consequence,
        long identity)
        implements Serializable {
    private static final List<Cause> CAUSES = List.of(Cause.values());

    // Added to the stored cause for each of the two that follows the other fields.
    private static final int WITH_CONSEQUENCE = 64;
    private static final int WITH_IDENTITY = 128;

    public Outcome(
            int unit,
            @Nullable Cause cause,
            int status,
            String detail,
            long startMillis,
            long wallMillis,
            long cpuMillis,
            long peakBytes,
            Consequence consequence) {
        this(unit, cause, status, detail, startMillis, wallMillis, cpuMillis, peakBytes, consequence, 0);
    }

    public Outcome(
            int unit,
            @Nullable Cause cause,
            int status,
            String detail,
            long startMillis,
            long wallMillis,
            long cpuMillis,
            long peakBytes) {
        this(unit, cause, status, detail, startMillis, wallMillis, cpuMillis, peakBytes, Consequence.PLAIN);
    }

    /** One of which nothing was measured, since the program did not run to an end. */
    public static Outcome unmeasured(int unit, Cause cause, String detail, Consequence consequence) {
        return new Outcome(unit, cause, -1, detail, System.currentTimeMillis(), -1, -1, -1, consequence);
    }

    public Outcome withIdentity(long read) {
        return new Outcome(
                unit, cause, status, detail, startMillis, wallMillis, cpuMillis, peakBytes, consequence, read);
    }

    /** Whether the program or its file was at fault, as far as one attempt shows. */
    public boolean isBlamed() {
        return cause != null && cause != Cause.CANCELLED && consequence.isCounted();
    }

    public boolean succeeded() {
        return cause == null;
    }

    public void writeTo(Encoder out) {
        boolean plain = consequence.isPlain();
        out.number(unit)
                .number((cause == null ? 0 : CAUSES.indexOf(cause) + 1L)
                        + (plain ? 0 : WITH_CONSEQUENCE)
                        + (identity == 0 ? 0 : WITH_IDENTITY))
                .optional(status)
                .text(detail);
        out.number(startMillis).optional(wallMillis).optional(cpuMillis).optional(peakBytes);
        if (!plain) {
            consequence.writeTo(out);
        }
        if (identity != 0) {
            out.number(identity);
        }
    }

    public static Outcome read(Decoder in) {
        int unit = in.integer();
        int code = in.integer();
        int cause = (code & ~(WITH_CONSEQUENCE | WITH_IDENTITY)) - 1;
        if (cause >= CAUSES.size()) {
            throw FormatVersions.tooNew("the record of an attempt");
        }
        return new Outcome(
                unit,
                cause < 0 ? null : CAUSES.get(cause),
                (int) in.optional(),
                in.text(),
                in.number(),
                in.optional(),
                in.optional(),
                in.optional(),
                (code & WITH_CONSEQUENCE) == 0 ? Consequence.PLAIN : Consequence.read(in),
                (code & WITH_IDENTITY) == 0 ? 0 : in.number());
    }
}
