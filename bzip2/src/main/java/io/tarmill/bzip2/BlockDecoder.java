package io.tarmill.bzip2;

import java.io.IOException;

/** Takes one block through every step. It owns some 7 MB of buffers, so each thread keeps one. */
final class BlockDecoder {
    static final int MAX_LENGTH = 900_000;

    private static final ThreadLocal<BlockDecoder> OF_THREAD = ThreadLocal.withInitial(BlockDecoder::new);
    private static final int MAX_CODES = 6;

    /** All that a full block can use. Some encoders declare more, which are read and dropped. */
    private static final int MAX_SELECTORS = 2 + MAX_LENGTH / Huffman.GROUP;

    /** Output is checksummed in pieces that are still in the cache. */
    private static final int PIECE = 16 * 1024;

    private final Huffman[] codes = new Huffman[MAX_CODES];
    private final byte[] selectors = new byte[MAX_SELECTORS];
    private final char[] symbols = new char[MoveToFront.BATCH];
    private final MoveToFront moveToFront = new MoveToFront();
    private final InverseBwt inverseBwt = new InverseBwt();
    private final PeriodicText periodicText = new PeriodicText();
    private final BlockCrc crc = new BlockCrc();
    private final byte[] piece = new byte[PIECE];

    BlockDecoder() {
        for (int i = 0; i < MAX_CODES; i++) {
            codes[i] = new Huffman();
        }
    }

    static BlockDecoder ofThisThread() {
        return OF_THREAD.get();
    }

    /** Decodes the block whose magic has just been read. */
    Block decode(BitReader in, byte[] buffer) throws IOException {
        long start = in.position() - Framing.MAGIC_BITS;
        try {
            int expectedCrc = in.take(32);
            boolean randomised = in.take(1) == 1;
            int origin = in.take(24);
            readColumn(in);
            if (origin >= moveToFront.length) {
                throw new BadBlockException("a block's origin lies outside it");
            }
            if (!periodicText.invert(moveToFront.column, moveToFront.length, moveToFront.counts, origin)) {
                inverseBwt.invert(moveToFront.column, moveToFront.length, moveToFront.counts, origin);
            }
            if (randomised) {
                Randomisation.undo(moveToFront.column, moveToFront.length);
            }
            return expand(buffer, expectedCrc, in.position());
        } catch (BadBlockException e) {
            throw in.overran()
                    ? Bzip2Exception.cut(in.length(), "in the middle of a block")
                    : Bzip2Exception.damaged(start, String.valueOf(e.getMessage()));
        }
    }

    private void readColumn(BitReader in) throws IOException, BadBlockException {
        int alphabet = readUsedBytes(in) + 2;
        int codeCount = in.take(3);
        if (alphabet == 2 || codeCount < 2 || codeCount > MAX_CODES) {
            throw new BadBlockException("a block's header makes no sense");
        }
        int groups = readSelectors(in, codeCount);
        for (int i = 0; i < codeCount; i++) {
            codes[i].read(in, alphabet);
        }
        int waiting = 0;
        for (int group = 0; group < groups; group++) {
            int count = codes[selectors[group]].decodeGroup(in, symbols, waiting);
            if (in.overran()) {
                break;
            }
            waiting += count;
            if (count < Huffman.GROUP || waiting == symbols.length) {
                moveToFront.decode(symbols, waiting);
                waiting = 0;
            }
            if (count < Huffman.GROUP) {
                return;
            }
        }
        throw new BadBlockException("a block has no end");
    }

    private int readUsedBytes(BitReader in) throws IOException {
        moveToFront.reset();
        int used = 0;
        int ranges = in.take(16);
        for (int range = 0; range < 16; range++) {
            int members = (ranges & (0x8000 >>> range)) == 0 ? 0 : in.take(16);
            for (int member = 0; member < 16; member++) {
                if ((members & (0x8000 >>> member)) != 0) {
                    moveToFront.define(used++, range * 16 + member);
                }
            }
        }
        return used;
    }

    private int readSelectors(BitReader in, int codeCount) throws IOException, BadBlockException {
        int declared = in.take(15);
        int recent = 0x543210; // a move-to-front list, four bits to an entry
        for (int i = 0; i < declared; i++) {
            int place = Integer.numberOfLeadingZeros(~(in.take(MAX_CODES) << -MAX_CODES));
            if (place >= codeCount) {
                throw new BadBlockException("a block selects a Huffman code that it does not have");
            }
            in.bit -= MAX_CODES - 1 - place;
            int code = (recent >>> (place * 4)) & 15;
            recent ^= (recent ^ ((recent << 4) | code)) & ((16 << (place * 4)) - 1);
            if (i < MAX_SELECTORS) {
                selectors[i] = (byte) code;
            }
        }
        return Math.min(declared, MAX_SELECTORS);
    }

    private Block expand(byte[] buffer, int expectedCrc, long endBit) throws BadBlockException {
        RunLengths runs = new RunLengths(moveToFront.column, moveToFront.length);
        crc.reset();
        int filled = 0;
        while (!runs.done() && filled + PIECE <= buffer.length) {
            int end = runs.expand(buffer, filled, filled + PIECE);
            crc.update(buffer, filled, end);
            filled = end;
        }
        RunLengths rest = runs.done() ? runs : runs.rest();
        while (!runs.done()) {
            crc.update(piece, 0, runs.expand(piece, 0, PIECE));
        }
        if (runs.lacksCount() || crc.value() != expectedCrc) {
            throw new BadBlockException("a block fails its CRC");
        }
        return new Block(buffer, filled, rest, expectedCrc, moveToFront.length, endBit);
    }
}
