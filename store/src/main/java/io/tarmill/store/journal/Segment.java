package io.tarmill.store.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.pack.Codec;
import io.tarmill.store.pack.DamagedException;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.FormatVersions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One numbered, checksummed piece of a {@link Journal}: the records of one write. */
record Segment(long number, List<byte[]> records) {
    private static final long MAGIC =
            ByteBuffer.wrap("tarmillJ".getBytes(US_ASCII)).getLong();
    private static final int VERSION = 1;
    private static final int HEADER = 24;

    /** The length of the magic and the version, with which a segment of any version begins. */
    static final int LEAD = 12;

    static void refuseLaterVersion(ByteBuffer lead, String address) {
        if (lead.remaining() == LEAD && lead.getLong() == MAGIC) {
            FormatVersions.isKnown(lead.getInt(), VERSION, address);
        }
    }

    byte[] toBytes() {
        Encoder all = new Encoder();
        records.forEach(all::bytes);
        byte[] body = Codec.compress(all.toBytes());
        ByteBuffer out = ByteBuffer.allocate(HEADER + body.length + 4)
                .putLong(MAGIC)
                .putInt(VERSION)
                .putLong(number)
                .putInt(body.length)
                .put(body);
        return out.putInt(Hashes.crc(out.array(), 0, out.position())).array();
    }

    /** Reads the next segment of a file, which must have this number. */
    static Segment read(ByteBuffer file, long number, String address) throws DamagedException {
        int start = file.position();
        if (file.remaining() < HEADER + 4
                || file.getLong() != MAGIC
                || !FormatVersions.isKnown(file.getInt(), VERSION, address)
                || file.getLong() != number) {
            throw new DamagedException(address, "segment " + number + " is not where it should be");
        }
        int length = file.getInt();
        if (length < 0 || length > file.remaining() - 4) {
            throw new DamagedException(address, "segment " + number + " is cut short");
        }
        byte[] body = new byte[length];
        file.get(body);
        if (file.getInt() != Hashes.crc(file.array(), file.arrayOffset() + start, HEADER + length)) {
            throw new DamagedException(address, "segment " + number + " fails its checksum");
        }
        Decoder in = new Decoder(Codec.decompress(body, address));
        List<byte[]> records = new ArrayList<>();
        while (in.hasMore()) {
            records.add(in.bytes());
        }
        return new Segment(number, records);
    }
}
