package io.tarmill.source.archive;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What pax and long-name headers say about the member that follows them. */
final class TarExtras {
    static final int LARGEST = 16 << 20;
    private static final Pattern SECONDS = Pattern.compile("-?\\d{1,12}(\\.\\d{0,30})?");

    private final Map<String, String> records = new HashMap<>();
    private final SparseMap sparseMap = new SparseMap();
    private @Nullable String longName;
    private @Nullable String longTarget;

    /** Adds a header's data; of several of a kind the last counts. Bad data is a {@link NumberFormatException}. */
    void add(char type, byte[] data) {
        switch (type) {
            case 'L' -> longName = TarHeader.text(data, 0, data.length);
            case 'K' -> longTarget = TarHeader.text(data, 0, data.length);
            default -> addPax(data);
        }
    }

    String path(TarHeader header) {
        String path = records.getOrDefault("GNU.sparse.name", records.getOrDefault("path", longName));
        return path == null ? header.path() : path;
    }

    String target(TarHeader header) {
        String target = records.getOrDefault("linkpath", longTarget);
        return target == null ? header.target() : target;
    }

    long modifiedMillis(TarHeader header) {
        String exact = records.get("mtime");
        return exact == null || !SECONDS.matcher(exact).matches()
                ? Math.min(header.modifiedSeconds(), Long.MAX_VALUE / 2000) * 1000
                : new BigDecimal(exact).movePointRight(3).longValue();
    }

    /** How many bytes of the archive the member takes. */
    long storedSize(TarHeader header) {
        String size = records.get("size");
        return size == null ? header.size() : Long.parseLong(size);
    }

    /** The full size of a sparse member, or -1 for any other. */
    long sparseSize() {
        return Long.parseLong(
                records.getOrDefault("GNU.sparse.realsize", records.getOrDefault("GNU.sparse.size", "-1")));
    }

    boolean sparseMapIsInBody() {
        return records.containsKey("GNU.sparse.major") && Long.parseLong(records.get("GNU.sparse.major")) > 0;
    }

    SparseMap sparseMap() {
        return sparseMap;
    }

    private void addPax(byte[] data) {
        records.clear();
        String text = new String(data, ISO_8859_1);
        int at = 0;
        while (at < data.length && data[at] != 0) {
            int space = text.indexOf(' ', at);
            int equals = text.indexOf('=', at);
            long end = space < 0 ? -1 : at + (long) Integer.parseInt(text, at, space, 10);
            if (equals < space || end <= equals + 1 || end > data.length || data[(int) end - 1] != '\n') {
                throw new NumberFormatException();
            }
            addRecord(text.substring(space + 1, equals), TarHeader.text(data, equals + 1, (int) end - equals - 2));
            at = (int) end;
        }
    }

    private void addRecord(String key, String value) {
        switch (key) {
            case "GNU.sparse.offset", "GNU.sparse.numbytes", "GNU.sparse.map" -> {
                for (String number : value.isEmpty() ? new String[0] : value.split(",", -1)) {
                    sparseMap.add(Long.parseLong(number));
                }
            }
            case "path",
                    "linkpath",
                    "size",
                    "mtime",
                    "GNU.sparse.name",
                    "GNU.sparse.size",
                    "GNU.sparse.realsize",
                    "GNU.sparse.major" -> {
                if (!value.isEmpty()) {
                    records.put(key, value);
                }
            }
            default -> {
                // Owners and extended attributes are not kept.
            }
        }
    }
}
