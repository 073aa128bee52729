package io.tarmill.ingest.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.Hashes;
import java.io.Serializable;
import java.net.URI;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.net.PercentCodec;

/** An http or https address. Its login and its query may be secrets, so {@link #toString} shows neither. */
public final class WebAddress implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final Pattern FORM =
            Pattern.compile("(?is)(https?)://(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\\?([^#]*))?(?:#.*)?");
    private static final Pattern HOST = Pattern.compile("(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(:\\d{1,5})?");
    private static final Pattern NOT_IN_URI = Pattern.compile("[^\\w!#$%&'()*+,./:;=?@~-]|%(?!\\p{XDigit}{2})");
    /** The parameters of S3's, Google's and CloudFront's signatures, and the usual names of tokens. */
    private static final Pattern SIGNING = Pattern.compile("(?is)(x-(amz|goog)-[^=]*|sig|[^=]*(signature|token"
            + "|auth(?!or(?!i[sz]))|expires|secret|policy|credential|passw|api.?key|access.?(key|id)|key.?pair)"
            + "[^=]*)(=.*)?");

    /** Azure's, which are ordinary names unless there is a {@code sig} beside them. */
    private static final Pattern AZURE_SIGNING = Pattern.compile("(?is)s(e|t|p|v|r|pr|k\\w+)(=.*)?");

    private final HttpHost origin;
    private final String login;
    private final String path;
    private final String query;

    private WebAddress(HttpHost origin, String login, String path, String query) {
        this.origin = origin;
        this.login = login;
        this.path = path;
        this.query = query;
    }

    public static boolean isOne(String text) {
        return text.regionMatches(true, 0, "http://", 0, 7) || text.regionMatches(true, 0, "https://", 0, 8);
    }

    /** Characters that an address cannot hold, such as spaces, are escaped. */
    public static Optional<WebAddress> parse(String text) {
        Matcher form = FORM.matcher(text);
        Matcher host = HOST.matcher(form.matches() ? form.group(3) : "");
        if (!host.matches()) {
            return Optional.empty();
        }
        int port = host.group(2) == null ? -1 : Integer.parseInt(host.group(2).substring(1));
        if (port > 0xFFFF) {
            return Optional.empty();
        }
        return Optional.of(new WebAddress(
                new HttpHost(
                        form.group(1), host.group(1).replaceAll("[\\[\\]]", "").toLowerCase(Locale.ROOT), port),
                decoded(requireNonNullElse(form.group(2), "")),
                form.group(4).isEmpty() ? "/" : escaped(form.group(4)),
                escaped(requireNonNullElse(form.group(5), ""))));
    }

    /** Any source as it may be shown: web addresses in it lose their login and their query. */
    public static String withoutSecrets(String source) {
        return source.matches("(?is).*https?://.*")
                ? source.replaceAll("(?s)[?#].*", "").replaceAll("(?<=://)[^/]*@", "")
                : source;
    }

    /** Stands for what a query asks for, whatever its signature. Empty if it asks for nothing. */
    public static String digestOfQuery(String address) {
        int mark = address.indexOf('?');
        String query = address.substring(mark < 0 ? address.length() : mark + 1);
        boolean azure = query.matches("(?is)(.*&)?sig=.*");

        String asked = Arrays.stream(query.split("&", -1))
                .filter(SIGNING.asMatchPredicate().negate())
                .filter(parameter -> !(azure && AZURE_SIGNING.matcher(parameter).matches()))
                .collect(Collectors.joining("&"));
        return asked.isEmpty() ? "" : "?" + HexFormat.of().toHexDigits(Hashes.of(asked));
    }

    /** As a browser follows a link. The login goes along to the same server only. */
    public Optional<WebAddress> resolve(String reference) {
        if (reference.matches("(?s)(?:[A-Za-z][A-Za-z0-9+.-]*:)?//.*")) {
            return parse(reference.startsWith("//") ? origin.getSchemeName() + ":" + reference : reference)
                    .map(other -> other.login.isEmpty() && other.mayHaveSecretsOf(this) ? other.with(login) : other);
        }
        String relative = escaped(reference.replaceFirst("(?s)#.*", ""));
        String folder =
                relative.startsWith("/") ? "" : relative.startsWith("?") ? path : path.replaceFirst("[^/]*$", "");
        return parse(URI.create(origin.toURI() + folder + relative).normalize().toString())
                .map(other -> other.with(login));
    }

    /** True of the same server, also where http leads on to https. */
    boolean mayHaveSecretsOf(WebAddress first) {
        return origin.getHostName().equals(first.origin.getHostName())
                && ((port() == first.port() && isSecure() == first.isSecure())
                        || (isSecure() && port() == 443 && first.port() == 80));
    }

    /** Whether it means another server on each machine. */
    boolean isLoopback() {
        return origin.getHostName().matches("(.*\\.)?localhost|127\\.[\\d.]+|0\\.0\\.0\\.0|[0:]+1?");
    }

    boolean isSecure() {
        return origin.getSchemeName().equals("https");
    }

    HttpHost origin() {
        return origin;
    }

    /** {@code user:password}, or empty. */
    String login() {
        return login;
    }

    URI uri() {
        return URI.create(origin.toURI() + path + (query.isEmpty() ? "" : "?" + query));
    }

    /** The host and the path, as a file would be called. */
    public String asPath() {
        return origin.toHostString() + decoded(path);
    }

    public String digestOfQuery() {
        return digestOfQuery("?" + query);
    }

    /** Equal for addresses that are the same in all, their secrets included. An escaped slash is no slash. */
    public long fingerprint() {
        return Hashes.of(asPath() + "?" + query) + StringUtils.countMatches(path, '/') * 2L;
    }

    @Override
    public String toString() {
        return origin.toURI() + path;
    }

    private int port() {
        return origin.getPort() >= 0 ? origin.getPort() : isSecure() ? 443 : 80;
    }

    private WebAddress with(String otherLogin) {
        return new WebAddress(origin, otherLogin, path, query);
    }

    private static String decoded(String text) {
        return PercentCodec.decode(text, UTF_8);
    }

    private static String escaped(String text) {
        return NOT_IN_URI.matcher(text).replaceAll(bad -> PercentCodec.encode(bad.group(), UTF_8));
    }
}
