package io.tarmill.pipeline.query;

import static java.util.Objects.requireNonNull;

import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.InPlaceFailure;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.SheetRow;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.result.OutputKind;
import io.tarmill.store.result.ResultReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.commons.io.function.IOBiConsumer;
import org.jspecify.annotations.Nullable;

/** The files that an export makes of some inputs. They are too many to hold, so each pass finds them anew. */
@SuppressWarnings("ArrayRecordComponent") // They are never compared.
record LooseFiles(Storage workspace, InPlaceSources sources, int[] numbers, Finder finder) {
    private static final int INPUTS_IN_A_CHUNK = 256;

    /** Its bytes are those of the first of the last three that is present. */
    record Loose(
            String path,
            String input,
            OutputKind kind,
            @Nullable SheetRow row,
            @Nullable Extent extent,
            @Nullable InPlace inPlace) {
        Loose(String path, String input, OutputKind kind, @Nullable Extent extent, @Nullable InPlace inPlace) {
            this(path, input, kind, null, extent, inPlace);
        }
        /** -1 where only reading would tell, as for {@link #crc}. */
        long size() {
            return row != null
                    ? row.bytes().length
                    : extent != null ? extent.size() : requireNonNull(inPlace).size();
        }

        long crc() {
            return row != null
                    ? row.crc()
                    : extent != null
                            ? Integer.toUnsignedLong(extent.crc())
                            : requireNonNull(inPlace).crc();
        }
    }

    /** Gives the bytes of loose files. For one thread. */
    record Bytes(PackReader packs, InPlaceSources.Reader sources) implements Closeable {
        /** Returns how many it has written; -1 for an input that turns out to be bad. */
        long copy(Loose file, OutputStream out) throws IOException {
            if (file.row() != null) {
                out.write(file.row().bytes());
                return file.size();
            } else if (file.extent() != null) {
                packs.copy(file.extent(), out);
                return file.size();
            }
            try {
                return sources.copy(requireNonNull(file.inPlace()), out).size();
            } catch (InPlaceFailure e) {
                if (!InPlaceFailure.isBadInput(e)) {
                    throw e;
                }
                return -1;
            }
        }

        @Override
        public void close() throws IOException {
            sources.close();
        }
    }

    /** Gives the files of one input. */
    interface Finder {
        List<Loose> filesOf(int number, ResultReader reader) throws IOException;
    }

    /** Hands over each file, on several threads. */
    void forEach(IOBiConsumer<Loose, Bytes> step) throws IOException {
        Chunks.inParallel((numbers.length + INPUTS_IN_A_CHUNK - 1) / INPUTS_IN_A_CHUNK, workspace, (chunk, reader) -> {
            int end = Math.min((chunk + 1) * INPUTS_IN_A_CHUNK, numbers.length);
            try (Bytes bytes = new Bytes(reader.members(), sources.reader())) {
                for (int i = chunk * INPUTS_IN_A_CHUNK; i < end; i++) {
                    for (Loose file : finder.filesOf(numbers[i], reader)) {
                        step.accept(file, bytes);
                    }
                }
            }
        });
    }
}
