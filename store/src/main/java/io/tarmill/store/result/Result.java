package io.tarmill.store.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.job.Outcome;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored of one attempt. A failed one has logs but no outputs.
 *
 * @param command a shell line that repeats the attempt
 * @param logs named {@code stdout} and {@code stderr}; an empty one is left out
 * @param row the input, if that is a row of a table
 */
public record Result(
        String name,
        Outcome outcome,
        String command,
        List<Stored> outputs,
        List<Stored> logs,
        @Nullable Extent row) {
    /**
     * An output or a log.
     *
     * @param writtenAs where the program wrote it, from its directory; empty for a stream or a value
     * @param shortTypes its {@link #types} if they are short; else empty
     * @param longTypes where they lie if they are not
     */
    public record Stored(
            String name,
            String writtenAs,
            OutputKind kind,
            Extent extent,
            String shortTypes,
            @Nullable Extent longTypes) {
        public boolean isFolder() {
            return kind == OutputKind.FOLDER;
        }

        /** Whether it is a folder in which something of that name would lie. */
        public boolean holds(String other) {
            return isFolder() && other.startsWith(name + "/");
        }

        /** What the bytes of a returned value leave unsaid, as JSON; or empty. */
        public String types(PackReader packs) throws IOException {
            return longTypes == null ? shortTypes : new String(packs.bytes(longTypes), UTF_8);
        }
    }

    Result named(String other) {
        return new Result(other, outcome, command, outputs, logs, row);
    }

    /** The file of that name. */
    public Optional<Stored> output(String outputName) {
        return outputs.stream()
                .filter(part -> part.name().equals(outputName) && !part.isFolder())
                .findFirst();
    }

    /** The file of that name, or the folder and then all in it; or nothing. */
    public List<Stored> outputsAt(String outputName) {
        List<Stored> found = new ArrayList<>();
        for (Stored part : outputs) {
            if (found.isEmpty() ? part.name().equals(outputName) : found.get(0).holds(part.name())) {
                found.add(part);
            }
        }
        return found;
    }
}
