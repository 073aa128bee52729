package io.tarmill.source.file;

import io.tarmill.store.fs.Hashes;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** What stands for the query of an address, which may hold secrets and is never stored. */
final class QueryDigests {
    /** A way to sign an address: if all the {@code needed} names are there, the {@code names} are its signature. */
    private record Scheme(Set<String> needed, Pattern names) {
        Scheme(String needed, String names) {
            this(Set.of(needed.split(" ", -1)), Pattern.compile(names));
        }
    }

    private static final String AZURE = "s(ig|e|t|p|v|r|pr|k\\w+)";
    private static final List<Scheme> SCHEMES = List.of(
            new Scheme("x-amz-signature", "x-amz-.*"),
            new Scheme("x-goog-signature", "x-goog-.*"),
            new Scheme("signature expires awsaccesskeyid", "signature|expires|awsaccesskeyid|x-amz-security-token"),
            new Scheme("signature expires googleaccessid", "signature|expires|googleaccessid"),
            new Scheme("signature expires keyname", "signature|expires|keyname|urlprefix"),
            new Scheme("signature key-pair-id", "signature|key-pair-id|expires|policy"),
            new Scheme("sig sv", AZURE + "|s(ip|i|s|rt)"),
            new Scheme("temp_url_sig temp_url_expires", "temp_url_.*"),
            new Scheme("oauth_signature oauth_consumer_key", "oauth_.*"));

    /** A digest would let one be guessed. */
    private static final Set<String> PASSWORDS = Set.of("password", "passwd");

    private static final Pattern PERHAPS_SECRET = Pattern.compile("(?s)x-(amz|goog)-.*|sig|.*(signature|token"
            + "|auth(?!or(?!i[sz]))|expires|secret|policy|credential|passw|api.?key|access.?(key|id)|key.?pair).*");

    private QueryDigests() {}

    /** Differs wherever two queries may ask for different files. Empty if one holds nothing but a signature. */
    static String exact(String query) {
        if (query.isEmpty()) {
            return "";
        }
        Set<String> names = names(query);
        List<Scheme> used = SCHEMES.stream()
                .filter(scheme -> names.containsAll(scheme.needed()))
                .toList();
        return digest(
                query,
                name -> PASSWORDS.contains(name)
                        || used.stream()
                                .anyMatch(scheme -> scheme.names().matcher(name).matches()));
    }

    /** Stays the same when anything is renewed that is called like a token. */
    static String lasting(String query) {
        boolean azure = !query.isEmpty() && names(query).contains("sig");
        return digest(query, name -> PERHAPS_SECRET.matcher(name).matches() || (azure && name.matches(AZURE)));
    }

    private static String digest(String query, Predicate<String> leftOut) {
        String asked = query.isEmpty()
                ? ""
                : Arrays.stream(query.split("&", -1))
                        .filter(parameter -> !leftOut.test(nameOf(parameter)))
                        .collect(Collectors.joining("&"));
        return asked.isEmpty() ? "" : "?" + HexFormat.of().toHexDigits(Hashes.of(asked));
    }

    private static Set<String> names(String query) {
        return Arrays.stream(query.split("&", -1)).map(QueryDigests::nameOf).collect(Collectors.toSet());
    }

    private static String nameOf(String parameter) {
        return StringUtils.substringBefore(parameter, '=').toLowerCase(Locale.ROOT);
    }
}
