package io.tarmill.cli;

import io.tarmill.aggregate.report.Completion;

/** The exit codes. Scripts depend on them. */
final class Exit {
    static final int DONE = 0;
    static final int SOME_FAILED = 1;
    static final int USAGE = 2;
    static final int STORAGE = 3;
    static final int HALTED = 4;
    /** What a shell reports for a program whose reader has left, as {@code head} does. */
    static final int BROKEN_PIPE = 141;

    private Exit() {}

    static int of(Completion completion) {
        return switch (completion) {
            case DONE -> DONE;
            case SOME_FAILED -> SOME_FAILED;
            case BROKEN -> STORAGE;
            case HALTED -> HALTED;
        };
    }
}
