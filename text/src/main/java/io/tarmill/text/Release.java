package io.tarmill.text;

import static java.util.Objects.requireNonNullElse;

/** Which release of tarmill this is. */
public final class Release {
    public static final String VERSION =
            requireNonNullElse(Release.class.getPackage().getImplementationVersion(), "(unpackaged)");

    private Release() {}
}
