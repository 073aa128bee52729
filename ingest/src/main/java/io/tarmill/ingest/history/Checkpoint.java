package io.tarmill.ingest.history;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.ingest.member.Cutting;
import io.tarmill.ingest.member.IngestItem;
import io.tarmill.ingest.member.IngestOptions;
import io.tarmill.ingest.member.ReadPosition;
import io.tarmill.ingest.source.Source;
import io.tarmill.ingest.source.SourceOptions;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What each batch of the catalog says about the source that it came from. 0.1.0 wrote the first four fields.
 *
 * @param source the absolute address of the source, or its glob
 * @param inputs the size of the catalog with this batch
 * @param marks the archives that this batch moved on; for the others an earlier checkpoint holds
 * @param files the {@link IngestItem.FileSeen}s of this batch, as three big-endian longs each, in base64
 * @param unfinished the scopes of all sources that are not read to their end
 * @param names the {@link IngestItem.FileNamed}s of this batch, as two longs each, in the same way
 * @param whenGone what the user has said of files that go from the source at this address
 */
public record Checkpoint(
        Settings settings,
        String source,
        int inputs,
        List<ReadPosition> marks,
        String scope,
        String files,
        @Nullable List<String> unfinished,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String names,
        WhenGone whenGone) {
    public Checkpoint {
        names = requireNonNullElse(names, "");
        whenGone = requireNonNullElse(whenGone, WhenGone.ASK);
        scope = requireNonNullElse(scope, "");
        files = requireNonNullElse(files, "");
    }

    /**
     * What decides which inputs a source gives, and so cannot change in a workspace.
     * @param opening {@code --nested}, {@code --as-files} or neither, and any {@code --zip-names}
     * @param cutting the options that cut files into several inputs, or empty
     */
    public record Settings(
            String kind,
            List<String> include,
            List<String> exclude,
            List<String> decompress,
            String opening,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) String cutting) {
        public Settings {
            opening = requireNonNullElse(opening, "");
            cutting = requireNonNullElse(cutting, "");
        }

        public static Settings of(Source.Kind kind, SourceOptions source, IngestOptions options) {
            // The files of a folder and a job's outputs are not opened anyway.
            boolean asFiles = source.has(SourceOptions.Switch.AS_FILES) && kind.opensArchives();
            String opening = source.has(SourceOptions.Switch.NESTED) ? "--nested" : asFiles ? "--as-files" : "";
            return new Settings(
                    kind.words,
                    sorted(options.include()),
                    sorted(options.exclude()),
                    sorted(options.decompress()),
                    options.zipNames().isEmpty() ? opening : (opening + " --zip-names " + options.zipNames()).strip(),
                    options.cutting() == null ? "" : options.cutting().asOptions());
        }

        /** The same, with lines in place of records that follow from each file's suffix. */
        public Settings withLines() {
            return new Settings(kind, include, exclude, decompress, opening, Cutting.Split.withLines(cutting));
        }

        public String asOptions() {
            StringBuilder words = new StringBuilder(opening.isEmpty() ? "" : opening + " ");
            words.append(cutting.isEmpty() ? "" : cutting + " ");
            include.forEach(glob -> words.append("--include '").append(glob).append("' "));
            exclude.forEach(glob -> words.append("--exclude '").append(glob).append("' "));
            return words + "--decompress " + (decompress.isEmpty() ? "none" : String.join(",", decompress));
        }

        private static List<String> sorted(Collection<String> words) {
            return List.copyOf(new TreeSet<>(words));
        }
    }

    public static String encode(List<IngestItem.FileSeen> files) {
        ByteBuffer bytes = ByteBuffer.allocate(3 * Long.BYTES * files.size());
        files.forEach(file -> bytes.putLong(file.key()).putLong(file.stamp()).putLong(file.content()));
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    public static String encodeNames(List<IngestItem.FileNamed> files) {
        ByteBuffer bytes = ByteBuffer.allocate(2 * Long.BYTES * files.size());
        files.forEach(file -> bytes.putLong(file.key()).putLong(file.name()));
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    /** For a batch that follows this one, and says nothing new of the source. */
    Checkpoint repeated() {
        return new Checkpoint(settings, source, inputs, List.of(), scope, "", unfinished, "", whenGone);
    }

    void forEachName(Consumer<IngestItem.FileNamed> action) {
        for (ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(names)); in.hasRemaining(); ) {
            action.accept(new IngestItem.FileNamed(in.getLong(), in.getLong()));
        }
    }

    void forEachFile(Consumer<IngestItem.FileSeen> action) {
        for (ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(files)); in.hasRemaining(); ) {
            action.accept(new IngestItem.FileSeen(in.getLong(), in.getLong(), in.getLong()));
        }
    }
}
