package io.tarmill.exec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;

/**
 * Java code that handles one file at a time inside tarmill's own JVM ({@code --processor CLASS}).
 *
 * <p>The class needs a public constructor without parameters. Each slot makes one instance and calls it from one
 * thread at a time. An instance that is {@link AutoCloseable} is closed at the end.
 */
@FunctionalInterface
public interface Processor {
    /** Handles one file. An exception fails that file, and none of its outputs is kept. */
    void process(Context file) throws Exception;

    /** One input, and the place for its outputs. Valid until {@link #process} returns. */
    interface Context {
        /** The input's path in the archive. */
        String name();

        long number();

        long size();

        /** The input from its start. It can be opened more than once. */
        InputStream open() throws IOException;

        /** The stream of the output with this name. It need not be closed. */
        OutputStream output(String name);

        /** Where a shipped file lies on this machine. All slots share it, so only read it. */
        Path shipped(String relativePath);

        /** The whole input. */
        default byte[] bytes() throws IOException {
            try (InputStream in = open()) {
                return in.readAllBytes();
            }
        }

        /** Adds text to an output, as UTF-8. */
        default void write(String name, String text) throws IOException {
            output(name).write(text.getBytes(UTF_8));
        }
    }
}
