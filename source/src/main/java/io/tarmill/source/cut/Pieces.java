package io.tarmill.source.cut;

import static java.util.Objects.requireNonNull;

import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.store.fs.SlashPaths;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of one file, in order. An {@link IOException} is the file's own fault; one of the scratch folder is
 * unchecked.
 */
public interface Pieces extends Closeable {
    /**
     * The stream is not closed.
     *
     * @param name what the whole file would be called as an input
     * @param onlyTable whether the file is all of its source, so that its rows need no folder of their own
     */
    static Pieces of(InputStream in, String name, boolean onlyTable, ReadingOptions options) throws IOException {
        Cutting cutting = requireNonNull(options.cutting());
        return cutting instanceof Cutting.Rows rows
                ? new TableRows(
                        in,
                        onlyTable ? SlashPaths.parent(name) : PieceNames.folderOfRows(name),
                        rows.records(),
                        options)
                : new Splitter(in, name, (Cutting.Split) cutting, options);
    }

    /** Null at the end. */
    @Nullable
    Piece next() throws IOException;

    @Override
    void close();
}
