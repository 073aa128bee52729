package io.tarmill.bzip2;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Decodes one block after the other on the calling thread, from any block of a file on. Each has its CRC checked. */
public final class Bzip2Blocks {
    /** Not the thread's usual one, which may be in the middle of a member that lies in these blocks. */
    private static final ThreadLocal<BlockDecoder> DECODER = ThreadLocal.withInitial(BlockDecoder::new);

    private static final ThreadLocal<byte[]> BUFFER = ThreadLocal.withInitial(() -> new byte[Block.BUFFER_BYTES]);

    private final BitReader bits = new BitReader();
    private final Framing framing;
    private long bit;

    /** {@code in} has the compressed bytes from the one that holds {@code bit} on. */
    public Bzip2Blocks(InputStream in, long bit) throws IOException {
        bits.open(in, bit);
        framing = new Framing(bits, new Bzip2Position(bit, 0, 9, StreamCrc.UNKNOWN));
        advance();
    }

    /** Where the block begins that {@link #next} gives; -1 at the end. */
    public long bit() {
        return bit;
    }

    public byte[] next() throws IOException {
        Block block = DECODER.get().decode(bits, BUFFER.get());
        framing.accept(block);
        byte[] bytes = Arrays.copyOf(block.buffer, block.filled);
        while (block.refill()) {
            bytes = Arrays.copyOf(bytes, bytes.length + block.filled);
            System.arraycopy(block.buffer, 0, bytes, bytes.length - block.filled, block.filled);
        }
        try {
            advance();
        } catch (Bzip2Exception beyondThisBlock) {
            bit = -1;
        }
        return bytes;
    }

    private void advance() throws IOException {
        bit = framing.nextBlock() ? framing.position(0).bit() : -1;
    }
}
