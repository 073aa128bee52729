package io.tarmill.store.catalog;

import static java.util.Objects.requireNonNull;

import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.pack.PackReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;

/** Gives the bytes of inputs, from their packs or their sources. For one thread. */
public final class InputReader implements Closeable {
    private final PackReader packs;
    private final InPlaceSources.Reader sources;

    public InputReader(PackReader packs, InPlaceSources sources) {
        this.packs = packs;
        this.sources = sources.reader();
    }

    /** Writes an input that is not bad, and returns it with the length and checksum that it has turned out to have. */
    public Input copy(Input input, OutputStream out) throws IOException {
        if (input.attributes().sheetRow() != null) {
            out.write(input.attributes().sheetRow().bytes());
            return input;
        } else if (input.inPlace() != null) {
            return input.at(sources.copy(input.inPlace(), out));
        }
        packs.copy(requireNonNull(input.extent()), out);
        return input;
    }

    /** The same for a user who has asked for this input, and is refused if it turns out to be bad. */
    public void copyOrRefuse(Input input, OutputStream out) throws IOException {
        try {
            copy(input, out);
        } catch (InPlaceFailure e) {
            if (InPlaceFailure.isBadInput(e)) {
                throw TarmillException.usage(input.name() + " cannot be had: " + e.getMessage());
            }
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        sources.close();
    }
}
