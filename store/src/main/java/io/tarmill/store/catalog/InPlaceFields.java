package io.tarmill.store.catalog;

import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Span;
import io.tarmill.store.fs.StampedFile;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Encoder;
import io.tarmill.store.pack.FormatVersions;

/** How the catalog holds an {@link InPlace}. */
final class InPlaceFields {
    private static final int WHOLE = 0;
    private static final int UNOPENED = 1;
    private static final int RANGE = 2;
    private static final int BLOCKS = 3;
    private static final int ZIP_ENTRY = 4;
    private static final int HEADED = 5;

    private InPlaceFields() {}

    /** What the inputs of a batch can share of the address: its folder, if the input's path has the rest. */
    static String sharedAddress(InPlace place, String member) {
        String address = place.file().address();
        String base = SlashPaths.base(member);
        return address.endsWith("/" + base) ? address.substring(0, address.length() - base.length()) : address;
    }

    static void write(InPlace place, Encoder out) {
        StampedFile file = place.file();
        out.number(file.stamp()).number(file.identity()).number(file.withHeaders() ? 1 : 0);
        write(place.span(), out);
        out.text(place.compression())
                .number(place.limit())
                .optional(place.size())
                .optional(place.crc());
    }

    static InPlace read(String sharedAddress, String member, Decoder in) {
        String address = sharedAddress.endsWith("/") ? sharedAddress + SlashPaths.base(member) : sharedAddress;
        StampedFile file = new StampedFile(address, in.number(), in.number(), in.integer() == 1);
        return new InPlace(file, span(in), in.text(), in.number(), in.optional(), in.optional());
    }

    private static void write(Span span, Encoder out) {
        if (span instanceof Span.Whole whole) {
            out.number(whole.unopened() ? UNOPENED : WHOLE).number(whole.length());
        } else if (span instanceof Span.Range range) {
            out.number(RANGE).number(range.offset()).number(range.length());
        } else if (span instanceof Span.Blocks blocks) {
            out.number(BLOCKS).number(blocks.bit()).number(blocks.skip()).number(blocks.length());
        } else if (span instanceof Span.ZipEntry entry) {
            out.number(ZIP_ENTRY).number(entry.offset()).number(entry.length()).number(entry.method());
            out.number(Integer.toUnsignedLong(entry.crc())).optional(entry.size());
        } else if (span instanceof Span.Headed headed) {
            write(headed.header(), out.number(HEADED));
            write(headed.body(), out);
        }
    }

    private static Span span(Decoder in) {
        return switch (in.integer()) {
            case WHOLE -> new Span.Whole(in.number(), false);
            case UNOPENED -> new Span.Whole(in.number(), true);
            case RANGE -> new Span.Range(in.number(), in.number());
            case BLOCKS -> new Span.Blocks(in.number(), in.number(), in.number());
            case ZIP_ENTRY -> new Span.ZipEntry(in.number(), in.number(), in.integer(), in.integer(), in.optional());
            case HEADED -> new Span.Headed(span(in), span(in));
            default -> throw FormatVersions.tooNew("the catalog");
        };
    }
}
