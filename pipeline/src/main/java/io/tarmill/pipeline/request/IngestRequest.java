package io.tarmill.pipeline.request;

import io.tarmill.exec.runner.Launcher;
import io.tarmill.ingest.run.Ingest;
import io.tarmill.source.archive.Cutting;
import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.RetryTimes;
import io.tarmill.source.listing.SheetOptions;
import io.tarmill.source.listing.SourceAccess;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.TarmillException;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Selection;
import io.tarmill.store.catalog.Sweep;
import io.tarmill.store.fs.InPlaceSources;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.job.JobSpec;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which source is read, how it is reached, and what is taken from it. */
public record IngestRequest(String source, SourceOptions sourceOptions, ReadingOptions options) {
    private static final String PROVIDER = "spark.hadoop.fs.s3a.aws.credentials.provider";
    private static final String ANONYMOUS = "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider";

    public static IngestRequest of(String source, Request request) {
        if (request.has(Flag.LINK_INPUTS) && !request.has(Flag.NO_COPY)) {
            throw TarmillException.usage("--link-inputs links to the source's own files. Add --no-copy.");
        }
        ReadingOptions defaults = ReadingOptions.defaults();
        Set<String> suffixes = new HashSet<>(request.list(Flag.DECOMPRESS));
        suffixes.remove("none");
        SourceOptions sourceOptions = sourceOptions(request);
        Cutting cutting = sourceOptions.sheet() == null ? cutting(request) : null;
        // Compressed bytes have no records.
        Set<String> usual = cutting == null
                ? defaults.decompress()
                : Arrays.stream(Compression.values()).map(kind -> kind.suffix).collect(Collectors.toSet());
        ReadingOptions options = new ReadingOptions(
                request.all(Flag.INCLUDE),
                request.all(Flag.EXCLUDE),
                request.has(Flag.DECOMPRESS) ? suffixes : usual,
                request.bytes(Flag.MAX_FILE_SIZE).orElse(defaults.maxFileSize()),
                request.has(Flag.SALVAGE),
                request.count(Flag.THREADS, 1).orElseGet(Launcher::defaultCores),
                Request.orTemp(request.scratch()),
                cutting,
                request.text(Flag.ZIP_NAMES).orElse(""),
                request.has(Flag.NO_COPY));
        return new IngestRequest(source, sourceOptions, options);
    }

    /** The way to inputs in place. The headers go only to those {@code servers}, if any are named. */
    public static InPlaceSources access(Request request, @Nullable Set<String> servers) {
        return new SourceAccess(conf(request), request.all(Flag.HEADER), servers);
    }

    /** The same, fetching no file that the job's sample is sure to leave out. */
    public IngestRequest forJob(JobSpec spec) {
        Selection sample = spec.sample();
        if (sample == null || !Sweep.axesOf(spec.sweep()).isEmpty()) {
            return this;
        }
        UnaryOperator<String> units =
                spec.grouping() == null ? name -> name : spec.grouping().keys();
        SourceOptions.Sampler sampler = names -> {
            Predicate<String> chosen = sample.among(names.map(units).filter(unit -> !unit.isEmpty()));
            return name -> !units.apply(name).isEmpty() && chosen.test(units.apply(name));
        };
        return new IngestRequest(source, sourceOptions.sampledBy(sampler), options);
    }

    public Ingest open() throws IOException {
        return Ingest.open(source, sourceOptions, options);
    }

    private static @Nullable Cutting cutting(Request request) {
        Optional<String> records = request.text(Flag.RECORDS);
        if (request.atMostOne(Flag.SPLIT, Flag.SPLIT_EVERY, Flag.ROWS).isEmpty() && records.isPresent()) {
            throw TarmillException.usage("--records says where --split may cut. Add a size, as in --split 32M.");
        }
        return request.has(Flag.ROWS)
                ? new Cutting.Rows(records.orElse("csv"))
                : request.bytes(Flag.SPLIT)
                        .map(size -> new Cutting.Split(size, records.orElse("")))
                        .or(() -> request.count(Flag.SPLIT_EVERY, 1)
                                .map(count -> Cutting.Split.every(count, records.orElse(""))))
                        .orElse(null);
    }

    private static SourceOptions sourceOptions(Request request) {
        request.atMostOne(Flag.LIST, Flag.FROM);
        request.atMostOne(Flag.NESTED, Flag.AS_FILES);
        request.atMostOne(Flag.PRUNE, Flag.KEEP_GONE);
        String name = request.text(Flag.NAME).orElse("");
        if (request.has(Flag.NAME) && (name.contains("/") || !SlashPaths.staysInside(name))) {
            throw Request.refusal(Flag.NAME, name, "a name that a folder could have");
        }
        int connections = request.count(Flag.CONNECTIONS, 1).orElse(0);
        if (connections > SourceOptions.MOST_CONNECTIONS) {
            throw Request.refusal(Flag.CONNECTIONS, "" + connections, "at most " + SourceOptions.MOST_CONNECTIONS);
        }
        String from = request.text(Flag.FROM).orElse("");
        if (request.has(Flag.FROM) && !from.matches("[^:]+(:.+)?")) {
            throw Request.refusal(Flag.FROM, from, "JOB or JOB:OUTPUT");
        }

        Set<SourceOptions.Switch> switches = Arrays.stream(SourceOptions.Switch.values())
                .filter(option -> request.has(Flag.valueOf(option.name())))
                .collect(Collectors.toSet());
        return new SourceOptions(
                switches,
                from,
                name,
                conf(request),
                request.all(Flag.HEADER),
                connections,
                System.getenv(),
                RetryTimes.USUAL,
                Integer.MAX_VALUE,
                null,
                sheet(request));
    }

    private static @Nullable SheetOptions sheet(Request request) {
        Optional<String> group = request.text(Flag.GROUP_BY).flatMap(by -> new Grouping(by, 0).column());
        if (!request.has(Flag.KEY) && !request.has(Flag.FILE_COLUMNS) && group.isEmpty()) {
            return null;
        } else if (!(cutting(request) instanceof Cutting.Rows)) {
            throw TarmillException.usage(
                    "--key, --file-columns and --group-by column: are about the rows of a table. Add --rows.");
        }
        for (Flag other : List.of(Flag.LIST, Flag.FROM, Flag.NESTED, Flag.ADD, Flag.NAME, Flag.INCLUDE, Flag.EXCLUDE)) {
            if (request.has(other)) {
                throw TarmillException.usage(other.spelling()
                        + " does not go with a sample sheet, whose rows say what the inputs are. Leave it out.");
            }
        }
        return new SheetOptions(
                request.text(Flag.RECORDS).orElse("csv"),
                request.list(Flag.KEY),
                request.list(Flag.FILE_COLUMNS),
                group.orElse(""),
                Integer.MAX_VALUE);
    }

    private static Map<String, String> conf(Request request) {
        Map<String, String> conf = request.conf();
        if (request.has(Flag.NO_SIGN_REQUEST)) {
            conf.put(PROVIDER, ANONYMOUS);
        }
        return conf;
    }
}
