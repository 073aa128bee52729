package io.tarmill.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The smallest image that a container can run: a folder with busybox, and the word "inside" in {@code /etc/mark}. */
public final class BusyboxImage {
    private BusyboxImage() {}

    public static void make(Path folder) throws IOException, InterruptedException {
        Programs.requireThat("a static busybox", "command -v busybox && ! ldd \"$(command -v busybox)\"");
        Programs.run(Files.createDirectories(folder), "sh", "-ec", """
                mkdir -p bin dev proc sys tmp etc var/tmp
                cp "$(command -v busybox)" bin; bin/busybox --install bin; echo inside >etc/mark
                """);
    }
}
