package io.tarmill.exec.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/**
 * A thread's memory for the calls that are made for every file: a path, and what goes in or out beside it. JNA would
 * allocate and copy each array twice, which costs as much as the call. An address it passes as it is.
 */
final class NativeBuffer {
    static final int DATA_SIZE = 1 << 16;

    private static final int LONGEST_PATH = 4096;
    private static final ThreadLocal<NativeBuffer> OWN = ThreadLocal.withInitial(NativeBuffer::new);

    /** Its first {@link #DATA_SIZE} bytes lie at {@link #dataAddress}. */
    final ByteBuffer data = ByteBuffer.allocateDirect(DATA_SIZE + LONGEST_PATH).order(ByteOrder.nativeOrder());

    final long dataAddress = Pointer.nativeValue(Native.getDirectBufferPointer(data));

    private NativeBuffer() {}

    static NativeBuffer ofThisThread() {
        return OWN.get();
    }

    /** The address of the path as a C string; 0 unless it is ASCII, since only then does its text tell its bytes. */
    long addressOf(Path path) {
        String text = path.toString();
        byte[] bytes = text.getBytes(UTF_8);
        if (bytes.length != text.length() || bytes.length >= LONGEST_PATH) {
            return 0;
        }
        data.put(DATA_SIZE, bytes).put(DATA_SIZE + bytes.length, (byte) 0);
        return dataAddress + DATA_SIZE;
    }
}
