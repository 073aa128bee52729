package io.tarmill.ingest.write;

import io.tarmill.source.archive.Member;
import io.tarmill.store.pack.Extent;
import org.jspecify.annotations.Nullable;

/**
 * What became of a member's bytes before it is read here: they lie in a pack, or there is a {@code problem}.
 *
 * @param trailer whether other bytes followed its compressed data
 */
public record StoredBytes(@Nullable Extent extent, boolean trailer, String problem) implements Member.Elsewhere {}
