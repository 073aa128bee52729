package io.tarmill.store.result;

import io.tarmill.store.job.Origin;
import io.tarmill.store.job.Outcome;
import io.tarmill.store.pack.Decoder;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackIndex;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a result pack's index says: the reverse of {@link ResultWriter}. */
public final class ResultPack {
    private final Origin origin;
    private final List<Extent> members;
    private final byte[] attempts;
    private final Map<Integer, Integer> positions = new LinkedHashMap<>();

    public ResultPack(String pack, long size, PackIndex index) {
        members = index.entries().stream().map(PackIndex.Entry::extent).toList();
        attempts = index.attachmentBytes();
        Decoder in = new Decoder(attempts);
        origin = new Origin(pack, size, in.text(), in.text());
        while (in.hasMore()) {
            int length = in.skipBytes();
            int position = in.position() - length;
            positions.put(new Decoder(attempts, position).integer(), position);
        }
    }

    public Origin origin() {
        return origin;
    }

    public List<Outcome> outcomes() {
        return positions.values().stream()
                .map(position -> Outcome.read(new Decoder(attempts, position)))
                .toList();
    }

    Optional<Result> result(int unit) {
        return Optional.ofNullable(positions.get(unit)).map(position -> read(new Decoder(attempts, position)));
    }

    private Result read(Decoder in) {
        Outcome outcome = Outcome.read(in);
        String name = in.text();
        String command = in.text();
        List<Result.Stored> outputs = new ArrayList<>();
        List<Result.Stored> logs = new ArrayList<>();
        Extent row = null;
        Decoder parts = new Decoder(in.bytes());
        while (parts.hasMore()) {
            int kind = parts.integer();
            String called = parts.text();
            String text = parts.text();
            Extent extent = members.get(parts.integer());
            switch (kind) {
                case ResultWriter.ROW -> row = extent;
                case ResultWriter.TYPES -> {
                    Result.Stored of = outputs.remove(outputs.size() - 1);
                    outputs.add(new Result.Stored(
                            of.name(), of.writtenAs(), of.kind(), of.extent(), text, text.isEmpty() ? extent : null));
                }
                case ResultWriter.RUNNABLE ->
                    outputs.add(new Result.Stored(called, text, OutputKind.RUNNABLE, extent, "", null));
                case ResultWriter.FOLDER ->
                    outputs.add(new Result.Stored(called, text, OutputKind.FOLDER, extent, "", null));
                default ->
                    (kind == ResultWriter.OUTPUT ? outputs : logs)
                            .add(new Result.Stored(called, text, OutputKind.FILE, extent, "", null));
            }
        }
        return new Result(name, outcome, command, outputs, logs, row);
    }
}
