package io.tarmill.exec;

import java.io.IOException;
import java.nio.file.AccessDeniedException;

/** The machine failed, not the file: its scratch disk is full, or it cannot start the program. */
public final class MachineFault extends IOException {
    private static final long serialVersionUID = 1L;

    MachineFault(String message) {
        super(message);
    }

    MachineFault(String message, Throwable cause) {
        super(message, cause);
    }

    static MachineFault ofScratch(IOException cause) {
        if (cause instanceof MachineFault fault) {
            return fault;
        }
        String why = cause instanceof AccessDeniedException ? "no permission for " + cause.getMessage() : "" + cause;
        return new MachineFault(
                "cannot use the scratch folder (" + why + "). Make room there, or give another with --scratch.", cause);
    }
}
