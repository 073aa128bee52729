package io.tarmill;

import io.tarmill.pipeline.query.Listings;
import java.util.Optional;

/** One input, and where it stands in a job. */
public final class InputFile {
    private final Listings.Listed listed;

    InputFile(Listings.Listed listed) {
        this.listed = listed;
    }

    public String name() {
        return listed.name();
    }

    /** In bytes, once decompressed. */
    public long size() {
        return listed.size();
    }

    /** {@code pending}, {@code done} or {@code failed}. */
    public String state() {
        return listed.state();
    }

    public int attempts() {
        return listed.attempts();
    }

    /** Why it failed, such as {@code exit} or {@code timeout}. */
    public Optional<String> cause() {
        return Optional.ofNullable(listed.cause());
    }

    @Override
    public String toString() {
        return name() + " (" + state() + ")";
    }
}
