package io.tarmill.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.Hashes;
import java.io.Serializable;
import java.net.URI;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.net.PercentCodec;

/** An http, https or ftp address. Its login and its query may be secrets, so {@link #toString} shows neither. */
public final class WebAddress implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final Pattern FORM =
            Pattern.compile("(?is)(https?|ftp)://(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\\?([^#]*))?(?:#.*)?");
    private static final Pattern HOST = Pattern.compile("(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(:\\d{1,5})?");
    private static final Pattern NOT_IN_URI = Pattern.compile("[^\\w!#$%&'()*+,./:;=?@~-]|%(?!\\p{XDigit}{2})");
    /** A script's name says nothing of the file that it sends. */
    private static final Pattern FILE_NAME =
            Pattern.compile("(?i).*\\.(?!(php|aspx?|ashx|jsp|f?cgi|do|action)$)(?=\\d*[a-z])[a-z0-9]{1,10}");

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
        return text.regionMatches(true, 0, "http://", 0, 7)
                || text.regionMatches(true, 0, "https://", 0, 8)
                || text.regionMatches(true, 0, "ftp://", 0, 6);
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
                        form.group(1), StringUtils.strip(host.group(1), "[]").toLowerCase(Locale.ROOT), port),
                decoded(requireNonNullElse(form.group(2), "")),
                form.group(4).isEmpty() ? "/" : escaped(form.group(4)),
                escaped(requireNonNullElse(form.group(5), ""))));
    }

    /** Any source as it may be shown: web addresses in it lose their login and their query. */
    public static String withoutSecrets(String source) {
        return source.matches("(?is).*(https?|ftp)://.*")
                ? source.replaceAll("(?s)[?#].*", "").replaceAll("(?<=://)[^/]*@", "")
                : source;
    }

    /** The {@link #lastingDigest} of an address that may have braces. */
    public static String lastingDigestOf(String address) {
        return QueryDigests.lasting(StringUtils.substringAfter(address, '?'));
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

    boolean isFtp() {
        return origin.getSchemeName().equals("ftp");
    }

    /** From the folder that a login starts in. */
    String pathOnFtp() {
        return decoded(path.substring(1));
    }

    boolean endsInFileName() {
        return isFtp() || FILE_NAME.matcher(path).matches();
    }

    boolean hasQuery() {
        return !query.isEmpty();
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

    /** Stands for the query, less all that may be a token. Empty if nothing is left. */
    public String lastingDigest() {
        return QueryDigests.lasting(query);
    }

    /** Stands for the query, less what is sure to be a signature. Empty if nothing is left. */
    public String exactDigest() {
        return QueryDigests.exact(query);
    }

    /**
     * Differs where two addresses have one {@link #asPath} and may still be two files. An escaped slash is no slash.
     */
    public long fingerprint() {
        return Hashes.of(asPath()) + StringUtils.countMatches(path, '/') * 2L;
    }

    @Override
    public String toString() {
        return origin.toURI() + path;
    }

    int port() {
        return origin.getPort() >= 0 ? origin.getPort() : isFtp() ? 21 : isSecure() ? 443 : 80;
    }

    private WebAddress with(String otherLogin) {
        return new WebAddress(origin, otherLogin, path, query);
    }

    private static String decoded(String text) {
        return text.indexOf('%') < 0 ? text : PercentCodec.decode(text, UTF_8);
    }

    private static String escaped(String text) {
        return NOT_IN_URI.matcher(text).replaceAll(bad -> PercentCodec.encode(bad.group(), UTF_8));
    }
}
