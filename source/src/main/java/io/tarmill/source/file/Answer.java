package io.tarmill.source.file;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** What a server has sent of a file, with its body still to be read. */
interface Answer extends Closeable {
    /** Where in the file the body begins; -1 if that makes no sense. */
    long start();

    /** Whether the server has shown that it can begin in the middle. */
    boolean isRange();

    FileFacts facts();

    InputStream body() throws IOException;

    /** Drops the connection, unless the body has been read. Any thread may call it. */
    void abort();

    @Override
    void close();
}
