package io.tarmill.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** Where the checkout is, and the public test files beside it. */
public final class Checkout {
    private Checkout() {}

    public static Path root() {
        return Path.of(System.getProperty("tarmill.checkout", ".."))
                .toAbsolutePath()
                .normalize();
    }

    /** The tar and bzip2 files of other projects' test suites. Skips the test where they are absent. */
    public static Path formats() {
        Path formats = root().resolveSibling("shared/formats");
        Assumptions.assumeTrue(Files.isDirectory(formats), "skipped: there is no folder ../shared/formats");
        return formats;
    }
}
