package io.tarmill.ingest.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.history.StoredSource;
import io.tarmill.source.archive.MemberName;
import io.tarmill.store.catalog.Catalog;
import java.io.Closeable;
import java.util.BitSet;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a source is in a workspace, and what is left to do with it. Exactly one of the two last is present.
 *
 * @param step for a source that is one archive
 * @param changes for one that grows
 */
record IngestPlan(
        StoredSource stored,
        @Nullable ArchiveStep step,
        @Nullable SourceChanges changes) implements Closeable {
    /** The inputs that will count no more. */
    public BitSet leavingInputs(Catalog catalog) {
        if (changes != null) {
            return changes.leavingInputs();
        }
        return requireNonNull(step).startsOver() ? inputsOf(stored, catalog) : new BitSet();
    }

    /** Whether the inputs may be others afterwards. */
    public boolean anyChange() {
        return changes != null
                ? changes.anyChange()
                : !requireNonNull(step).from().done();
    }

    static BitSet inputsOf(StoredSource source, Catalog catalog) {
        BitSet numbers = new BitSet();
        catalog.inputs()
                .filter(input -> MemberName.isIn(source.scope(), input.member()))
                .forEach(input -> numbers.set(input.number()));
        return numbers;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(step);
    }
}
