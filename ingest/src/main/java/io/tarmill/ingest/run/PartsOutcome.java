package io.tarmill.ingest.run;

import io.tarmill.source.file.SourceFailure;
import io.tarmill.text.Words;
import java.util.function.Consumer;

/** The parts that could not be read in one pass over a source. */
final class PartsOutcome {
    private static final int FAILURES_NAMED = 1000;

    private long failures;
    private boolean damage;
    private String firstFailure = "";

    void addFailure(SourceFailure failure, Consumer<String> notes) {
        damage |= failure.reason == SourceFailure.Reason.DAMAGED;
        if (++failures == 1) {
            firstFailure = failure.getMessage() + ".";
        }
        if (failures <= FAILURES_NAMED) {
            notes.accept(failure.getMessage() + ".");
        }
    }

    /** Empty if all parts were read. */
    public String error() {
        return failures == 0
                ? ""
                : Words.count(failures, "part") + " of the source could not be read"
                        + (failures == 1 ? ": " : ", such as this one: ") + firstFailure;
    }

    public String nextStep() {
        return "The other parts are stored. The same command tries " + (failures == 1 ? "this one" : "these") + " again"
                + (damage ? "; fetch a damaged archive again first, or add --salvage to take what can be read." : ".");
    }
}
