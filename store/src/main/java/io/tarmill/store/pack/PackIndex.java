package io.tarmill.store.pack;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The end of a pack: its members, and what its writer attached (the ingest checkpoint, or the attempts). It lies in a
 * skippable zstd frame, which other readers pass over.
 */
public record PackIndex(List<Entry> entries, ByteBuffer attachment) {
    private static final int SKIPPABLE_FRAME = 0x184D2A5A;
    private static final long MAGIC =
            ByteBuffer.wrap("tarmillP".getBytes(US_ASCII)).getLong();
    private static final int VERSION = 1;
    private static final int FOOTER = 20;
    /** One read of this much usually gets the whole index. */
    private static final int FIRST_READ = 1 << 16;

    public record Entry(String path, Extent extent) {}

    byte[] toTail() {
        Encoder out = new Encoder().number(entries.size());
        for (Entry entry : entries) {
            entry.extent().writeTo(out.text(entry.path()));
        }
        byte[] body = Codec.compress(out.bytes(attachmentBytes()).toBytes());
        return ByteBuffer.allocate(8 + body.length + FOOTER)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(SKIPPABLE_FRAME)
                .putInt(body.length + FOOTER)
                .put(body)
                .order(ByteOrder.BIG_ENDIAN)
                .putInt(body.length)
                .putInt(Hashes.crc(body, 0, body.length))
                .putInt(VERSION)
                .putLong(MAGIC)
                .array();
    }

    public byte[] attachmentBytes() {
        byte[] bytes = new byte[attachment.remaining()];
        attachment.duplicate().get(bytes);
        return bytes;
    }

    /** Reads the index of a pack that is {@code size} bytes long. */
    public static PackIndex read(Storage storage, String pack, long size) throws IOException {
        String address = storage.describe(pack);
        int first = (int) Math.min(size, FIRST_READ);
        byte[] tail = PackReader.range(storage, pack, size - first, first);
        ByteBuffer footer = ByteBuffer.wrap(tail);
        if (first < FOOTER
                || footer.getLong(first - 8) != MAGIC
                || !FormatVersions.isKnown(footer.getInt(first - 12), VERSION, address)) {
            throw new DamagedException(address, "it does not end as a pack does");
        }
        int length = footer.getInt(first - FOOTER);
        if (length < 0 || length > size - FOOTER) {
            throw new DamagedException(address, "its index has an impossible length");
        }
        byte[] body = length <= first - FOOTER
                ? Arrays.copyOfRange(tail, first - FOOTER - length, first - FOOTER)
                : PackReader.range(storage, pack, size - FOOTER - length, length);
        if (Hashes.crc(body, 0, length) != footer.getInt(first - 16)) {
            throw new DamagedException(address, "its index fails its checksum");
        }
        Decoder in = new Decoder(Codec.decompress(body, address));
        List<Entry> entries = new ArrayList<>();
        for (int left = in.integer(); left > 0; left--) {
            entries.add(new Entry(in.text(), Extent.read(pack, in)));
        }
        return new PackIndex(entries, ByteBuffer.wrap(in.bytes()));
    }
}
