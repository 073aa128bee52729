package io.tarmill.source.archive;

import org.jspecify.annotations.Nullable;

/**
 * The archive is cut or damaged. It is unchecked so that it passes through the decoder of a member, whose own
 * {@link IOException}s mean that only the member is bad. The message reads on from the archive's name.
 */
public final class SourceDamage extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SourceDamage(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
