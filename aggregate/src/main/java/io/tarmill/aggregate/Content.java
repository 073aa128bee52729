package io.tarmill.aggregate;

import java.io.IOException;
import java.io.OutputStream;

/** Something that is written as a stream. */
interface Content {
    void writeTo(OutputStream out) throws IOException;
}
