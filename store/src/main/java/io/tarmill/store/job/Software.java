package io.tarmill.store.job;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.Json;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What is installed and runs for a program: its image, the program that {@code PATH} gives, or Python and its packages.
 * Each is a version or a digest, by a name for people.
 *
 * @param first as the job first found it. While it is so, it adds nothing to a version, so the results of a job that
 *     is older than this record keep theirs
 * @param now as a run last found it; empty if none could
 * @param any whether the user has said that it does not matter
 */
public record Software(
        Map<String, String> first,
        Map<String, String> now,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean any) {
    public static final Software NONE = new Software(Map.of(), Map.of(), false);

    /** The part of a version that stands for all else. Versions that share it share their shipped files. */
    public static String baseOf(String version) {
        return version.split("\\+", 2)[0];
    }

    /** The names that have other values in the two. */
    public static List<String> differing(Map<String, String> one, Map<String, String> other) {
        return Stream.concat(one.keySet().stream(), other.keySet().stream())
                .filter(name -> !Objects.equals(one.get(name), other.get(name)))
                .distinct()
                .sorted()
                .toList();
    }

    public Software checked(boolean matters) {
        return new Software(first, now, !matters);
    }

    public Software foundAs(Map<String, String> found) {
        return new Software(first.isEmpty() ? found : first, found, any);
    }

    /** The version of a program that has this software, and is otherwise of the given one. */
    public String in(String version) {
        return baseOf(version)
                + (now.equals(first)
                        ? ""
                        : "+" + HexFormat.of().toHexDigits(Hashes.of(Json.line(new TreeMap<>(now))), 8));
    }
}
