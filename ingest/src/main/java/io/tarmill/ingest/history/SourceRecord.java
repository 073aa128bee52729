package io.tarmill.ingest.history;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.listing.Source;
import io.tarmill.source.listing.SourceOptions;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What each batch of the catalog says about the source that it came from. 0.1.0 wrote the first four fields.
 *
 * @param source the absolute address of the source, or its glob
 * @param inputs the size of the catalog with this batch
 * @param marks the archives that this batch moved on; for the others an earlier source record holds
 * @param files the key, stamp and content of each plain file of this batch, as big-endian longs, in base64
 * @param unfinished the scopes of all sources that are not read to their end
 * @param names the key of each part that gives several inputs, and what their names were made from, in the same way
 * @param whenGone what the user has said of files that go from the source at this address
 */
public record SourceRecord(
        Settings settings,
        String source,
        int inputs,
        List<ReadPosition> marks,
        String scope,
        String files,
        @Nullable List<String> unfinished,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String names,
        WhenGone whenGone) {
    public SourceRecord {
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

        public static Settings of(Source.Kind kind, SourceOptions source, ReadingOptions options) {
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

    public static String encode(LongStream numbers) {
        long[] all = numbers.toArray();
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * all.length);
        bytes.asLongBuffer().put(all);
        return Base64.getEncoder().encodeToString(bytes.array());
    }

    static LongBuffer decode(String numbers) {
        return ByteBuffer.wrap(Base64.getDecoder().decode(numbers)).asLongBuffer();
    }

    /** For a batch that follows this one, and says nothing new of the source. */
    SourceRecord repeated() {
        return new SourceRecord(settings, source, inputs, List.of(), scope, "", unfinished, "", whenGone);
    }
}
