package io.tarmill.pipeline.request;

import io.tarmill.exec.os.Gpus;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.workspace.JobFolder;
import io.tarmill.text.JobAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options and the program of one command, as typed. A value that makes no sense is refused when it is read. */
public record Request(Map<Flag, List<String>> values, List<String> words) {
    public static final Request EMPTY = new Request(Map.of(), List.of());

    private static final Pattern DURATION_PART = Pattern.compile("\\G\\s*(\\d{1,9}(?:\\.\\d+)?)\\s*(ms|min|[smhd]|$)");
    private static final Pattern SIZE = Pattern.compile("(\\d{1,18}(?:\\.\\d+)?)\\s*(?:([KMGT])I?)?B?");
    private static final Map<String, String> NEXT_SMALLER = Map.of("d", "h", "h", "m");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    public Request {
        values = Map.copyOf(values);
        words = List.copyOf(words);
    }

    /** With one more value for a repeatable option, or another for a single one. */
    public Request with(Flag flag, String value) {
        Map<Flag, List<String>> more = new HashMap<>(values);
        List<String> before = flag.repeats() ? all(flag) : List.of();
        more.put(flag, Stream.concat(before.stream(), Stream.of(value)).toList());
        return new Request(more, words);
    }

    public Request without(Flag flag) {
        Map<Flag, List<String>> fewer = new HashMap<>(values);
        fewer.remove(flag);
        return new Request(fewer, words);
    }

    public Request withWords(List<String> program) {
        return new Request(values, program);
    }

    public boolean has(Flag flag) {
        return values.containsKey(flag);
    }

    public List<String> all(Flag flag) {
        return values.getOrDefault(flag, List.of());
    }

    public Optional<String> text(Flag flag) {
        return all(flag).stream().reduce((earlier, later) -> later);
    }

    /** All values, each split at commas. */
    List<String> list(Flag flag) {
        return all(flag).stream()
                .flatMap(value -> Arrays.stream(value.split(",", -1)))
                .filter(part -> !part.isEmpty())
                .toList();
    }

    Map<String, String> pairs(Flag flag) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String pair : all(flag)) {
            int equals = pair.indexOf('=');
            if (equals < 1) {
                // The value is not shown, since it may be a credential that has lost its key.
                throw TarmillException.usage(
                        flag.spelling() + " takes " + flag.label() + ", and one has no name and =.");
            }
            String name = pair.substring(0, equals);
            if (pairs.put(name, pair.substring(equals + 1)) != null && flag == Flag.REDUCE) {
                throw TarmillException.usage("--reduce names " + name + " twice, but an output has one aggregate."
                        + " Declare the same file under a second name with --output.");
            }
        }
        return pairs;
    }

    public Optional<Integer> count(Flag flag, int least) {
        return text(flag).map(value -> {
            if (!value.matches("\\d{1,9}") || Integer.parseInt(value) < least) {
                throw refusal(flag, value, "a whole number from " + least + " up");
            }
            return Integer.parseInt(value);
        });
    }

    /** {@code 90s}, {@code 1.5h}, {@code 1h30m}; a bare number is seconds, but {@code 1h30} is an hour and a half. */
    public Optional<Long> millis(Flag flag) {
        return text(flag).map(value -> {
            Matcher part = DURATION_PART.matcher(value.toLowerCase(Locale.ROOT));
            double total = 0;
            int end = -1;
            String unit = "";
            while (part.find()) {
                unit = part.group(2).isEmpty() ? NEXT_SMALLER.getOrDefault(unit, "s") : part.group(2);
                total += Double.parseDouble(part.group(1)) * MILLIS.getOrDefault(unit, 0L);
                end = part.end();
            }
            if (end != value.length()) {
                throw refusal(flag, value, "a time such as 90s, 15m, 2h or 1h30m");
            }
            return (long) Math.ceil(total);
        });
    }

    /** {@code 512M}, {@code 1.5GB}, {@code 4GiB}, all in powers of 1,024; a bare number is bytes. */
    public Optional<Long> bytes(Flag flag) {
        return text(flag).map(value -> {
            Matcher size = SIZE.matcher(value.toUpperCase(Locale.ROOT));
            if (!size.matches()) {
                throw refusal(flag, value, "a size such as 500M or 4G");
            }
            int power = size.group(2) == null ? 0 : "KMGT".indexOf(size.group(2)) + 1;
            return (long) (Double.parseDouble(size.group(1)) * (1L << (10 * power)));
        });
    }

    /** The values, each of which must be the label of one of the choices. */
    public <T> List<T> choices(Flag flag, List<T> choices, Function<T, String> label) {
        String labels = choices.stream().map(label).collect(Collectors.joining(", "));
        return list(flag).stream()
                .map(value -> choices.stream()
                        .filter(choice -> label.apply(choice).equals(value))
                        .findFirst()
                        .orElseThrow(() -> refusal(flag, value, "one of " + labels)))
                .toList();
    }

    /** The one of these that is given. A request that has several is refused. */
    public Optional<Flag> atMostOne(Flag... flags) {
        List<Flag> given = Arrays.stream(flags).filter(this::has).toList();
        if (given.size() > 1) {
            throw TarmillException.usage(given.stream().map(Flag::spelling).collect(Collectors.joining(" and "))
                    + " do not go together. Choose one.");
        }
        return given.stream().findFirst();
    }

    /** Whether done files are to run again. */
    public boolean redoes() {
        return atMostOne(Flag.REDO, Flag.REDO_STALE).isPresent();
    }

    public String job() {
        return JobFolder.checkName(text(Flag.JOB).orElse(JobAddress.DEFAULT_JOB));
    }

    /** The keys of {@code --conf}, over those that spark-submit was given. */
    Map<String, String> conf() {
        Map<String, String> conf = new HashMap<>();
        System.getProperties().stringPropertyNames().stream()
                .filter(key -> key.startsWith("spark.hadoop."))
                .forEach(key -> conf.put(key, System.getProperty(key, "")));
        pairs(Flag.CONF)
                .forEach((key, value) -> conf.put(key.startsWith("spark.") ? key : "spark.hadoop." + key, value));
        return conf;
    }

    public Storage storage(String location) throws IOException {
        return Storage.at(location, conf());
    }

    public Optional<Path> scratch() {
        return text(Flag.SCRATCH).map(folder -> Path.of(folder).toAbsolutePath());
    }

    public Optional<String> gpus() {
        Optional<String> given = text(Flag.GPUS);
        if (!list(Flag.GPUS).stream().map(String::strip).allMatch(Gpus::isDevice)) {
            throw refusal(Flag.GPUS, given.orElse(""), "the numbers or UUIDs of devices, such as 0,1");
        }
        return given;
    }

    public static Path orTemp(Optional<Path> scratch) {
        return scratch.orElse(Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath());
    }

    /** The folder that the command's relative paths start from. */
    static String here() {
        return Path.of("").toAbsolutePath().toString();
    }

    public static TarmillException refusal(Flag flag, String value, String wanted) {
        return TarmillException.usage(flag.spelling() + " takes " + wanted + ", not '" + value + "'.");
    }
}
