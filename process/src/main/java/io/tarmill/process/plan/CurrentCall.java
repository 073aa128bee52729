package io.tarmill.process.plan;

import io.tarmill.process.protocol.SliceProgress;
import java.util.List;

/** A call that is running, as of {@code millisAgo}. */
public record CurrentCall(Machine machine, List<Integer> units, SliceProgress.Call call, long millisAgo) {}
