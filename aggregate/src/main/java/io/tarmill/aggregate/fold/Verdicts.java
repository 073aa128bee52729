package io.tarmill.aggregate.fold;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * What the reducers have found of the outputs. Aggregation only reads the ledger, and hands these to its writer.
 *
 * @param reducers stands for the reducers that judged; the rejections of any others no longer hold
 */
public record Verdicts(String reducers, List<Rejection> rejections) {
    /** The outputs that an input has in this pack cannot be read. */
    public record Rejection(int unit, String pack, String why) implements Serializable {}

    /** The ledger's writer. */
    public interface Recorder {
        /** Returns when the verdicts, and all that the ledger held before them, are stored for good. */
        void record(Verdicts verdicts) throws IOException;
    }
}
