package io.tarmill.source.archive;

import static java.util.Objects.requireNonNull;

import io.tarmill.bzip2.Bzip2Exception;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.store.TarmillException;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Puts the exceptions of libraries, which may have no message, into words. */
public final class ExceptionText {
    private ExceptionText() {}

    public static String of(Exception e) {
        return e instanceof EOFException ? "it is cut short" : Objects.requireNonNullElse(e.getMessage(), "bad data");
    }

    /** What to throw when an ingest has to end. */
    public static RuntimeException explained(Exception failure) {
        if (failure instanceof SourceFailure source && source.reason == SourceFailure.Reason.MALFORMED) {
            return TarmillException.storage(source.getMessage() + ".", failure);
        }
        if (failure instanceof UncheckedIOException unchecked) {
            return explained(requireNonNull(unchecked.getCause()));
        }
        if (failure instanceof RuntimeException other) {
            return other;
        }
        String why = of(failure) + (failure instanceof NoSuchFileException ? " has gone" : "");
        return TarmillException.storage(
                why + ". What was stored is kept; run the same command again to go on.", failure);
    }

    /** Why a member's bytes cannot be had, as the problem of its input. */
    public static String ofMember(IOException e) {
        if (e instanceof MeasuringStream.TooLarge || ZipMembers.isDamage(e)) {
            return of(e);
        }
        return (e instanceof Bzip2Exception ? "it " : "it cannot be decompressed: ") + of(e);
    }
}
