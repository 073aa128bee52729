package io.tarmill.source.file;

import io.tarmill.store.TarmillException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.CredentialsProvider;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/** Chooses a proxy by {@code http_proxy}, {@code https_proxy}, {@code all_proxy} and {@code no_proxy}, as curl does. */
final class ProxyVariables extends DefaultRoutePlanner {
    private final Map<String, String> env;
    private final BasicCredentialsProvider logins = new BasicCredentialsProvider();

    ProxyVariables(Map<String, String> env) {
        super(null);
        this.env = env;
    }

    CredentialsProvider logins() {
        return logins;
    }

    @Override
    protected @Nullable HttpHost determineProxy(HttpHost target, HttpContext context) {
        String own = target.getSchemeName() + "_proxy";
        String variable = value(own).isEmpty() ? "all_proxy" : own;
        String value = value(variable);
        if (value.isEmpty() || isExempt(target)) {
            return null;
        }
        WebAddress proxy = WebAddress.parse(value.contains("://") ? value : "http://" + value)
                .filter(address -> !address.isFtp())
                .orElseThrow(() -> TarmillException.usage(
                        variable + " does not name an HTTP proxy. Set it to http://HOST:PORT, or unset it."));
        String[] login = proxy.login().split(":", 2);
        if (login.length == 2) {
            logins.setCredentials(
                    new AuthScope(proxy.origin()), new UsernamePasswordCredentials(login[0], login[1].toCharArray()));
        }
        return proxy.origin();
    }

    private boolean isExempt(HttpHost target) {
        return Arrays.stream(value("no_proxy").toLowerCase(Locale.ROOT).split("[,\\s]+", -1))
                .filter(domain -> !domain.isEmpty())
                .map(domain -> domain.replaceFirst("^\\*?\\.", ""))
                .anyMatch(domain -> domain.equals("*")
                        || ("." + target.getHostName()).endsWith("." + domain)
                        || target.toHostString().equals(domain));
    }

    private String value(String variable) {
        return env.getOrDefault(variable, env.getOrDefault(variable.toUpperCase(Locale.ROOT), ""));
    }
}
