package io.tarmill.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.TarmillException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.message.BasicHeader;

/** The user's headers and logins, and which server may have them. */
final class RequestHeaders {
    private static final Pattern HEADER = Pattern.compile("([\\w!#$%&'*+.^`|~-]+):[ \\t]*([\\t\\x20-\\x7E]*)");
    private static final String AGENT = "User-Agent";
    private static final String AUTHORIZATION = "Authorization";

    private final List<Header> given;
    private final Netrc netrc;

    RequestHeaders(List<String> headers, Netrc netrc) {
        given = headers.stream().map(RequestHeaders::parse).toList();
        this.netrc = netrc;
    }

    /** Adds those for {@code target}, which the user did not name unless it is the server of {@code named}. */
    void addTo(HttpGet request, WebAddress target, WebAddress named) {
        boolean own = target.mayHaveSecretsOf(named);
        given.stream()
                .filter(header -> own || header.getName().equalsIgnoreCase(AGENT))
                .forEach(request::addHeader);
        if (!request.containsHeader(AUTHORIZATION)) {
            login(target, named)
                    .ifPresent(login -> request.addHeader(
                            AUTHORIZATION, "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8))));
        }
    }

    /** {@code user:password}, if {@code target} may have one. */
    Optional<String> login(WebAddress target, WebAddress named) {
        if (named.isSecure() && !target.isSecure() && target.login().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(target.login())
                .filter(login -> !login.isEmpty())
                .map(login -> login.contains(":") ? login : login + ":")
                .or(() -> netrc.loginAt(target.origin().getHostName()))
                .or(() -> target.mayHaveSecretsOf(named) ? netrc.defaultLogin() : Optional.empty());
    }

    boolean acceptPages() {
        return given.stream()
                .anyMatch(header -> header.getName().equalsIgnoreCase("Accept")
                        && header.getValue().contains("text/html"));
    }

    private static Header parse(String line) {
        Matcher header = HEADER.matcher(line.strip());
        if (!header.matches()) {
            // It is not shown, since it may be a secret that has lost its name.
            throw TarmillException.usage(
                    "--header takes 'NAME: VALUE' in one line of ASCII, and one is not like that.");
        }
        if (header.group(1).matches("(?i)(if-)?range|accept-encoding|content-length|transfer-encoding")) {
            throw TarmillException.usage("tarmill sets the header " + header.group(1) + " itself. Leave it out.");
        }
        return new BasicHeader(header.group(1), header.group(2));
    }
}
